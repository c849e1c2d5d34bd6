//! What the bridge's events show in a transcript.

use agent_client_protocol_schema::v1::ToolKind;
use reprise_core::flow::{Agent, AgentKind};
use reprise_core::transcript::{
    DiffLine, EntryBody, Form, Level, LineChange, ToolCall, ToolResult,
};
use serde_json::Value;

use super::errors;
use super::event::{Call, CallResult, Ending, Event, Step};
use crate::json::text;
use crate::text::one_line;
use crate::transcript::calls::{self, SUMMARY_CHARS};
use crate::transcript::{Dialect, Item, answer, diff};

pub(super) const DIALECT: Dialect = Dialect {
    agent: Agent::of(AgentKind::Acp),
    stream_command: "reprise acp-bridge",
    recognises: |event| text(&event["type"]).starts_with("acp."),
    items: of,
    folder: |event| event["folder"].as_str(),
    parent: |_| None,
    subagent_file: |_, _| None,
    error_pattern: r#""is_error":true|"error""#,
    home: |_| None,
    saved_in: &[],
};

fn of(event: &Value, folder: &str) -> Option<Vec<Item>> {
    Some(vec![match Event::of(event)? {
        Event::Message { text } => return Some(message(text)),
        Event::Thought { text } => EntryBody::Thinking { text }.into(),
        Event::Prompt { text } => EntryBody::User { text, brief: false }.into(),
        Event::Call { call } => Item::call(shown(&call, folder)),
        Event::Result { call, result: CallResult { output, is_error, exit_code, .. } } => {
            Item::result(
                shown(&call, folder),
                ToolResult { output, is_error, exit_code, ..ToolResult::default() },
            )
        }
        Event::Plan { entries } => {
            Item::complete(calls::plan("", &entries, "content"), ToolResult::default())
        }
        Event::Notice { level, text } => Item::notice(level, text),
        Event::Stray { text } => {
            Item::notice(Level::Warning, format!("The agent wrote a line that is not ACP: {text}"))
        }
        Event::Ended { ending: Ending::Error { step, error } } => {
            let level = if step == Step::LoadSession { Level::Warning } else { Level::Error };
            Item::notice(level, errors::message(&error))
        }
        Event::Started { .. }
        | Event::Session { .. }
        | Event::Usage { .. }
        | Event::OtherPermissions { .. }
        | Event::Ended { .. } => {
            return Some(Vec::new());
        }
    }])
}

fn message(text: String) -> Vec<Item> {
    let shown = match answer::in_message(&text)
        .filter(|(_, answer)| answer.get("summary").or(answer.get("action")).is_some())
    {
        Some((prose, answer)) => {
            format!("{prose}\n\n{}", answer::as_markdown(&answer)).trim().to_owned()
        }
        None => text,
    };
    vec![EntryBody::Assistant { text: shown }.into()]
}

fn shown(call: &Call, folder: &str) -> ToolCall {
    let (subject, any) =
        (call.subject(folder), calls::any(&call.id, call.tool(), &call.input, folder));
    let (form, input) = match call.kind {
        ToolKind::Execute => (Form::Command, subject.clone()),
        ToolKind::Edit => (Form::Edit, subject.clone()),
        _ => (Form::Other, any.input),
    };
    let diff = diff::joined(call.diffs.iter().map(|patch| lines(patch)));
    ToolCall { form, input, summary: one_line(&subject, SUMMARY_CHARS), diff, ..any }
}

/// An agent may give only the part of a file that changes, so the numbers hold only for a new file.
fn lines(patch: &str) -> Vec<DiffLine> {
    let lines = diff::unified(patch);
    let is_new = lines.iter().all(|line| line.change == LineChange::Added);
    lines
        .into_iter()
        .map(|line| DiffLine { number: line.number.filter(|_| is_new), ..line })
        .collect()
}
