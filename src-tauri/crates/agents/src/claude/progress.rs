//! The state of a launch, built up from its events.

use std::collections::HashSet;
use std::path::Path;

use reprise_core::Denial;
use serde_json::Value;

use super::cost::Cost;
use super::limits::Limits;
use super::stdin_messages::MessageTag;
use super::{is_delegated, is_synthetic, tools};
use crate::json::{list, text};
use crate::outcome::MAX_DENIALS;
use crate::{LiveStatus, lines};

#[derive(Default)]
pub(super) struct Progress {
    pub started: bool,
    pub conversation: Option<String>,
    /// The result of the last turn. `None` while a turn is under way.
    pub result: Option<Value>,
    /// The event in which the CLI reported an API error, unless the model has replied since.
    pub api_error: Value,
    /// Why a hook refused the prompt of the last turn, if one did.
    pub refusal: Option<String>,
    pub limits: Limits,
    /// The cost that the CLI reports for the whole conversation.
    pub cost_usd: Option<f64>,
    pub spent: Cost,
    pub received: Vec<u32>,
    wrap_up_calls: Option<u32>,
    pub turns: u32,
    pub answered: bool,
    pub calls: usize,
    pub denied: Vec<Denial>,
    /// The permission mode in which the CLI runs.
    pub mode: Option<String>,
    pub background: BackgroundWork,
    denied_ids: HashSet<String>,
    /// The ids of the calls that could write and were not denied. Its limit is above that of
    /// `denied`, so denials cannot empty a set that overflowed.
    writing_ids: HashSet<String>,
    folder: String,
    last_message: Value,
    stage: Option<String>,
}

/// Commands and subagents that outlive the call that started them.
#[derive(Default)]
pub(super) struct BackgroundWork {
    pub live: bool,
    /// Some were running at the last result, so their end should start another turn.
    pub awaited: bool,
    /// One was stopped after the last result.
    pub stopped: bool,
}

impl Progress {
    /// Reads the whole output of a launch that has ended.
    pub fn of(stdout: &Path) -> Self {
        let mut progress = Self::default();
        lines::events(stdout).for_each(|event| progress.take(&event));
        progress
    }

    pub fn take(&mut self, event: &Value) {
        if let Some(tag) = MessageTag::received_in(event) {
            self.take_receipt(tag);
        }
        match (text(&event["type"]), text(&event["subtype"])) {
            ("system", "init") => {
                (self.started, self.result) = (true, None);
                self.conversation = event["session_id"].as_str().map(str::to_owned);
                self.folder = text(&event["cwd"]).to_owned();
                self.mode = event["permissionMode"].as_str().map(str::to_owned);
            }
            ("system", "background_tasks_changed") => {
                self.background.live = !list(&event["tasks"]).is_empty();
            }
            ("system", "informational") if event["prevent_continuation"] == true => {
                let reason = event["prompt_submit_outcome"]["reason"].as_str();
                self.refusal = Some(reason.unwrap_or(text(&event["content"])).to_owned());
            }
            ("system", "task_notification") => {
                self.background.stopped |= event["status"] == "stopped";
            }
            ("rate_limit_event", _) => self.limits.take(&event["rate_limit_info"]),
            ("assistant", _) => self.take_reply(event),
            ("result", _) => self.take_result(event),
            _ => {}
        }
    }

    fn take_receipt(&mut self, tag: MessageTag) {
        if tag.wraps_up {
            self.wrap_up_calls.get_or_insert(0);
        }
        if !tag.is_prompt && !self.received.contains(&tag.id) {
            self.received.push(tag.id);
        }
    }

    fn take_reply(&mut self, event: &Value) {
        let message = &event["message"];
        // A subagent's error does not fail the run.
        let is_own = !is_delegated(event);
        if is_synthetic(event) {
            if is_own {
                self.api_error = event.clone();
            }
            return;
        }
        self.answered = true;
        self.spent.take_reply(message);
        if is_own {
            (self.api_error, self.refusal) = (Value::Null, None);
            // Each block of a message is an event of its own.
            self.turns += u32::from(message["id"] != self.last_message);
            self.last_message = message["id"].clone();
        }
        for call in list(&message["content"]).iter().filter(|block| block["type"] == "tool_use") {
            self.calls += 1;
            self.wrap_up_calls = self.wrap_up_calls.map(|calls| calls + u32::from(is_own));
            let (name, input) = (text(&call["name"]), &call["input"]);
            self.stage = Some(tools::stage(name, input));
            if self.writing_ids.len() <= MAX_DENIALS && tools::may_write(name, input) {
                self.writing_ids.insert(text(&call["id"]).to_owned());
            }
        }
    }

    fn take_result(&mut self, result: &Value) {
        if self.started {
            self.cost_usd = result["total_cost_usd"].as_f64().or(self.cost_usd);
            self.spent.take_result(result);
        }
        if is_prelude(result) {
            return;
        }
        for denial in list(&result["permission_denials"]) {
            let id = text(&denial["tool_use_id"]);
            if self.denied.len() < MAX_DENIALS && self.denied_ids.insert(id.to_owned()) {
                self.writing_ids.remove(id);
                let name = text(&denial["tool_name"]);
                let input = &denial["tool_input"];
                let call = tools::named_call(name, input, &self.folder);
                self.denied.push(Denial { call, allow: tools::allow_item(name, input) });
            }
        }
        self.result = Some(result.clone());
        self.background.awaited = self.background.live;
        self.background.stopped = false;
    }

    /// Whether the launch certainly changed no file. That needs a result, since the output of a
    /// turn that was cut short may lack its last calls.
    pub fn wrote_nothing(&self) -> bool {
        self.writing_ids.is_empty() && self.result.is_some()
    }

    pub fn status(&self) -> LiveStatus {
        LiveStatus {
            answered: self.answered,
            finished: self.result.is_some() && !self.background.live,
            expects_turn: self.background.awaited,
            stage: self.stage.clone(),
            spent_usd: self.spent.usd(),
            received: self.received.clone(),
            wrap_up_calls: self.wrap_up_calls,
            used_overage: self.limits.used_overage,
            ..LiveStatus::default()
        }
    }
}

/// Whether the result precedes the launch's real turn. A resume may first answer an old
/// notification, before it has read the prompt.
pub(super) fn is_prelude(result: &Value) -> bool {
    result["num_turns"] == 0
        && result["is_error"] == false
        && result["origin"]["kind"] == "task-notification"
}
