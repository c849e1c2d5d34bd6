//! Transcripts, of attempts and of files.

use reprise_core::PieceId;
use reprise_core::transcript::{Conversation, Filter, Seek};
pub use reprise_core::transcript::{Found as Matches, Portion as RawEntry};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum TranscriptSource {
    Attempt {
        piece: PieceId,
        task: String,
        /// From 1. `None` is the latest.
        attempt: Option<u32>,
    },
    /// Any saved conversation or stream, by its absolute path.
    File { path: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetTranscript {
    pub source: TranscriptSource,
    pub seek: Seek,
    pub filter: Filter,
}

impl GetTranscript {
    /// The first page.
    pub fn of(source: TranscriptSource) -> Self {
        Self { source, seek: Seek::Start, filter: Filter::All }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SearchTranscript {
    pub source: TranscriptSource,
    pub seek: Seek,
    pub filter: Filter,
    /// Found in any case. With none, every entry that the filter admits is a hit.
    pub text: String,
    /// The search pauses after the line that brings it this many hits.
    pub most: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct GetRawEntry {
    pub source: TranscriptSource,
    pub entry: String,
    /// The lines of the file, rather than the entry's whole text.
    pub json: bool,
    /// From 0.
    pub part: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ExportTranscript {
    pub source: TranscriptSource,
    pub filter: Filter,
    /// The absolute path of a Markdown file. One that is there is replaced.
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct Exported {
    pub path: String,
    pub entries: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ListTranscripts {
    /// Only those with each of these words in their title, folder, path or CLI's name.
    pub words: String,
    pub most: u32,
    /// Tell of this file alone, wherever it is.
    pub file: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SavedTranscripts {
    /// Newest first.
    pub conversations: Vec<Conversation>,
    /// There are older ones too.
    pub more: bool,
    /// Where they were looked for.
    pub folders: Vec<String>,
}
