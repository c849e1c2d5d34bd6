//! A transcript as people read it, whichever agent wrote it. `agents` parses; the clients show.

use serde::{Deserialize, Serialize};
use specta::Type;

/// An opaque place in a transcript. It stays valid as the transcript grows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Cursor(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Page {
    pub entries: Vec<Entry>,
    /// Where the next page starts.
    pub next: Cursor,
    /// More is written after `next` already.
    pub more: bool,
    /// The first entry of this page that may still change, such as a call without its result.
    /// A follower reads again from here and replaces entries by their id.
    pub unsettled: Option<Cursor>,
    /// The transcript may still grow.
    pub live: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Entry {
    /// Unique in its transcript, and the same on every reading.
    pub id: String,
    /// The `call_id` of the subagent call that this entry belongs to.
    pub parent: Option<String>,
    /// Some text of this entry was too long and is shortened.
    pub cut: bool,
    #[serde(flatten)]
    pub body: EntryBody,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EntryBody {
    User {
        text: String,
        /// The long opening prompt of a conversation, which viewers fold.
        brief: bool,
    },
    Assistant {
        text: String,
    },
    Thinking {
        text: String,
    },
    Tool {
        call: ToolCall,
        result: Option<ToolResult>,
    },
    Notice {
        level: Level,
        text: String,
    },
    /// A line that is torn or of no known type.
    Unknown {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolCall {
    pub call_id: String,
    /// "Bash", "Edit", "Subagent"; "Setup", "Command" and "Gate" for Reprise's own.
    pub name: String,
    /// One line: the command, the path or the description.
    pub summary: String,
    /// The whole input, as readable text.
    pub input: String,
    /// For a call that edits or writes a file.
    pub diff: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolResult {
    /// May hold terminal escapes.
    pub output: String,
    pub is_error: bool,
    pub exit_code: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct DiffLine {
    pub change: LineChange,
    pub number: Option<u32>,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum LineChange {
    Same,
    Added,
    Removed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Success,
    Warning,
    Error,
}
