//! What Review needs of a repository: diffs, merging into the base, and pushing.
//!
//! A merge is the one thing that changes the user's branch and checkout, and only when they ask.

mod extras;
mod files;
mod forge;
mod merge;
mod patch;
mod preview;
mod push;
mod ranges;
mod rehearsal;
mod site;
mod squashes;
mod trial;

pub use extras::Dropping;
pub use forge::{Forge, Proposal};
pub use merge::MergeOrder;
pub use preview::{Lineage, MergePreview};
pub use ranges::is_reprise_branch;
pub use site::Site;

/// A merge that asks nothing and stashes nothing, whatever the config says.
pub(crate) const PLAIN_MERGE: [&str; 5] =
    ["merge", "--quiet", "--no-edit", "--no-autostash", "--no-verify-signatures"];
