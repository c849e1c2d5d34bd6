//! The names of a piece's branch and of stray snapshots. [`Places`] has all the others.
//!
//! Stored pieces are found again by these names, so they must never change.

use std::path::Path;

use reprise_core::Time;
use reprise_git::slug;
pub use reprise_workspace::{GATE_CHECKOUT, Places, SNAPSHOTS};

pub fn piece_branch(name: &str) -> String {
    format!("reprise/{}", slug(name))
}

/// Returns the branch names to try when an earlier piece has used the plain one.
pub fn numbered_branches(name: &str, first: u32) -> impl Iterator<Item = String> + use<> {
    let plain = piece_branch(name);
    (first..).map(move |number| format!("{plain}-{number}"))
}

/// Returns the ref for a snapshot of a worktree that belongs to no task.
pub fn stray_snapshot(worktree: &Path, at: Time) -> String {
    let name = |path: &Path| slug(&path.file_name().unwrap_or_default().to_string_lossy());
    let token = worktree.parent().map(name).unwrap_or_default();
    format!("{SNAPSHOTS}{token}/{}/{}", name(worktree), at.unix_ms())
}
