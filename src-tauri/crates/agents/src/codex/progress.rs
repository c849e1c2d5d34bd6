//! The state of a launch, built up from its events.

use std::collections::HashSet;
use std::path::Path;

use reprise_core::loops::{Activity, Detector, digest};
use serde_json::Value;

use super::activity::{ToolUse, output_of};
use super::rollout::{self, Rollout};
use super::settings::LaunchSettings;
use crate::adapter::EventReader;
use crate::json::text;
use crate::{LiveStatus, lines};

#[derive(Default)]
pub(super) struct Progress {
    pub settings: LaunchSettings,
    pub conversation: Option<String>,
    /// The event that ended the turn.
    pub result: Option<Value>,
    pub last_message: String,
    pub rollout: Option<Rollout>,
    /// The search for the rollout is over. The file exists before the model's first reply, so after
    /// that reply it is sought only once.
    has_no_rollout: bool,
    has_replied: bool,
    has_spoken: bool,
    /// The CLI's last error within the turn, such as a hook that refused the prompt.
    pub last_error: String,
    calls: u32,
    /// The digests of the ids of unfinished calls. A command that was left running stays here.
    open: HashSet<u64>,
    stage: Option<String>,
}

impl Progress {
    pub fn new(stdout: &Path) -> Self {
        Self {
            settings: LaunchSettings::read(stdout.parent().unwrap_or(stdout)),
            ..Self::default()
        }
    }

    /// Reads the whole output of a launch that has ended.
    pub fn of(stdout: &Path) -> Self {
        let (mut progress, mut detector) = (Self::new(stdout), Detector::default());
        lines::events(stdout).for_each(|event| progress.take(&event, &mut detector));
        progress.catch_up(&mut detector);
        progress
    }

    pub fn answered(&self) -> bool {
        self.has_replied || self.turns() > 0
    }

    /// Whether the model neither spoke nor made a call. It checks the rollout too, since stdout
    /// leaves out calls that the sandbox refused.
    pub fn got_no_reply(&self) -> bool {
        let recorded_calls = self.rollout.as_ref().map_or(0, |rollout| rollout.denials.calls);
        !self.has_spoken && self.calls == 0 && recorded_calls == 0
    }

    /// Whether the launch certainly changed no file. Only the rollout has every call, and only once
    /// the turn has ended.
    pub fn wrote_nothing(&self) -> bool {
        let is_whole = |rollout: &Rollout| rollout.denials.calls >= self.calls as usize;
        self.result.is_some()
            && self.rollout.as_ref().is_some_and(|it| is_whole(it) && !it.may_have_written)
    }

    /// How many times the model has replied. Without the rollout, each call counts as one reply.
    pub fn turns(&self) -> u32 {
        let unrecorded = self.calls + u32::from(self.is_completed());
        self.rollout.as_ref().map(|it| it.turns).filter(|turns| *turns > 0).unwrap_or(unrecorded)
    }

    /// The tokens that this launch has used. The figure at the end of a turn covers the whole
    /// conversation, so it is used only for a first launch.
    pub fn tokens(&self) -> u64 {
        let at_end = self.result.as_ref().filter(|_| !self.settings.resumes);
        let at_end = at_end.map_or(0, |result| rollout::tokens_in(&result["usage"]));
        self.rollout.as_ref().map_or(0, Rollout::tokens).max(at_end)
    }

    pub fn is_completed(&self) -> bool {
        self.result.as_ref().is_some_and(|result| result["type"] == "turn.completed")
    }

    fn take_item(&mut self, item: &Value, is_over: bool, detector: &mut Detector) {
        self.has_replied |= item["type"] != "error";
        if item["type"] == "agent_message" {
            text(&item["text"]).clone_into(&mut self.last_message);
            self.has_spoken |= !self.last_message.trim().is_empty();
        } else if item["type"] == "error" {
            text(&item["message"]).clone_into(&mut self.last_error);
        }
        let id = digest(item["id"].as_str());
        let was_open = self.open.remove(&id);
        let Some(ToolUse { call, stage }) = ToolUse::of(item, !self.open.is_empty()) else {
            return;
        };
        if !was_open {
            (self.calls, self.stage) = (self.calls + 1, Some(stage));
            // A message that precedes a call is not the closing summary.
            self.last_message.clear();
        }
        if is_over {
            detector.take(Activity::Call(call, &output_of(item)));
        } else {
            self.open.insert(id);
        }
    }

    fn find_rollout(&self) -> Option<Rollout> {
        let path = rollout::find(self.settings.sessions.as_ref()?, self.conversation.as_ref()?)?;
        Rollout::open(&path, self.settings.earlier_bytes)
    }
}

impl EventReader for Progress {
    fn take(&mut self, event: &Value, detector: &mut Detector) {
        match text(&event["type"]) {
            "thread.started" => self.conversation = event["thread_id"].as_str().map(str::to_owned),
            "turn.started" => (self.result, self.last_error) = (None, String::new()),
            "item.started" => self.take_item(&event["item"], false, detector),
            "item.completed" => self.take_item(&event["item"], true, detector),
            "turn.completed" | "turn.failed" => {
                self.result = Some(event.clone());
                self.open.clear();
                let words = if self.is_completed() { self.last_message.as_str() } else { "" };
                detector.take(Activity::TurnEnded(words));
            }
            _ => {}
        }
    }

    fn catch_up(&mut self, detector: &mut Detector) {
        if let Some(rollout) = &mut self.rollout {
            let compactions = rollout.compactions;
            rollout.read_new();
            // The order of compactions among the calls is unknown, so several count as one.
            if rollout.compactions > compactions {
                detector.take(Activity::Compaction);
            }
        } else if !self.has_no_rollout {
            self.rollout = self.find_rollout();
            self.has_no_rollout = self.has_replied;
            self.rollout.iter_mut().for_each(Rollout::read_new);
        }
    }

    fn status(&self) -> LiveStatus {
        let finished = self.result.is_some();
        LiveStatus {
            answered: self.answered(),
            finished,
            stage: self.stage.clone(),
            tokens: self.tokens(),
            out_of_turns: !finished
                && self.settings.max_turns.is_some_and(|most| self.turns() > most),
            wrap_up_calls: self.settings.wraps_up.then_some(self.calls),
            tool_running: !self.open.is_empty(),
            ..LiveStatus::default()
        }
    }
}
