//! Review shows a piece's diff, and merges or pushes its branch. Git runs on the request's thread.

mod branch;
mod comments;
mod last_run;
mod merging;
mod pull_request;
mod queries;
mod review_gate;
mod wording;

pub use branch::Branch;
pub use comments::{add_follow_up, locate_comments};
pub use merging::{merge_piece, sync_piece};
pub use pull_request::{draft_pull_request, open_pull_request, push_responses};
pub use queries::{changes, get_patch, get_review};
