//! Review shows a piece's diff, and merges or pushes its branch. Git runs on the request's thread.

mod branch;
mod gate;
mod last_gate;
mod merging;
mod pull_request;
mod reading;
mod wording;

pub use merging::{add_follow_up, merge_piece, sync_piece};
pub use pull_request::{draft_pull_request, open_pull_request};
pub use reading::{changes, get_patch, get_review};
