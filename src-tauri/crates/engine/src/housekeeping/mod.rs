//! Removing and bringing back: `clean`, `restore`, `reset` and `delete`.

mod clean;
mod inventory;

use std::path::Path;
use std::{fs, io};

use reprise_api::RestoreSnapshot;
use reprise_core::{Code, Environment, Input, PieceId, Refusal};
use reprise_git::Repo;

pub use self::clean::clean;
pub use self::inventory::disk_use;
use reprise_workspace::Order;

use self::inventory::{Inventory, Owner};
use crate::handle::Handle;
use crate::places::{Places, SNAPSHOTS, numbered_branches};

pub fn reset(handle: &Handle, piece: PieceId) -> Result<(), Refusal> {
    let (record, repo, places) = handle.ask(move |engine| {
        let piece = engine.world.piece(piece)?;
        piece.check_resettable()?;
        Ok((piece.record().clone(), engine.repo(piece)?, Places::of(piece, &engine.folder)))
    })?;
    let mut names = numbered_branches(&record.name, record.resets + 2);
    let is_free = |branch: &String| {
        let (project, name, wanted) = (record.project, record.name.clone(), branch.clone());
        let claimed = handle.ask(move |engine| {
            Ok(engine.world.check_unclaimed(project, &name, &wanted, Some(piece)).is_err())
        });
        // The start looks again, so a repository that cannot be asked now is no obstacle.
        *branch != record.branch && claimed != Ok(true) && repo.has_branch(branch) != Ok(true)
    };
    let branch = names.find(is_free).expect("the numbers outlast the branches");
    handle.ask(move |engine| {
        engine.world.piece(piece)?.check_resettable()?;
        engine.store.back_up("reset")?;
        engine.apply(Input::Reset { piece, branch }, None)
    })?;
    retire(&repo, &record.branch);
    if let Err(failure) = repo.gate_checkout(&places.gate_checkout()).remove() {
        tracing::warn!(%failure, "the gate's checkout stays");
    }
    Ok(())
}

pub fn delete(handle: &Handle, piece: PieceId) -> Result<(), Refusal> {
    let (record, places, repo, environment) = handle.ask(move |engine| {
        let found = engine.world.piece(piece)?;
        found.check_at_rest("deleted")?;
        let (places, repo) = (Places::of(found, &engine.folder), engine.repo(found)?);
        Ok((found.record().clone(), places, repo, engine.environment(piece).clone()))
    })?;
    let inventory = Inventory::take(handle, &environment)?;
    let own = inventory.folders.iter().filter(|folder| folder.path.starts_with(places.worktrees()));
    for folder in own.filter(|folder| !matches!(folder.owner, Owner::SetAside)) {
        if let Some(reason) = clean::remove(handle, folder).kept {
            let message = format!("The piece `{}` cannot be deleted. {reason}", record.name);
            return Err(Refusal::new(Code::RepositoryNotReady, message)
                .hint("Put that right, and delete the piece again."));
        }
    }
    let stored = record.clone();
    let data = handle.ask(move |engine| {
        engine.apply(Input::Delete { piece }, None)?;
        engine.environments.remove(&piece);
        engine.workspace.send(Order::ClearCache(piece));
        crate::environments::forget(&engine.folder, &stored);
        Ok(engine.folder.clone())
    })?;
    let _ = reprise_git::delete_all(&data.sandboxes().join(&record.token));
    if record.start.is_some() {
        retire(&repo, &record.branch);
    }
    let _ = fs::remove_dir(places.worktrees());
    match fs::remove_dir_all(places.launches()) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            tracing::warn!(%error, folder = %places.launches().display(), "transcripts stay");
        }
        _ => {}
    }
    Ok(())
}

pub fn restore(
    handle: &Handle,
    RestoreSnapshot { project, snapshot, folder }: RestoreSnapshot,
    environment: Environment,
) -> Result<(), Refusal> {
    let root = handle.ask(move |engine| Ok(engine.world.project(project)?.path.clone()))?;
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

/// If this fails, the worst that follows is that a later piece takes a branch with nothing on it.
fn retire(repo: &Repo, branch: &str) {
    if let Err(refusal) = repo.retire_branch(branch) {
        tracing::warn!(%refusal, branch, "the branch was not marked as retired");
    }
}
