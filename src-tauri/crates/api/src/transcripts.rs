//! Transcripts, of attempts and of files.

use reprise_core::PieceId;
use reprise_core::transcript::Conversation;
pub use reprise_core::transcript::{Found as Matches, Portion as RawEntry};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum TranscriptSource {
    Attempt {
        piece: PieceId,
        task: String,
        /// Attempts are numbered from 1. `None` means the latest.
        attempt: Option<u32>,
    },
    /// Any saved conversation or stream, by its absolute path.
    File { path: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Exported {
    pub path: String,
    pub entries: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SavedTranscripts {
    /// Newest first.
    pub conversations: Vec<Conversation>,
    /// There are older ones too.
    pub more: bool,
    /// The folders that were searched.
    pub folders: Vec<String>,
}
