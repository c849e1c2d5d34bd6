//! `delete --purge`: all that a piece has left in its repository and in the data folder.

use reprise_api::Purge;
use reprise_core::{Code, Failure, PieceId, Refusal, counted};
use reprise_git::Repo;

use crate::handle::Handle;
use crate::places::Places;

pub fn describe_purge(handle: &Handle, id: PieceId) -> Result<Purge, Refusal> {
    let (repo, places, record, base, unlanded) = handle.read(|state| {
        let piece = state.world.piece(id)?;
        let unlanded = piece
            .tasks()
            .iter()
            .filter(|task| task.progress.has_work() || task.progress.has_worktree)
            .count();
        Ok((
            state.repo(piece)?,
            Places::of(piece, &state.folder),
            piece.record().clone(),
            piece.base_commit().map(str::to_owned),
            unlanded,
        ))
    })?;
    // A draft's branch may be anybody's.
    let (Some(start), Some(base)) = (&record.start, base) else {
        return Ok(Purge { branches: Vec::new(), snapshots: 0, warning: None });
    };
    let names = ref_names(&places, &record.branch);
    let refs = repo
        .commits_by_ref(&Vec::from_iter(names.iter().map(String::as_str)))
        .map_err(not_purged)?;
    let tip =
        refs.get(&format!("refs/heads/{}", record.branch)).filter(|tip| **tip != start.base_commit);
    let target = repo.base_commit(&start.base_name).map_err(not_purged)?;
    let is_merged = |tip: &String| {
        target.as_ref().is_some_and(|target| repo.has_merged(target, &base, tip) == Ok(true))
    };
    let losses = [
        tip.filter(|tip| !is_merged(tip))
            .map(|_| format!("{} has work that is not in {}.", record.branch, start.base_name)),
        (unlanded > 0)
            .then(|| format!("The work of {} has not landed.", counted(unlanded, "task"))),
    ];
    let [of_attempts, kept, ..] = places.ref_prefixes();
    Ok(Purge {
        branches: refs
            .keys()
            .filter_map(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()))
            .collect(),
        snapshots: refs
            .keys()
            .filter(|name| name.starts_with(&of_attempts) || name.starts_with(&kept))
            .count() as u32,
        warning: losses
            .into_iter()
            .flatten()
            .reduce(|one, other| format!("{one} {other}"))
            .map(|text| text + " That work will be lost."),
    })
}

/// Takes no snapshot, so it works on a full disk.
pub fn remove_all(repo: &Repo, places: &Places, branch: &str) -> Result<(), Refusal> {
    let names = ref_names(places, branch);
    let names = Vec::from_iter(names.iter().map(String::as_str));
    if repo.is_present() {
        repo.check_deletable(&names, places.worktrees())?;
        for folder in std::fs::read_dir(places.worktrees()).into_iter().flatten().flatten() {
            repo.gate_checkout(&folder.path()).remove().map_err(not_purged)?;
        }
        repo.commits_by_ref(&names).and_then(|refs| repo.delete_refs(&refs)).map_err(not_purged)?;
    }
    for folder in [places.worktrees(), places.large_files()] {
        reprise_git::delete_all(folder).map_err(|error| {
            not_purged(Failure::unexplained(format!("{}: {error}.", folder.display())))
        })?;
    }
    Ok(())
}

fn ref_names(places: &Places, branch: &str) -> Vec<String> {
    places.ref_prefixes().into_iter().chain(Repo::refs_of_branch(branch)).collect()
}

fn not_purged(failure: Failure) -> Refusal {
    Refusal::new(
        Code::RepositoryNotReady,
        format!("The piece cannot be purged. {}", failure.reason()),
    )
    .hint("Put that right, and try again.")
}
