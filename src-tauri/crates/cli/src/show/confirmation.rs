//! The text before a confirmation, which says what is removed and what is kept.

use reprise_api::{PieceView, WorktreeUse};
use reprise_core::SprintPhase;

use super::disk::{owner, size};
use super::{counted, names};

pub fn for_reset(piece: &PieceView) -> String {
    let PieceView { name, branch, .. } = piece;
    let tasks = counted(piece.tasks.len(), "task");
    let (goes, stays) = match piece.phases.first() < Some(&SprintPhase::Build) {
        true => (format!("its plans and its {tasks}, which `reprise export` would keep"), "goal"),
        false => (format!("the states and attempts of its {tasks}, and any follow-ups"), "tasks"),
    };
    format!(
        "Resetting `{name}` returns it to a draft.\n\
         What goes: {goes}, after a backup of its record.\n\
         What stays: its {stays} and settings, its worktrees and snapshots, and its branch \
         `{branch}`. The next start gets a new branch."
    )
}

pub fn for_delete(piece: &PieceView) -> String {
    let PieceView { name, branch, .. } = piece;
    let tasks = counted(piece.tasks.len(), "task");
    if piece.started_at.is_none() {
        return format!(
            "Deleting the draft `{name}` cannot be undone.\n\
             What goes: its {tasks}, its settings and its events.\n\
             What stays: everything in the repository."
        );
    }
    let worktrees = match piece.tasks.iter().filter(|task| task.worktree.is_some()).count() {
        0 => String::new(),
        count => format!(", and after a snapshot {}", counted(count, "worktree")),
    };
    format!(
        "Deleting `{name}` cannot be undone.\n\
         What goes: its {tasks}, its events and its transcripts{worktrees}.\n\
         What stays: its branch `{branch}`, any branch with work that has not landed, and its \
         snapshots."
    )
}

pub fn for_purge(piece: &PieceView, purge: &reprise_api::Purge) -> String {
    format!(
        "Purging `{}` cannot be undone.\n\
         What goes: its {}, events, transcripts, worktrees and large files, and {}.\n\
         {}",
        piece.name,
        counted(piece.tasks.len(), "task"),
        refs_of(purge),
        purge.warning.as_deref().unwrap_or("What stays: all that was merged."),
    )
}

pub fn refs_of(purge: &reprise_api::Purge) -> String {
    let snapshots = counted(purge.snapshots as usize, "snapshot");
    match &purge.branches[..] {
        [] => snapshots,
        [only] => format!("{snapshots} and the branch {only}"),
        all => format!("{snapshots} and the branches {}", names(all.iter().map(String::as_str))),
    }
}

pub fn for_clean(worktrees: &[&WorktreeUse]) -> String {
    let owners: Vec<_> = worktrees.iter().map(|worktree| owner(worktree)).collect();
    format!(
        "Cleaning frees {}.\n\
         What goes: {} ({}), with any files that git ignores.\n\
         What stays: all work that has not landed, in a snapshot that `reprise recover` and \
         `reprise restore` bring back.",
        size(worktrees.iter().map(|worktree| worktree.bytes).sum()),
        counted(worktrees.len(), "worktree"),
        names(owners.iter().map(String::as_str)),
    )
}
