//! Review shows a piece's diff, and merges or pushes its branch. Git runs on the request's thread.

mod branch;
mod last_run;
mod merging;
mod pull_request;
mod queries;
mod review_gate;
mod wording;

pub use merging::{add_follow_up, merge_piece, sync_piece};
pub use pull_request::{draft_pull_request, open_pull_request};
pub use queries::{changes, get_patch, get_review};
