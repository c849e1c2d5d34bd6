//! The commands that remove or restore work: `clean`, `restore`, `reset` and `delete`.

mod clean;
mod disk_use;
mod inventory;
mod pruning;
mod purge;
mod snapshots;

use std::{fs, io};

use reprise_api::DeletePiece;
use reprise_core::{Code, Input, PieceId, Refusal};
use reprise_git::Repo;

pub use self::clean::{clean, remove_orphan};
pub use self::disk_use::disk_use;
pub use self::pruning::prune;
pub use self::purge::describe_purge;
pub use self::snapshots::{restore, snapshots};

use self::inventory::{Inventory, Owner};
use crate::handle::Handle;
use crate::places::{Places, numbered_branches};

pub fn reset(handle: &Handle, piece: PieceId) -> Result<(), Refusal> {
    let (record, repo, places) = handle.read(|state| {
        let piece = state.world.piece(piece)?;
        piece.check_resettable()?;
        Ok((piece.record().clone(), state.repo(piece)?, Places::of(piece, &state.folder)))
    })?;
    let mut names = numbered_branches(&record.name, record.resets + 2);
    let is_free = |branch: &String| {
        let unclaimed = handle.read(|state| {
            state.world.check_unclaimed(record.project, &record.name, branch, Some(piece))
        });
        let is_claimed = unclaimed.is_err_and(|refusal| refusal.code == Code::NameTaken);
        // A name counts as free if git cannot be asked now, because the start checks it again.
        *branch != record.branch && !is_claimed && repo.has_branch(branch) != Ok(true)
    };
    let branch = names.find(is_free).expect("the numbers outlast the branches");
    handle.store()?.back_up("reset")?;
    handle.apply(Input::Reset { piece, branch })?;
    retire(&repo, &record.branch);
    reprise_workspace::Tryout::of(&places).stop();
    if let Err(failure) = repo.gate_checkout(&places.gate_checkout()).remove() {
        tracing::warn!(%failure, "the gate's checkout stays");
    }
    Ok(())
}

pub fn delete(handle: &Handle, DeletePiece { piece, purge }: DeletePiece) -> Result<(), Refusal> {
    let (record, places, repo, environment) = handle.read(|state| {
        let found = state.world.piece(piece)?;
        found.check_at_rest("deleted")?;
        let (places, repo) = (Places::of(found, &state.folder), state.repo(found)?);
        Ok((found.record().clone(), places, repo, state.environment(piece).clone()))
    })?;
    reprise_workspace::Tryout::of(&places).stop();
    if purge && record.start.is_some() {
        make_room(handle);
        purge::remove_all(&repo, &places, &record.branch)?;
    }
    let inventory = Inventory::take(handle, &environment)?;
    let own = inventory.folders.iter().filter(|folder| folder.path.starts_with(places.worktrees()));
    for folder in own.filter(|folder| !matches!(folder.owner, Owner::SetAside)) {
        if let Some(reason) = clean::remove(handle, folder).kept {
            let message = format!("The piece `{}` cannot be deleted. {reason}", record.name);
            return Err(Refusal::new(Code::RepositoryNotReady, message)
                .hint("Put that right, and delete the piece again."));
        }
    }
    handle.apply(Input::Delete { piece })?;
    crate::environments::forget(&handle.folder, &record);
    let _ = reprise_git::delete_all(&handle.folder.sandboxes().join(&record.token));
    if record.start.is_some() && !purge {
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

/// Marks the branch as retired. A failure is only logged, since at worst a later piece reuses an
/// empty branch.
fn retire(repo: &Repo, branch: &str) {
    if let Err(refusal) = repo.retire_branch(branch) {
        tracing::warn!(%refusal, branch, "the branch was not marked as retired");
    }
}

/// On a full disk the reserve makes room for the snapshot and the locks that a removal needs.
fn make_room(handle: &Handle) {
    if handle.folder.is_full() {
        handle.folder.free_reserved_space();
    }
}
