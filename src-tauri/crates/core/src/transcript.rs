//! A transcript as people read it, whichever agent wrote it. `agents` parses; the clients show.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Time;

/// An opaque place in a transcript. It stays valid as the transcript grows. The id of an entry
/// serves as the place before it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Cursor(pub String);

/// Where a reading starts, and which way it goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Seek {
    #[default]
    Start,
    /// Backwards from the end.
    End,
    After(Cursor),
    Before(Cursor),
    /// Onwards from so many thousandths of the transcript's bytes.
    Share(u32),
}

/// Which entries are wanted.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Filter {
    #[default]
    All,
    Messages,
    Tools,
    Commands,
    Edits,
    Errors,
}

impl Filter {
    pub fn admits(self, body: &EntryBody) -> bool {
        match (self, body) {
            (Self::All, _)
            | (Self::Messages, EntryBody::User { .. } | EntryBody::Assistant { .. })
            | (Self::Tools, EntryBody::Tool { .. }) => true,
            (Self::Messages, EntryBody::Tool { call, .. }) => call.form == Form::Answer,
            (Self::Commands, EntryBody::Tool { call, .. }) => call.form == Form::Command,
            (Self::Edits, EntryBody::Tool { call, .. }) => call.form == Form::Edit,
            (Self::Errors, EntryBody::Tool { result: Some(result), .. }) => result.is_error,
            (Self::Errors, EntryBody::Notice { level, .. }) => *level == Level::Error,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Page {
    /// Oldest first, whichever way they were read.
    pub entries: Vec<Entry>,
    /// Where this page starts.
    pub previous: Cursor,
    /// Something lies before `previous`.
    pub earlier: bool,
    /// How far into the transcript this page starts, in thousandths.
    pub share: u32,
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

/// One part of a search's results. A search of gigabytes takes several, so that it can be
/// cancelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Found {
    /// In the order of the search.
    pub hits: Vec<Hit>,
    /// Where the search goes on, unless it has reached the end.
    pub next: Option<Seek>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Hit {
    pub entry: Entry,
    /// The places around the line that matched, which may be that of a call's result.
    pub before: Cursor,
    pub after: Cursor,
    /// The match with some words around it, if it lies in what is cut from the entry.
    pub excerpt: Option<String>,
}

/// One part of an entry's whole text, or of the lines that it was read from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Portion {
    pub text: String,
    /// How many parts there are.
    pub parts: u32,
}

/// A conversation in a CLI's own folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Conversation {
    pub path: String,
    /// The CLI that wrote it: "Claude Code".
    pub agent_label: String,
    /// The first thing that the agent was told.
    pub title: Option<String>,
    /// Where the agent worked.
    pub folder: Option<String>,
    pub modified_at: Time,
    #[specta(type = u32)]
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Entry {
    /// Unique in its transcript, and the same on every reading.
    pub id: String,
    /// The `call_id` of the subagent call that this entry belongs to. It is empty if the file
    /// says only that the entry is some subagent's.
    pub parent: Option<String>,
    /// The entry comes from a reviewer's launch, and not from the task's own agent.
    pub reviewer: bool,
    pub at: Option<Time>,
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
    /// What the CLI itself told the model, such as the summary after a compaction.
    Context {
        title: String,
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolCall {
    pub call_id: String,
    /// "Bash", "Edit", "Subagent"; "Setup", "Command" and "Gate" for Reprise's own.
    pub name: String,
    pub form: Form,
    /// One line: the command, the path or the description.
    pub summary: String,
    /// The whole input, as readable text.
    pub input: String,
    /// For a call that edits or writes a file.
    pub diff: Vec<DiffLine>,
}

/// What sort of thing a call does, whatever its CLI names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Command,
    Edit,
    /// Its input and output are Markdown.
    Subagent,
    /// A list of things to do. Its input is Markdown.
    Plan,
    /// A structured answer. Its input is Markdown.
    Answer,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolResult {
    /// May hold terminal escapes.
    pub output: String,
    pub is_error: bool,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u32>,
    /// The file in which the CLI saved this subagent's own conversation.
    pub transcript: Option<String>,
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
    /// Lines are left out here. The text names the file that follows, if that is another.
    Gap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Info,
    Success,
    Warning,
    Error,
}
