//! Puts a tool call together from its updates, each of which has only the fields that changed.

use std::time::Duration;

use agent_client_protocol_schema::v1::{
    ContentBlock, ToolCallContent, ToolCallStatus, ToolCallUpdateFields, ToolKind,
};
use reprise_core::Denial;
use serde_json::Value;
use similar::TextDiff;

use crate::acp::event::{Call, CallResult};
use crate::json::text;

#[derive(Default)]
pub(super) struct OpenCall {
    pub call: Call,
    pub status: ToolCallStatus,
    /// Its start is in the transcript.
    pub is_shown: bool,
    pub was_asked: bool,
    pub denial: Option<Denial>,
    output: String,
    raw_output: Value,
}

impl OpenCall {
    pub fn new(id: String) -> Self {
        Self { call: Call { id, ..Call::default() }, ..Self::default() }
    }

    /// An empty field replaces nothing, since agents repeat a call with less than they said before.
    pub fn update(&mut self, fields: ToolCallUpdateFields) {
        let call = &mut self.call;
        // OpenCode calls a command `other` when it asks about a folder that the command names.
        call.kind = fields.kind.filter(|kind| *kind != ToolKind::Other).unwrap_or(call.kind);
        self.status = fields.status.unwrap_or(self.status);
        if let Some(title) = fields.title.filter(|title| !title.is_empty()) {
            call.title = title;
        }
        if let Some(locations) = fields.locations.filter(|it| !it.is_empty()) {
            call.paths = locations.into_iter().map(|location| location.path).collect();
        }
        if let Some(input) = fields.raw_input.filter(|input| !input.is_null()) {
            call.input = input;
        }
        self.raw_output = fields.raw_output.unwrap_or(self.raw_output.take());
        let content = fields.content.unwrap_or_default();
        self.take_diffs(&content);
        // The content of a call that has not ended may only describe it.
        if self.is_over() {
            let texts = content.iter().filter_map(|content| match content {
                ToolCallContent::Content(block) => Some(text_of(&block.content)),
                _ => None,
            });
            self.output = Vec::from_iter(texts).join("\n");
        }
    }

    fn take_diffs(&mut self, content: &[ToolCallContent]) {
        let call = &mut self.call;
        let diffs = content.iter().filter_map(|content| match content {
            ToolCallContent::Diff(diff) => Some(diff),
            _ => None,
        });
        if diffs.clone().next().is_some() {
            call.diffs = diffs
                .clone()
                .map(|it| unified(it.old_text.as_deref().unwrap_or_default(), &it.new_text))
                .collect();
            call.paths.extend(Vec::from_iter(
                diffs.map(|it| it.path.clone()).filter(|it| !call.paths.contains(it)),
            ));
        } else if let Some(written) = call.input["content"].as_str()
            && call.kind == ToolKind::Edit
            && call.diffs.is_empty()
        {
            call.diffs = vec![unified("", written)];
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.status, ToolCallStatus::Completed | ToolCallStatus::Failed)
    }

    /// Whether enough is known to show it. A call may be announced before the model has written its input.
    pub fn is_known(&self) -> bool {
        self.status != ToolCallStatus::Pending || !self.call.input["command"].is_null()
    }

    /// The protocol has no field for an exit code, so this looks where the agents that we test put it.
    pub fn result(&self) -> CallResult {
        let raw = &self.raw_output;
        let codes = [
            &raw["metadata"]["exit"],
            &raw["contents"][0]["exitCode"],
            &raw["exit_code"],
            &raw["exitCode"],
        ];
        let exit_code =
            codes.into_iter().find_map(Value::as_i64).and_then(|code| code.try_into().ok());
        let output =
            self.output.rsplit_once("<shellId: ").map_or(&*self.output, |(output, _)| output);
        let said = [output, text(&raw["message"]), text(&raw["error"])]
            .into_iter()
            .find(|it| !it.is_empty());
        CallResult {
            output: match self.denial {
                Some(_) => "Denied by the piece's `permissions`.".to_owned(),
                None => said.unwrap_or_default().to_owned(),
            },
            is_error: self.status == ToolCallStatus::Failed
                || self.denial.is_some()
                || exit_code.is_some_and(|code| code != 0),
            exit_code,
            denial: self.denial.clone(),
        }
    }
}

pub(super) fn text_of(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text.clone(),
        other => format!("[{}]", text(&serde_json::json!(other)["type"])),
    }
}

fn unified(old: &str, new: &str) -> String {
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(old, new);
    diff.unified_diff().missing_newline_hint(false).to_string()
}
