//! A dialect describes one CLI's transcript format. Each agent's profile names its dialect.

use crate::profile::Profile;
use std::path::{Path, PathBuf};

use reprise_core::Environment;
use reprise_core::flow::Agent;
use reprise_core::transcript::{EntryBody, Level, ToolCall, ToolResult};
use serde_json::Value;

pub(crate) struct Dialect {
    /// The CLI whose format this is. Another agent may write the same format.
    pub agent: Agent,
    /// The command that writes a stream in this format.
    pub stream_command: &'static str,
    /// Whether only this CLI writes such an event.
    pub recognises: fn(&Value) -> bool,
    /// What an event shows. `None` if it is of no known type.
    pub items: fn(&Value, folder: &str) -> Option<Vec<Item>>,
    /// The folder that the agent works in, if this event names it.
    pub folder: fn(&Value) -> Option<&str>,
    /// The value of `Entry::parent` for this event.
    pub parent: fn(&Value) -> Option<&str>,
    /// Where the subagent that this event reports on has its own conversation.
    pub subagent_file: fn(&Value, file: &Path) -> Option<PathBuf>,
    /// A regular expression that matches at least every line that shows as an error.
    pub error_pattern: &'static str,
    /// The CLI's own folder.
    pub home: fn(&Environment) -> Option<PathBuf>,
    /// The folders in there that hold conversations, and how many levels further down.
    pub saved_in: &'static [(&'static str, usize)],
}

impl Dialect {
    /// Every dialect, once.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        let own =
            Profile::ALL.iter().filter(|profile| profile.dialect.agent.kind() == profile.kind);
        own.map(|profile| profile.dialect)
    }

    /// The dialects of the CLIs whose own files a person may want to open.
    pub fn of_saved() -> impl Iterator<Item = &'static Self> {
        Self::all().filter(|dialect| !dialect.saved_in.is_empty())
    }

    pub fn of(agent: Agent) -> &'static Self {
        Profile::of(agent).dialect
    }
}

/// One thing that an event shows.
#[derive(Clone)]
pub(crate) struct Item {
    pub(super) link: Link,
    pub(super) body: EntryBody,
}

/// How an item relates to the other items with its call id.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    Alone,
    Call,
    Result,
    Repeat,
}

impl From<EntryBody> for Item {
    fn from(body: EntryBody) -> Self {
        Self { link: Link::Alone, body }
    }
}

impl Item {
    pub fn notice(level: Level, text: impl Into<String>) -> Self {
        EntryBody::Notice { level, text: text.into() }.into()
    }

    pub fn call(call: ToolCall) -> Self {
        Self { link: Link::Call, body: EntryBody::Tool { call, result: None } }
    }

    /// A result. It joins the earlier call with its id, and replaces that call's diff if it has
    /// one. If there is no such call, it is shown with `call`.
    pub fn result(call: ToolCall, result: ToolResult) -> Self {
        Self { link: Link::Result, body: EntryBody::Tool { call, result: Some(result) } }
    }

    /// A second report of a call. It shows only if no call of its id is waiting for a result.
    pub fn repeat(call: ToolCall, result: ToolResult) -> Self {
        Self { link: Link::Repeat, ..Self::result(call, result) }
    }

    /// A call that needs no other event.
    pub fn complete(call: ToolCall, result: ToolResult) -> Self {
        Self { link: Link::Alone, ..Self::result(call, result) }
    }

    pub(super) fn call_id(&self) -> Option<&str> {
        match &self.body {
            EntryBody::Tool { call, .. } if !call.call_id.is_empty() => Some(&call.call_id),
            _ => None,
        }
    }
}
