//! Review: the diff, and what is done with the branch.

use reprise_core::PieceId;
use serde::{Deserialize, Serialize};
use specta::Type;

/// The files that an attempt's snapshot changed, or with no task, those that the piece's branch did.
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetChanges {
    pub piece: PieceId,
    pub task: Option<String>,
    /// From 1. `None` is the latest that has a snapshot.
    pub attempt: Option<u32>,
}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetReview {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ReviewView {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetPatch {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Patch {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct AddFollowUp {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SyncPiece {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Synced {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct MergePiece {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Merged {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct DraftPullRequest {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct PullRequestDraft {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct OpenPullRequest {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Sent {}
