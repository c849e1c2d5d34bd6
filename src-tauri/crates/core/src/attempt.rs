//! An attempt: one conversation on a task, with its results.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::job::JobId;
use crate::transcript::Level;
use crate::{AgentReport, Failure, Snapshot, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// `None` for a command.
    pub agent: Option<Agent>,
    pub model: Option<String>,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    /// The time between the attempt's end and its reopening, which does not count as work.
    pub idle: Duration,
    /// The parts of the transcript. They are only appended to, since readers hold cursors into
    /// them.
    pub steps: Vec<Step>,
    pub conversation: Option<String>,
    /// The conversation's cost, as the CLI reports it.
    pub reported_usd: f64,
    /// An estimate for launches that died before the CLI counted them.
    pub unreported_usd: f64,
    pub turns: u32,
    /// The tokens used, which are counted only if the CLI reports no cost.
    pub tokens: u64,
    pub snapshot: Option<Snapshot>,
    pub failure: Option<Failure>,
    pub summary: Option<String>,
    /// The note that it left for the next conversation.
    pub handoff: Option<String>,
    /// The decisions and anomalies that it reported.
    pub reports: Vec<AgentReport>,
    /// A person chose its model.
    pub model_chosen: bool,
    pub stand_in: Option<crate::StandIn>,
    /// The calls that `permissions` did not allow, each once.
    pub denials: Vec<crate::Denial>,
    /// The agent's `unchanged` or `unfinished` report, while that still applies.
    pub closing_report: Option<AgentReport>,
    /// The summary as it stood when the latest repair began. The repair's words are added to it.
    pub summary_before_repair: Option<String>,
    /// The launches that are known to have made no call that could write.
    pub launches_without_writes: usize,
    /// A person sent the worktree to land, so its contents count as work whoever wrote them.
    pub handed_back: bool,
    /// Where the piece's branch stood once this attempt had landed.
    pub landed: Option<String>,
    /// Its last launch, if the host cut that short. A command may then have done any part of its work.
    pub cut_short: Option<JobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Setup(JobId),
    Launch {
        job: JobId,
        resumed: bool,
    },
    /// A launch of the reviewer of this attempt's work.
    Review {
        job: JobId,
        agent: Agent,
        resumed: bool,
    },
    /// `setup` in the gate's checkout.
    GateSetup(JobId),
    Gate(JobId),
    Note {
        level: Level,
        text: String,
    },
}

impl Attempt {
    pub(crate) fn new(agent: Option<Agent>, model: Option<String>, started_at: Time) -> Self {
        Self {
            agent,
            model,
            started_at,
            ended_at: None,
            idle: Duration::ZERO,
            steps: Vec::new(),
            conversation: None,
            reported_usd: 0.0,
            unreported_usd: 0.0,
            turns: 0,
            tokens: 0,
            snapshot: None,
            failure: None,
            summary: None,
            handoff: None,
            reports: Vec::new(),
            model_chosen: false,
            stand_in: None,
            denials: Vec::new(),
            closing_report: None,
            summary_before_repair: None,
            launches_without_writes: 0,
            handed_back: false,
            landed: None,
            cut_short: None,
        }
    }

    pub fn cost_usd(&self) -> f64 {
        self.reported_usd + self.unreported_usd
    }

    pub(crate) fn reopen(&mut self, now: Time) {
        self.idle += self.ended_at.take().map_or(Duration::ZERO, |ended| now.since(ended));
        self.failure = None;
    }

    pub fn launches(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Launch { .. })).count()
    }

    /// A launch whose end was never recorded counts as having written.
    pub(crate) fn may_have_written(&self) -> bool {
        self.handed_back || self.launches() > self.launches_without_writes
    }

    /// Why its agent found nothing to change, if it said so.
    pub(crate) fn why_unchanged(&self) -> Option<&str> {
        match &self.closing_report {
            Some(AgentReport::Unchanged { text }) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn record_closing_words(&mut self, words: &str) {
        self.summary = match (&self.summary_before_repair, words) {
            (earlier, "") => earlier.clone(),
            (Some(earlier), _) => Some(format!("{earlier}\n\nAfter a repair: {words}")),
            (None, _) => Some(words.to_owned()),
        };
    }
}
