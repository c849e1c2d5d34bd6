//! Lists a task's snapshots, and checks one out.

use std::path::Path;

use reprise_api::{GetSnapshots, RestoreSnapshot, SnapshotView};
use reprise_core::{Code, Environment, Refusal, Snapshot};
use reprise_git::Repo;

use crate::handle::Handle;
use crate::places::{Places, SNAPSHOTS};

/// The list comes from git, since Retry Fresh, Clean and Recover take snapshots that no attempt names.
pub fn snapshots(handle: &Handle, call: GetSnapshots) -> Result<Vec<SnapshotView>, Refusal> {
    let (repo, prefixes, of_attempts) = handle.read(|state| {
        let piece = state.world.piece(call.piece)?;
        let (task, places) =
            (piece.task(piece.find(&call.task)?), Places::of(piece, &state.folder));
        let prefixes =
            [places.snapshots_of(task), reprise_git::kept_prefix(&places.worktree(task))];
        let of_attempts =
            task.attempts.iter().map(|it| it.snapshot.as_ref().map(|it| it.reference.clone()));
        Ok((state.repo(piece)?, prefixes, Vec::from_iter(of_attempts)))
    })?;
    let view = |(Snapshot { reference, commits, edits, .. }, taken_at)| {
        let position = of_attempts.iter().position(|own| own.as_ref() == Some(&reference));
        SnapshotView {
            attempt: position.map(|at| at as u32 + 1),
            reference,
            taken_at,
            commits,
            edits,
        }
    };
    let mut all =
        Vec::from_iter(repo.snapshots_under(&[&prefixes[0], &prefixes[1]])?.into_iter().map(view));
    all.retain(|snapshot| snapshot.commits + snapshot.edits > 0);
    // Git keeps whole seconds, so the job's number in the name settles a tie.
    all.sort_by_key(|it| {
        std::cmp::Reverse((it.taken_at, it.reference.len(), it.reference.clone()))
    });
    Ok(all)
}

pub fn restore(
    handle: &Handle,
    RestoreSnapshot { project, snapshot, folder }: RestoreSnapshot,
    environment: Environment,
) -> Result<(), Refusal> {
    let root = handle.read(|state| Ok(state.world.project(project)?.path.clone()))?;
    let repo = Repo::at(Path::new(&root), environment);
    let known = repo.refs_under("refs/reprise/")?;
    let names = |reference: &&String| {
        **reference == snapshot || reference.strip_prefix(SNAPSHOTS) == Some(&snapshot)
    };
    let reference = known.iter().find(names).ok_or_else(|| {
        Refusal::new(Code::UnknownSnapshot, format!("There is no snapshot `{snapshot}` in {root}."))
            .hint(format!("`git for-each-ref {SNAPSHOTS}` lists them."))
    })?;
    repo.check_out_snapshot(reference, Path::new(&folder))
}
