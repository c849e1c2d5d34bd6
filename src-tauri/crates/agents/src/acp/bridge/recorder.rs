//! Turns the agent's updates into the bridge's events.

use std::io::Write;
use std::path::PathBuf;

use agent_client_protocol_schema::v1::{SessionUpdate, ToolCallUpdate, Usage, UsageUpdate};
use reprise_core::Denial;
use reprise_core::transcript::Level;
use serde_json::json;

use super::calls::{OpenCall, text_of};
use crate::acp::event::Event;
use crate::acp::policy::{Policy, Refused};
use crate::text::one_line;

/// A longer message is written in parts, so that an endless one meets the limit on output.
const LONGEST_MESSAGE_BYTES: usize = 1 << 20;
const MOST_OPEN_CALLS: usize = 256;
const MOST_STRAY_LINES: usize = 20;

/// A line that cannot be written is dropped. Without the last one, the launch does not count as done.
pub(super) fn emit(event: &Event) {
    let mut line = json!(event);
    line["timestamp"] = json!(jiff::Timestamp::now().to_string());
    let _ = std::io::stdout().lock().write_all(format!("{line}\n").as_bytes());
}

pub(super) struct Recorder {
    policy: Policy,
    folder: PathBuf,
    /// The CLI puts remarks of its own among the model's words, as chunks that start with "Info: ".
    pub speaks_for_itself: bool,
    /// The chunks of the present message or thought.
    words: String,
    is_thought: bool,
    /// A chunk that starts with "Error: ". It is the CLI's report of a failure if it ends the turn.
    possible_error: Option<String>,
    open: Vec<OpenCall>,
    /// A call was denied, and the model has not replied since.
    is_at_denial: bool,
    has_run_unasked: bool,
    stray_lines: usize,
    /// The size of the context at the last update. `None` at first in a resumed conversation.
    context: Option<u64>,
    tokens: u64,
    tokens_before_turn: u64,
    cost_usd: Option<f64>,
}

impl Recorder {
    pub fn new(policy: Policy, folder: PathBuf, resumes: bool) -> Self {
        Self {
            policy,
            folder,
            speaks_for_itself: false,
            words: String::new(),
            is_thought: false,
            possible_error: None,
            open: Vec::new(),
            is_at_denial: false,
            has_run_unasked: false,
            stray_lines: 0,
            context: (!resumes).then_some(0),
            tokens: 0,
            tokens_before_turn: 0,
            cost_usd: None,
        }
    }

    pub fn take(&mut self, update: SessionUpdate) {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                self.take_chunk(text_of(&chunk.content), false)
            }
            SessionUpdate::AgentThoughtChunk(chunk) => {
                self.take_chunk(text_of(&chunk.content), true)
            }
            SessionUpdate::ToolCall(call) => {
                self.is_at_denial = false;
                self.take_call(call.into());
            }
            SessionUpdate::ToolCallUpdate(update) => self.take_call(update),
            SessionUpdate::Plan(plan) => {
                self.flush();
                emit(&Event::Plan {
                    entries: plan.entries.iter().map(|entry| json!(entry)).collect(),
                });
            }
            SessionUpdate::UsageUpdate(usage) => self.take_usage(usage),
            _ => {}
        }
    }

    fn take_chunk(&mut self, chunk: String, is_thought: bool) {
        if let Some(remark) = chunk.strip_prefix("Info: ").filter(|_| self.speaks_for_itself) {
            // Within a call it only repeats the call's subject, or its denial.
            if self.open.is_empty() && !self.is_at_denial {
                self.notice(Level::Info, remark);
            }
            return;
        }
        // Gemini CLI tells of its retries as thoughts, and gives every thought a heading, even an empty one.
        let chunk = chunk.strip_prefix("****\n").filter(|_| is_thought).unwrap_or(&chunk);
        if is_thought && chunk.contains("[Retry ") {
            return self.notice(Level::Warning, one_line(&chunk.replace("**", ""), 300));
        }
        if is_thought != self.is_thought || self.words.len() > LONGEST_MESSAGE_BYTES {
            self.flush();
        }
        self.is_thought = is_thought;
        self.words.extend(self.possible_error.take());
        if !is_thought && chunk.strip_prefix("Error: ").is_some_and(|rest| !rest.trim().is_empty())
        {
            self.possible_error = Some(chunk.to_owned());
        } else {
            self.words += chunk;
            self.is_at_denial &= is_thought || chunk.trim().is_empty();
        }
    }

    fn flush(&mut self) {
        self.words.extend(self.possible_error.take());
        let text = std::mem::take(&mut self.words).trim().to_owned();
        if !text.is_empty() {
            emit(&if self.is_thought { Event::Thought { text } } else { Event::Message { text } });
        }
    }

    pub fn notice(&mut self, level: Level, text: impl Into<String>) {
        self.flush();
        emit(&Event::Notice { level, text: text.into() });
    }

    /// Takes a line of stdout that is no message, such as a banner or one that was cut off.
    pub fn stray(&mut self, line: &str) {
        self.stray_lines += 1;
        if self.stray_lines <= MOST_STRAY_LINES {
            emit(&Event::Stray { text: one_line(line, 300) });
        }
    }

    /// Applies the update, and returns the index of its call.
    fn apply(&mut self, update: ToolCallUpdate) -> usize {
        self.flush();
        let id = update.tool_call_id.to_string();
        let at = self.open.iter().position(|open| open.call.id == id).unwrap_or_else(|| {
            if self.open.len() == MOST_OPEN_CALLS {
                self.open.remove(0);
            }
            self.open.push(OpenCall::new(id));
            self.open.len() - 1
        });
        self.open[at].update(update.fields);
        at
    }

    fn show(&mut self, at: usize) {
        if !std::mem::replace(&mut self.open[at].is_shown, true) {
            emit(&Event::Call { call: self.open[at].call.clone() });
        }
    }

    fn take_call(&mut self, update: ToolCallUpdate) {
        let at = self.apply(update);
        if self.open[at].is_known() {
            self.show(at);
        }
        if self.open[at].is_over() {
            let open = self.open.remove(at);
            self.end_call(open);
        }
    }

    fn end_call(&mut self, open: OpenCall) {
        let (result, call) = (open.result(), open.call);
        // Agents run some harmless tools unasked, so only a change or a command is worth a remark.
        let has_run = !open.was_asked && (!result.is_error || result.exit_code.is_some());
        let matters = !call.diffs.is_empty()
            || call.command().is_some_and(|it| crate::script::may_write(&it));
        let is_breach = has_run && matters && self.policy.check(&call, &self.folder).is_err();
        let name = call.name(&self.folder.to_string_lossy());
        emit(&Event::Result { call, result });
        if is_breach && !std::mem::replace(&mut self.has_run_unasked, true) {
            let text = format!(
                "ran {name} without asking, so its own settings applied and not `permissions`."
            );
            emit(&Event::OtherPermissions { text });
        }
    }

    /// Decides a request for permission, and records a denial.
    pub fn permits(&mut self, update: ToolCallUpdate) -> bool {
        let at = self.apply(update);
        self.show(at);
        let open = &mut self.open[at];
        let refused = self.policy.check(&open.call, &self.folder).err();
        let call = open.call.name(&self.folder.to_string_lossy());
        (open.was_asked, open.denial) =
            (true, refused.map(|Refused(allow)| Denial { call, allow }));
        self.is_at_denial |= open.denial.is_some();
        open.denial.is_none()
    }

    /// The context grows by at least the tokens that were not cached, so that bounds them from below.
    fn take_usage(&mut self, usage: UsageUpdate) {
        self.tokens +=
            usage.used.saturating_sub(self.context.replace(usage.used).unwrap_or(usage.used));
        let cost = usage.cost.filter(|cost| cost.currency == "USD" && cost.amount > 0.0);
        self.cost_usd = cost.map(|cost| cost.amount).or(self.cost_usd);
        emit(&Event::Usage { tokens: self.tokens, cost_usd: self.cost_usd });
    }

    pub fn begin_turn(&mut self) {
        (self.is_at_denial, self.tokens_before_turn) = (false, self.tokens);
    }

    /// Returns the error that the CLI gave as its last words, if it did.
    pub fn end_turn(&mut self, usage: Option<Usage>) -> Option<String> {
        let error = self.possible_error.take().map(|error| error["Error: ".len()..].to_owned());
        self.finish();
        // After an error the figure may be that of an earlier turn.
        if let Some(usage) = usage.filter(|_| error.is_none()) {
            let uncached = usage.total_tokens.saturating_sub(usage.cached_read_tokens.unwrap_or(0));
            self.tokens = self.tokens.max(self.tokens_before_turn + uncached);
            emit(&Event::Usage { tokens: self.tokens, cost_usd: self.cost_usd });
        }
        error
    }

    /// Writes what is left. A denied call is ended here if the agent has said no more of it.
    pub fn finish(&mut self) {
        self.flush();
        for open in std::mem::take(&mut self.open).into_iter().filter(|open| open.denial.is_some())
        {
            self.end_call(open);
        }
    }

    pub fn ended_at_denial(&self) -> bool {
        self.is_at_denial
    }
}
