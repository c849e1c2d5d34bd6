//! A task: what it is to do, where it stands, and its attempts.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::attempt::{Attempt, Step};
use crate::flow::{Agent, Casting, Flow};
use crate::job::{Job, JobId, Work};
use crate::spec::TaskSpec;
use crate::transcript::Level;
use crate::{
    ChangedPath, Code, Cue, Diagnosis, Evidence, Failure, FailureKind, Note, Origin, Pattern,
    Refusal, Review, Role, SprintPhase, Time,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub spec: Arc<TaskSpec>,
    pub progress: Progress,
    /// Oldest first. None is ever dropped.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Names its branch and worktree. Unlike its position, it never changes.
    pub serial: u32,
    pub phase: Phase,
    /// The slow work that is under way for it. Stored before it starts.
    pub job: Option<Job>,
    /// Grows whenever an action taken on an earlier view could mean something else.
    pub revision: u32,
    /// The policy's retries since a person last stepped in.
    pub retries: u32,
    /// How often the engine has dealt with each cause by itself.
    pub counters: BTreeMap<FailureKind, u32>,
    pub inbox: Vec<Note>,
    pub wrap_up: Option<WrapUp>,
    /// Changes to protected paths that a person has approved, each as it then stood.
    pub approved: Vec<ChangedPath>,
    /// The snapshot that a lost worktree is rebuilt from.
    pub saved: Option<String>,
    /// A person has looked at its block and cannot resolve it yet.
    pub acknowledged: bool,
    pub diagnosis: Option<Diagnosis>,
    pub diagnoses_usd: f64,
    /// Why the last Recover, Diagnose or clean did not work.
    pub mishap: Option<String>,
    /// A person's choice at a retry, which wins over the task's and the flow's.
    pub chosen_agent: Option<Agent>,
    pub chosen_model: Option<String>,
    /// The commit that it last landed, which a Run Again that changes nothing leaves standing.
    #[serde(default)]
    pub landed: Option<String>,
    pub has_worktree: bool,
    /// An agent has been in the worktree, so it may hold work.
    pub has_work: bool,
    #[serde(default)]
    pub origin: Origin,
    /// The tasks that it proposes, until it lands.
    #[serde(default)]
    pub proposal: Vec<TaskSpec>,
    /// Each id that it has proposed, with the id that the task was given.
    #[serde(default)]
    pub children: BTreeMap<String, String>,
    /// The change that is with its reviewer. While there is one, its launches are the reviewer's.
    #[serde(default)]
    pub under_review: Option<Vec<ChangedPath>>,
    /// The change that its reviewer let through, until it is sealed again.
    #[serde(default)]
    pub approval: Option<Vec<ChangedPath>>,
    /// Oldest first.
    #[serde(default)]
    pub reviews: Vec<Review>,
    /// For the circuit breaker.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Waits for its needs, its provider and a free slot.
    Pending(Next),
    /// `is_retry` if it is the policy's, and not a first step's.
    Backoff {
        until: Time,
        failure: Failure,
        next: Next,
        is_retry: bool,
    },
    /// Holds a slot. `spawned` once its present job has a process.
    Working {
        spawned: bool,
    },
    /// `ticket` is its place in the landing queue, which it joins once its work is committed.
    Landing {
        ticket: Option<JobId>,
        by: Lander,
    },
    Failed {
        failure: Failure,
        fate: Fate,
    },
    Blocked(Block),
    /// `unstarted` if a stop of the whole piece caught it before its turn. A resume frees those.
    Stopped {
        unstarted: Option<Next>,
    },
    Done {
        commit: Option<String>,
        by_hand: bool,
    },
    /// `with_need` if it was left out on another task's account, and returns when that one does.
    Skipped {
        with_need: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub failure: Failure,
    /// Set if the work was on its way to land, and can go on from there.
    pub landing: Option<Lander>,
    /// What Approve would approve.
    pub protected: Vec<ChangedPath>,
}

/// On whose word work lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lander {
    Agent,
    /// Land: a person hands the work back, through the gate.
    Operator,
    /// Mark Completed: without the gate.
    Hand,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WrapUp {
    pub note: Note,
    pub at: Time,
    pub by_operator: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    AwaitsPerson,
    /// Its failure holds the provider. It goes on when the hold lifts.
    Caught,
    PassedOver,
}

/// How a task starts when its turn comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Next {
    pub cue: Cue,
    /// Goes on in its latest attempt, and in that attempt's conversation if there is one.
    pub same_attempt: bool,
    /// Starts from the piece's tip, after a snapshot of the worktree.
    pub fresh: bool,
    /// Brings the worktree up to the piece's tip first, keeping uncommitted changes.
    pub rebase: bool,
}

impl Next {
    pub(crate) fn attempt(cue: Cue) -> Self {
        Self { cue, same_attempt: false, fresh: false, rebase: false }
    }

    pub(crate) fn launch(cue: Cue) -> Self {
        Self { same_attempt: true, ..Self::attempt(cue) }
    }
}

impl Task {
    pub(crate) fn new(spec: TaskSpec, serial: u32, origin: Origin) -> Self {
        let progress = Progress {
            serial,
            phase: Self::first_phase(&spec),
            job: None,
            revision: 0,
            retries: 0,
            counters: BTreeMap::new(),
            inbox: Vec::new(),
            wrap_up: None,
            approved: Vec::new(),
            saved: None,
            acknowledged: false,
            diagnosis: None,
            diagnoses_usd: 0.0,
            mishap: None,
            chosen_agent: None,
            chosen_model: None,
            landed: None,
            has_worktree: false,
            has_work: false,
            origin,
            proposal: Vec::new(),
            children: BTreeMap::new(),
            under_review: None,
            approval: None,
            reviews: Vec::new(),
            evidence: Vec::new(),
        };
        Self { spec: Arc::new(spec), progress, attempts: Vec::new() }
    }

    pub(crate) fn first_phase(spec: &TaskSpec) -> Phase {
        if spec.done {
            Phase::Done { commit: None, by_hand: false }
        } else {
            Phase::Pending(Next::attempt(Cue::Begin))
        }
    }

    pub fn phase(&self) -> &Phase {
        &self.progress.phase
    }

    pub fn is_done(&self) -> bool {
        matches!(self.phase(), Phase::Done { .. })
    }

    pub fn is_settled(&self) -> bool {
        matches!(
            self.phase(),
            Phase::Done { .. }
                | Phase::Skipped { .. }
                | Phase::Failed { fate: Fate::PassedOver, .. }
        )
    }

    pub fn is_judge(&self) -> bool {
        self.progress.origin.role == Role::Judge
    }

    pub fn is_in_review(&self) -> bool {
        self.progress.under_review.is_some()
    }

    /// Its launches are a reviewer's or the verdict's, and cannot edit.
    pub fn only_reads(&self) -> bool {
        self.is_judge() || self.is_in_review()
    }

    /// Its next or present launch is a shell command.
    pub fn runs_command(&self) -> bool {
        self.spec.command.is_some() && !self.is_in_review()
    }

    pub fn sprint_phase(&self) -> SprintPhase {
        if let Role::Doer(phase) = self.progress.origin.role { phase } else { SprintPhase::Build }
    }

    pub fn closing_words(&self) -> &str {
        self.attempts.last().and_then(|attempt| attempt.summary.as_deref()).unwrap_or_default()
    }

    /// The review whose conversation is the task's present one.
    pub fn review(&self) -> Option<&Review> {
        self.progress.reviews.last().filter(|_| self.is_in_review() && self.stays_in_attempt())
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self.phase() {
            Phase::Backoff { failure, .. }
            | Phase::Failed { failure, .. }
            | Phase::Blocked(Block { failure, .. }) => Some(failure),
            _ => None,
        }
    }

    /// By its number, from 1, or else the latest.
    pub fn attempt(&self, number: Option<u32>) -> Result<&Attempt, Refusal> {
        let (id, count) = (&self.spec.id, self.attempts.len());
        let number = number.map_or(count, |number| number as usize);
        number.checked_sub(1).and_then(|at| self.attempts.get(at)).ok_or_else(|| match count {
            0 => Refusal::new(
                Code::UnknownAttempt,
                format!("Task `{id}` has not run, so it has no attempt."),
            )
            .hint("Look again once it has started."),
            _ => {
                Refusal::new(Code::UnknownAttempt, format!("Task `{id}` has no attempt {number}."))
                    .hint(format!("Choose one from 1 to {count}."))
            }
        })
    }

    /// With an estimate for a live launch.
    pub fn cost_usd(&self) -> f64 {
        let live = self.progress.job.as_ref().map_or(0.0, |job| job.signs.spent_usd);
        let reviews = self.progress.reviews.iter().map(Review::cost_usd);
        let conversations = self.attempts.iter().map(Attempt::cost_usd).chain(reviews);
        conversations.fold(live + self.progress.diagnoses_usd, |sum, usd| sum + usd)
    }

    pub fn tokens(&self) -> u64 {
        let live = self.progress.job.as_ref().map_or(0, |job| job.signs.spent_tokens);
        live + self.attempts.iter().map(|attempt| attempt.tokens).sum::<u64>()
    }

    /// The conversation that Continue would resume.
    pub fn conversation(&self) -> Option<&str> {
        match self.is_in_review() {
            true => self.review()?.conversation.as_deref(),
            false => self.attempts.last().filter(|_| !self.runs_command())?.conversation.as_deref(),
        }
    }

    /// Who works on it next. `None` for a command.
    pub fn agent(&self, flow: &Flow) -> Option<Agent> {
        let resumed = match self.is_in_review() {
            _ if self.runs_command() => return None,
            true => self.review().map(|review| review.agent),
            false => {
                self.attempts.last().filter(|_| self.stays_in_attempt()).and_then(|it| it.agent)
            }
        };
        Some(resumed.unwrap_or_else(|| self.cast(flow).0))
    }

    /// Who does its work, whoever may be reviewing that. `None` for a command.
    pub fn doer(&self, flow: &Flow) -> Option<Agent> {
        if self.is_in_review() { self.attempts.last()?.agent } else { self.agent(flow) }
    }

    /// That of its next conversation.
    pub fn model(&self, flow: &Flow) -> Option<String> {
        self.cast(flow).1.filter(|_| !self.runs_command()).map(str::to_owned)
    }

    /// That of its present conversation.
    pub fn present_model(&self) -> Option<&str> {
        match self.review() {
            Some(review) => review.model.as_deref(),
            None => self.attempts.last()?.model.as_deref(),
        }
    }

    fn cast<'a>(&'a self, flow: &'a Flow) -> (Agent, Option<&'a str>) {
        let (phase, progress) = (self.sprint_phase(), &self.progress);
        if self.only_reads() {
            let roles = &flow.roles;
            return flow.cast(&if self.is_judge() { roles.judge() } else { roles.reviewer(phase) });
        }
        flow.cast(&[
            Casting { agent: progress.chosen_agent, model: progress.chosen_model.as_deref() },
            Casting { agent: self.spec.agent, model: self.spec.model.as_deref() },
            flow.roles.doer(phase),
        ])
    }

    pub fn gate<'a>(&'a self, flow: &'a Flow) -> Option<&'a str> {
        self.spec.gate.as_deref().or(flow.gate.as_deref()).filter(|gate| !gate.trim().is_empty())
    }

    fn stays_in_attempt(&self) -> bool {
        match self.phase() {
            Phase::Pending(next) | Phase::Backoff { next, .. } => next.same_attempt,
            _ => true,
        }
    }

    /// A new attempt, told of the earlier ones if an agent ran in any.
    pub(crate) fn next_attempt(&self) -> Next {
        let after =
            self.failure().or(self.attempts.last().and_then(|attempt| attempt.failure.as_ref()));
        let has_run = self.attempts.iter().any(|attempt| attempt.launches() > 0);
        Next::attempt(if has_run { Cue::Retry { after: after.cloned() } } else { Cue::Begin })
    }

    /// A warm resume where the conversation can be replayed, else a cold start in the same worktree.
    pub(crate) fn next_launch(&self, after: Option<Failure>, message: Option<String>) -> Next {
        let same_attempt = self.conversation().is_some();
        if !same_attempt && message.is_none() {
            return self.next_attempt();
        }
        Next { same_attempt, ..Next::attempt(Cue::Continue { after, message }) }
    }

    pub(crate) fn with_attempt(&mut self, change: impl FnOnce(&mut Attempt)) {
        if let Some(attempt) = self.attempts.last_mut() {
            change(attempt);
        }
    }

    pub(crate) fn with_review(&mut self, change: impl FnOnce(&mut Review)) {
        if let Some(review) = self.progress.reviews.last_mut() {
            change(review);
        }
    }

    /// Its last failure no longer counts toward the breaker.
    pub(crate) fn withdraw_failure(&mut self) {
        let stands =
            |it: &Evidence| it.acknowledged || it.signature.pattern != Pattern::RetryCluster;
        self.progress.evidence.retain(stands);
    }

    pub(crate) fn note(&mut self, level: Level, text: impl Into<String>) {
        self.with_attempt(|attempt| attempt.steps.push(Step::Note { level, text: text.into() }));
    }

    pub(crate) fn with_job(&mut self, change: impl FnOnce(&mut Job)) {
        if let Some(job) = &mut self.progress.job {
            change(job);
        }
    }

    pub(crate) fn is_stopped(&self) -> bool {
        matches!(self.phase(), Phase::Stopped { .. })
    }

    /// Its agent's or command's launch, if one is under way.
    pub fn live_launch(&self) -> Option<&Job> {
        self.progress.job.as_ref().filter(|job| matches!(job.work, Work::Launch(_)))
    }

    /// Ends whatever it was doing. What it offers changes, so older views go stale.
    pub(crate) fn rest(&mut self, phase: Phase, now: Time) {
        if matches!(
            phase,
            Phase::Stopped { .. } | Phase::Skipped { .. } | Phase::Done { .. } | Phase::Blocked(_)
        ) {
            self.progress.under_review = None;
        }
        self.progress.phase = phase;
        self.progress.job.take_if(|job| !job.work.is_aside());
        self.progress.acknowledged = false;
        self.progress.diagnosis = None;
        self.progress.revision += 1;
        self.with_attempt(|attempt| attempt.ended_at = attempt.ended_at.or(Some(now)));
    }
}
