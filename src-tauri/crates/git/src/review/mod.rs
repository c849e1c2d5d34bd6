//! What Review needs of a repository: diffs, merging into the base, and pushing.
//!
//! A merge is the one thing that changes the user's branch and checkout, and only when they ask.

mod extras;
mod fetch;
mod files;

mod merge;
mod merge_worktree;
mod patch;
mod preview;
mod push;
mod ranges;
mod squashes;
mod trial_merge;

pub use extras::DropExtras;

pub use fetch::Source;
pub use merge::MergeParams;
pub use preview::{MergePreview, PieceHistory};
pub use ranges::is_reprise_branch;

/// The arguments of a merge that never prompts or stashes, whatever the config says.
pub(crate) const PLAIN_MERGE: [&str; 5] =
    ["merge", "--quiet", "--no-edit", "--no-autostash", "--no-verify-signatures"];
