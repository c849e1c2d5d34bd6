//! A pull request as its forge last described it.

use reprise_core::{
    ForgeCheck, ForgeComment, ForgeReview, Mergeability, Offer, PullRequestState, Time,
};
use serde::{Deserialize, Serialize};

use crate::PieceView;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ForgeView {
    /// "GitHub" or "GitLab".
    pub name: String,
    pub number: u32,
    pub state: PullRequestState,
    pub target: String,
    /// False until the forge has answered about the commit that was last pushed. Till then there are no checks.
    pub is_current: bool,
    pub mergeability: Mergeability,
    /// The failed ones first, and at most 100.
    pub checks: Vec<ForgeCheck>,
    pub reviews: Vec<ForgeReview>,
    /// The start of each unresolved comment, and at most 100.
    pub comments: Vec<CommentView>,
    /// What it calls for, the first thing first.
    pub offers: Vec<Offer>,
    pub follow_pr: bool,
    pub trouble: Option<TroubleView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct CommentView {
    #[serde(flatten)]
    pub comment: ForgeComment,
    /// A task has been made of it.
    pub is_addressed: bool,
}

/// Why the forge's answer may be out of date.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct TroubleView {
    pub text: String,
    pub since: Time,
    pub needs_you: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, specta::Type)]
pub struct Answered {
    /// The task that was added. `None` if there was nothing to bring in.
    pub task: Option<String>,
    pub piece: PieceView,
}
