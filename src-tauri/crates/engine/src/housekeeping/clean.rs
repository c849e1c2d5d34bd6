//! Removes chosen worktrees, each after a snapshot.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use reprise_api::Cleaned;
use reprise_core::{Code, Environment, Input, PieceId, Refusal, Snapshot, Time};
use reprise_git::Repo;

use super::inventory::{Folder, Inventory, Owner};
use crate::handle::Handle;
use crate::places::{Places, stray_snapshot};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Removes the worktrees at `paths`. If any path is not one of Reprise's own, none is removed.
pub fn clean(
    handle: &Handle,
    paths: Vec<String>,
    environment: Environment,
) -> Result<Vec<Cleaned>, Refusal> {
    let Inventory { folders, .. } = Inventory::take(handle, &environment)?;
    let is_folder = |folder: &Folder, path: &String| folder.path == Path::new(path);
    if let Some(path) = paths.iter().find(|path| !folders.iter().any(|f| is_folder(f, path))) {
        return Err(Refusal::new(
            Code::BadUsage,
            format!("{path} is none of Reprise's worktrees."),
        )
        .hint("`reprise clean` lists them."));
    }
    let chosen = folders.iter().filter(|folder| paths.iter().any(|path| is_folder(folder, path)));
    Ok(chosen.map(|folder| remove(handle, folder)).collect())
}

pub fn remove(handle: &Handle, folder: &Folder) -> Cleaned {
    let path = &folder.path;
    super::make_room(handle);
    let removed = match (&folder.owner, &folder.project) {
        (Owner::Task { piece, id, .. }, Some((_, repo))) => {
            remove_from_task(handle, repo, *piece, id)
        }
        _ if folder.in_use => Err(format!("Something is at work in {}.", path.display())),
        (Owner::Gate, Some((_, repo))) => {
            repo.gate_checkout(path).remove().map(|()| None).map_err(|failure| failure.reason())
        }
        (Owner::Orphan | Owner::Tryout, Some((_, repo))) => {
            remove_orphan(repo, path, &handle.folder.large_files())
        }
        _ => Err(format!(
            "{} is no worktree of a repository that Reprise knows, so no snapshot can be taken of \
             it. Delete it yourself if you need nothing in it.",
            path.display()
        )),
    };
    if removed.is_ok() {
        reprise_workspace::delete_own_folder(&handle.folder, path);
    }
    let (snapshot, kept) = match removed {
        Ok(snapshot) => (snapshot.filter(|s| s.commits + s.edits > 0).map(|s| s.reference), None),
        Err(reason) => (None, Some(reason)),
    };
    Cleaned { path: path.display().to_string(), snapshot, kept }
}

/// Removes a task's worktree in a job of that task, so that nothing starts in it meanwhile.
fn remove_from_task(
    handle: &Handle,
    repo: &Repo,
    piece: PieceId,
    id: &str,
) -> Result<Option<Snapshot>, String> {
    let clean = || {
        let jobs = handle.apply_all(vec![Input::Clean { piece, task: id.to_owned() }], None)?;
        let job = jobs.iter().find(|job| job.piece == piece && job.task.as_deref() == Some(id));
        let job = job.expect("the clean was just ordered").id;
        handle.wait_for_job(piece, id, TIMEOUT);
        handle.read(|state| {
            let piece = state.world.piece(piece)?;
            let task = piece.task(piece.find(id)?);
            Ok((job, Places::of(piece, &state.folder).snapshot(task, job), task.progress.clone()))
        })
    };
    let (job, reference, progress) = clean().map_err(|refusal: Refusal| refusal.message)?;
    if progress.job.is_some_and(|current| current.id == job) {
        return Err(format!("The worktree of task `{id}` is still being removed."));
    }
    progress.last_error.map_or_else(|| Ok(repo.stored_snapshot(&reference)), Err)
}

pub fn remove_orphan(
    repo: &Repo,
    path: &Path,
    large_files: &Path,
) -> Result<Option<Snapshot>, String> {
    let reference = stray_snapshot(path, Time::from(SystemTime::now()));
    let snapshot = repo
        .worktree_without_task(path)
        .with_large_files(large_files.join("strays"))
        .clean(&reference)
        .map_err(|failure| failure.reason())?;
    let _ = path.parent().map(fs::remove_dir);
    Ok(snapshot)
}
