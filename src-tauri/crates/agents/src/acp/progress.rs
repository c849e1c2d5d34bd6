//! The state of a launch, built up from the bridge's events.

use std::collections::HashSet;
use std::path::Path;

use agent_client_protocol_schema::v1::ToolKind;
use reprise_core::Denial;
use reprise_core::loops::{self, Activity, Detector, Purpose, digest};
use serde_json::Value;

use super::event::{Call, CallResult, Ending, Event};
use crate::adapter::EventReader;
use crate::outcome::MAX_DENIALS;
use crate::text::{file_name, one_line};
use crate::{LiveStatus, lines, script};

#[derive(Default)]
pub(super) struct Progress {
    pub started: bool,
    pub only_reads: bool,
    pub max_turns: u32,
    pub conversation: Option<String>,
    pub ending: Option<Ending>,
    pub last_message: String,
    pub last_stray_line: String,
    pub answered: bool,
    /// The protocol does not mark the model's replies, so calls that overlap count as one.
    pub turns: u32,
    pub calls: usize,
    pub denials: Vec<Denial>,
    pub other_permissions: Option<String>,
    pub tokens: u64,
    pub cost_usd: Option<f64>,
    /// The calls that could write and were not denied.
    writing: HashSet<u64>,
    open: HashSet<u64>,
    folder: String,
    resumes: bool,
    wraps_up: bool,
    stage: Option<String>,
}

impl Progress {
    /// Reads the whole output of a launch that has ended.
    pub fn of(stdout: &Path) -> Self {
        let (mut progress, mut detector) = (Self::default(), Detector::default());
        lines::events(stdout).for_each(|event| progress.take(&event, &mut detector));
        progress
    }

    /// Whether the launch certainly changed no file.
    pub fn wrote_nothing(&self) -> bool {
        self.writing.is_empty()
            && matches!(self.ending, Some(Ending::Turn(_) | Ending::Error { .. }))
    }

    fn begin(&mut self, call: &Call) {
        self.turns += u32::from(self.open.is_empty());
        (self.calls, self.answered) = (self.calls + 1, true);
        self.open.insert(digest(&call.id));
        if may_write(call) && self.writing.len() <= MAX_DENIALS {
            self.writing.insert(digest(&call.id));
        }
        let subject = call.subject(&self.folder);
        let stage = match call.kind {
            ToolKind::Execute => format!("Running {subject}"),
            ToolKind::Read => format!("Reading {}", file_name(&subject)),
            ToolKind::Edit => format!("Editing {}", file_name(&subject)),
            ToolKind::Search => format!("Searching for {subject}"),
            _ => format!("Using {}", call.tool()),
        };
        self.stage = Some(one_line(&stage, 60));
        // A message that precedes a call is not the closing summary.
        self.last_message.clear();
    }

    fn end(&mut self, call: &Call, result: CallResult, detector: &mut Detector) {
        self.open.remove(&digest(&call.id));
        if let Some(denial) = result.denial.filter(|_| self.denials.len() < MAX_DENIALS) {
            self.writing.remove(&digest(&call.id));
            self.denials.push(denial);
        }
        let command = call.command();
        let purpose = match (call.kind, &command) {
            (_, Some(command)) => script::purpose(command, !self.open.is_empty()),
            (ToolKind::Search, _) => Purpose::Search,
            _ if result.is_error => Purpose::Other,
            (ToolKind::Read | ToolKind::Fetch, _) => Purpose::Read,
            (ToolKind::Edit | ToolKind::Delete | ToolKind::Move, _) => Purpose::Write,
            _ => Purpose::Other,
        };
        let key = command.map_or_else(
            || digest((&call.title, &call.paths, &call.diffs, call.input.to_string())),
            digest,
        );
        let (name, may_write) = (call.name(&self.folder), !call.only_looks());
        detector.take(Activity::Call(
            loops::Call { name, key, purpose, may_write, delegated: false },
            &result.output,
        ));
    }
}

fn may_write(call: &Call) -> bool {
    call.command()
        .map_or(!call.only_looks() && call.kind != ToolKind::Fetch, |it| script::may_write(&it))
}

impl EventReader for Progress {
    fn take(&mut self, event: &Value, detector: &mut Detector) {
        let Some(event) = Event::of(event) else { return };
        match event {
            Event::Started { folder, max_turns, wraps_up, only_reads, resumes } => {
                *self = Self {
                    started: true,
                    folder,
                    max_turns,
                    wraps_up,
                    only_reads,
                    resumes,
                    ..Self::default()
                };
            }
            Event::Session { id } => self.conversation = Some(id),
            Event::Message { text } => (self.last_message, self.answered) = (text, true),
            Event::Call { call } => self.begin(&call),
            Event::Result { call, result } => self.end(&call, result, detector),
            Event::Usage { tokens, cost_usd } => (self.tokens, self.cost_usd) = (tokens, cost_usd),
            Event::Stray { text } => self.last_stray_line = text,
            Event::OtherPermissions { text } => self.other_permissions = Some(text),
            Event::Ended { ending } => {
                self.turns += u32::from(!self.last_message.is_empty());
                self.open.clear();
                let is_completed = matches!(ending, Ending::Turn(_));
                detector.take(Activity::TurnEnded(if is_completed {
                    &self.last_message
                } else {
                    ""
                }));
                self.ending = Some(ending);
            }
            Event::Thought { .. }
            | Event::Prompt { .. }
            | Event::Plan { .. }
            | Event::Notice { .. } => {}
        }
    }

    fn status(&self) -> LiveStatus {
        let finished = self.ending.is_some();
        LiveStatus {
            answered: self.answered,
            finished,
            stage: self.stage.clone(),
            // The cost of a resumed conversation includes its earlier launches.
            spent_usd: self.cost_usd.filter(|_| !self.resumes).unwrap_or(0.0),
            tokens: self.tokens,
            out_of_turns: !finished && self.turns > self.max_turns,
            wrap_up_calls: self.wraps_up.then_some(self.calls as u32),
            tool_running: !self.open.is_empty(),
            ..LiveStatus::default()
        }
    }
}
