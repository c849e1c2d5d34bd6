//! Transcripts, of attempts and of files.

use reprise_core::PieceId;
use reprise_core::transcript::Cursor;
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetTranscript {
    pub piece: PieceId,
    pub task: String,
    /// From 1. `None` is the latest.
    pub attempt: Option<u32>,
    /// `None` is the start.
    pub from: Option<Cursor>,
}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SearchTranscript {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Matches {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetRawEntry {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct RawEntry {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ExportTranscript {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Exported {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ListTranscripts {}

/// PLACEHOLDER
#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SavedTranscripts {}
