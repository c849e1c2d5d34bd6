//! The lines that the bridge writes. The protocol's own messages would not do as a transcript: they
//! give a message a word at a time, and a call as a series of partial updates.

use std::path::PathBuf;

use agent_client_protocol_schema::v1::{Error, StopReason, ToolKind};
use reprise_core::transcript::Level;
use reprise_core::{Denial, ExitStatus};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::one_line;
use crate::transcript::calls::relative;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type")]
pub(super) enum Event {
    /// The agent has answered `initialize`.
    #[serde(rename = "acp.started")]
    Started { folder: String, max_turns: u32, wraps_up: bool, only_reads: bool, resumes: bool },
    /// The agent is about to be given the prompt.
    #[serde(rename = "acp.session")]
    Session { id: String },
    #[serde(rename = "acp.message")]
    Message { text: String },
    #[serde(rename = "acp.thought")]
    Thought { text: String },
    /// The bridge has sent a further prompt.
    #[serde(rename = "acp.prompt")]
    Prompt { text: String },
    #[serde(rename = "acp.call")]
    Call { call: Call },
    #[serde(rename = "acp.result")]
    Result { call: Call, result: CallResult },
    #[serde(rename = "acp.plan")]
    Plan { entries: Vec<Value> },
    /// The tokens that this launch has used, and the cost of the whole conversation.
    #[serde(rename = "acp.usage")]
    Usage { tokens: u64, cost_usd: Option<f64> },
    #[serde(rename = "acp.notice")]
    Notice { level: Level, text: String },
    /// A line of the agent's stdout that is no message of the protocol.
    #[serde(rename = "acp.stray")]
    Stray { text: String },
    /// The rest of a sentence about the agent, which did not keep to `permissions`.
    #[serde(rename = "acp.other_permissions")]
    OtherPermissions { text: String },
    #[serde(rename = "acp.ended")]
    Ended { ending: Ending },
}

impl Event {
    pub fn of(line: &Value) -> Option<Self> {
        Self::deserialize(line).ok()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Call {
    pub id: String,
    #[serde(default)]
    pub kind: ToolKind,
    pub title: String,
    pub paths: Vec<PathBuf>,
    pub input: Value,
    /// A unified diff for each file that it changes.
    pub diffs: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CallResult {
    pub output: String,
    pub is_error: bool,
    pub exit_code: Option<i32>,
    pub denial: Option<Denial>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Turn(StopReason),
    /// The agent gave up its turn each time that a call was denied.
    GaveUp,
    Error {
        step: Step,
        error: Error,
    },
    /// The bridge was told to stop.
    Cancelled,
    /// The agent did not answer `initialize` in time.
    Silent,
    Exited(ExitStatus),
}

/// What the bridge had asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Step {
    Initialize,
    NewSession,
    LoadSession,
    SelectModel,
    Prompt,
}

impl Call {
    /// The script of a command. Some agents give it only as the title.
    pub fn command(&self) -> Option<String> {
        (self.kind == ToolKind::Execute).then(|| match &self.input["command"] {
            Value::Null => self.title.clone(),
            Value::String(script) => script.clone(),
            command => crate::shell::script(command),
        })
    }

    pub fn tool(&self) -> &str {
        match self.kind {
            ToolKind::Execute => "Shell",
            ToolKind::Read => "Read",
            ToolKind::Edit => "Edit",
            ToolKind::Delete => "Delete",
            ToolKind::Move => "Move",
            ToolKind::Search => "Search",
            ToolKind::Fetch => "Fetch",
            _ => &self.title,
        }
    }

    /// What the call is about: its command, its files or its title.
    pub fn subject(&self, folder: &str) -> String {
        let paths =
            self.paths.iter().map(|path| relative(&path.to_string_lossy(), folder).to_owned());
        let names_files = !self.paths.is_empty() && self.kind != ToolKind::Search;
        match self.command() {
            Some(command) => command,
            None if names_files => Vec::from_iter(paths).join(", "),
            None if self.tool() == self.title => {
                crate::transcript::calls::summary(&self.input, folder, 200)
            }
            None => self.title.clone(),
        }
    }

    /// For people: "Shell `git push`".
    pub fn name(&self, folder: &str) -> String {
        match (one_line(self.tool(), 60), one_line(&self.subject(folder), 70)) {
            (tool, subject) if subject.is_empty() => tool,
            (tool, subject) => format!("{tool} `{subject}`"),
        }
    }

    pub fn only_looks(&self) -> bool {
        matches!(self.kind, ToolKind::Read | ToolKind::Search | ToolKind::Think)
    }
}
