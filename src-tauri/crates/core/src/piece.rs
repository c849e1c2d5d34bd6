//! A piece: its record, its tasks, and the journal of what one input changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::flow::{Agent, Flow, Layer, Resolved};
use crate::index::Index;
use crate::input::Event;
use crate::job::{Job, JobId, LiveSigns, Work};
use crate::spec::SpecFile;
use crate::task::{Phase, Task};
use crate::transcript::Level;
use crate::{
    Account, BaseCheck, Conclusion, Course, Gating, MissingWork, PieceId, PieceState, ProjectId,
    Refusal, Time,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PieceRecord {
    pub id: PieceId,
    pub project: ProjectId,
    pub name: String,
    /// Random, so that its folders and refs never meet those of another data folder's piece.
    pub token: String,
    pub branch: String,
    pub goal: Option<String>,
    #[serde(default)]
    pub spec_file: Option<SpecFile>,
    /// As its author wrote it.
    pub base: Option<String>,
    pub overrides: Layer,
    /// The overrides as its file last gave them, before any `config`.
    pub filed_overrides: Layer,
    /// The settings as they were when it was started or resumed.
    pub frozen: Resolved,
    pub start: Option<Start>,
    pub pause: Option<Pause>,
    /// A person stopped all of it, and has set nothing going since.
    #[serde(default)]
    pub stopped: bool,
    #[serde(default)]
    pub course: Course,
    /// How often it has been reset.
    pub resets: u32,
    /// The keys of the patrol's findings that are in the events already.
    pub reported: BTreeSet<String>,
    /// Follows from the rest. It is kept so that a change can be announced.
    pub state: PieceState,
    /// Work goes on though it is not `running`: beside a checkpoint that lets it, or for the verdict.
    #[serde(default)]
    pub goes_on: bool,
    pub rested_at: Option<Time>,
    pub accounts: BTreeMap<Agent, Account>,
    pub base_check: Option<BaseCheck>,
    pub gating: Gating,
    /// The commit that landed last.
    pub landed_tip: Option<String>,
    pub missing: Option<MissingWork>,
    /// Some task of it has run with the sandbox off.
    pub ran_unsandboxed: bool,
    pub last_job: JobId,
}

/// Why nothing new starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    Operator,
    Drain,
    Budget,
    /// Nothing lands either, and what fails meanwhile is not the task's fault.
    DiskFull(String),
    Restored,
    /// The branch lacks the landed work of these tasks. Nothing else lands either.
    WorkMissing(Vec<String>),
}

impl Pause {
    pub fn reason(&self) -> String {
        match self {
            Self::Operator => "Paused by you. Nothing new starts.".into(),
            Self::Drain => "Drained by you. Nothing new starts, and nothing is retried.".into(),
            Self::Budget => "Its budget is spent. Raise `piece_budget_usd`, then resume.".into(),
            Self::DiskFull(cause) => format!("The disk is full: {cause} Make room, then resume."),
            Self::WorkMissing(tasks) => {
                let last = tasks.last().map_or("", String::as_str);
                let which = match tasks.len() {
                    1 => format!("task `{last}`"),
                    count => format!("{count} tasks, the last of them `{last}`"),
                };
                format!(
                    "Its branch was moved, and no longer has the work of {which}. Land \
                     that work again, or skip `{last}` to do without its work."
                )
            }
            Self::Restored => {
                "Its record was restored from a backup. Look it over, then resume.".into()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub at: Time,
    pub base_name: String,
    pub base_commit: String,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub(crate) record: PieceRecord,
    tasks: Vec<Task>,
    flow: Flow,
    pub(crate) index: Index,
    pub(crate) journal: Journal,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    pub touched: bool,
    pub tasks: BTreeSet<usize>,
    pub reshaped: bool,
    pub takes_environment: bool,
    pub events: Vec<Event>,
}

impl Piece {
    /// The tasks are in file order, and have passed [`crate::spec::PieceSpec::checked`].
    pub fn new(mut record: PieceRecord, tasks: Vec<Task>) -> Self {
        // One that was stored as done without saying how was found merged.
        if let Some(start) = record.start.as_ref().filter(|_| record.state == PieceState::Done) {
            record
                .course
                .conclusion
                .get_or_insert(Conclusion::Merged { into: start.base_name.clone() });
        }
        let flow = record.frozen.flow();
        Self { index: Index::new(&tasks, &flow), record, tasks, flow, journal: Journal::default() }
    }

    pub fn record(&self) -> &PieceRecord {
        &self.record
    }

    /// All of them, the unlisted one that gives the verdict included.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// Those that people see and count.
    pub fn listed(&self) -> &[Task] {
        &self.tasks[..self.judge().unwrap_or(self.tasks.len())]
    }

    /// The settings that its work runs under.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    pub fn find(&self, id: &str) -> Result<usize, Refusal> {
        let judge = || self.judge().filter(|_| id == "verdict");
        self.index.position(id).or_else(judge).ok_or_else(|| self.unknown_task(id))
    }

    pub(crate) fn unknown_task(&self, id: &str) -> Refusal {
        let known = self.listed().iter().map(|task| task.spec.id.as_str());
        Refusal::unknown_task(&self.record.name, id, known)
    }

    pub fn needs(&self, at: usize) -> impl Iterator<Item = &Task> {
        self.index.needs[at].iter().map(|need| &self.tasks[*need])
    }

    pub fn done_count(&self) -> usize {
        self.index.done
    }

    /// Tasks that wait for a person, and a checkpoint.
    pub fn needs_you_count(&self) -> usize {
        self.tasks_needing_you() + usize::from(self.checkpoint().is_some())
    }

    /// Those that failed on a red tip count as one.
    pub(crate) fn tasks_needing_you(&self) -> usize {
        self.index.needs_you - self.failed_on_red().len().saturating_sub(1)
    }

    /// Not running, and nothing of it is alive or being judged.
    pub fn is_at_rest(&self) -> bool {
        self.record.state != PieceState::Running
            && !self.record.goes_on
            && self.index.busy.is_empty()
            && self.record.gating.is_idle()
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.record.state.is_finished()
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.index.settled == self.listed().len()
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.record.pause.is_some()
    }

    pub(crate) fn is_disk_full(&self) -> bool {
        matches!(self.record.pause, Some(Pause::DiskFull(_)))
    }

    /// An estimate, which counts running agents too.
    pub fn cost_usd(&self) -> f64 {
        self.index.cost_microdollars as f64 / 1e6
    }

    pub fn has_succeeded(&self) -> bool {
        self.is_finished()
            && self.index.done == self.listed().len()
            && !self.was_cut_short()
            && self.is_green()
    }

    /// Only live settings may change.
    pub fn is_locked(&self) -> bool {
        self.record.state == PieceState::Running
            || self.record.goes_on
            || self.is_gating()
            || !self.index.active.is_disjoint(&self.index.busy)
    }

    /// A plan was dropped, so the piece is incomplete even if all its tasks are done.
    fn was_cut_short(&self) -> bool {
        let course = &self.record.course;
        course.cut_short && course.plans.iter().any(|plan| plan.state == crate::PlanState::Dropped)
    }

    /// The one way to change a task, so that the index and the journal never miss it.
    pub(crate) fn update<T>(&mut self, at: usize, change: impl FnOnce(&mut Task) -> T) -> T {
        let was_done = self.tasks[at].is_done();
        self.index.file(at, &self.tasks[at], &self.flow, false);
        let result = change(&mut self.tasks[at]);
        self.index.file(at, &self.tasks[at], &self.flow, true);
        if self.tasks[at].is_done() != was_done {
            self.index.tell_dependents(at, &self.tasks, &self.flow);
        }
        self.journal.tasks.insert(at);
        self.journal.touched = true;
        result
    }

    pub(crate) fn edit(&mut self) -> &mut PieceRecord {
        self.journal.touched = true;
        &mut self.record
    }

    pub(crate) fn reshape(&mut self, tasks: Vec<Task>) {
        self.index = Index::new(&tasks, &self.flow);
        self.journal.tasks = (0..tasks.len()).collect();
        self.journal.reshaped = true;
        self.journal.touched = true;
        self.tasks = tasks;
    }

    pub(crate) fn freeze(&mut self, settings: Resolved) {
        if settings == self.edit().frozen {
            return;
        }
        let earlier = std::mem::replace(&mut self.flow, settings.flow());
        if earlier.agent != self.flow.agent || earlier.roles != self.flow.roles {
            self.index = Index::new(&self.tasks, &self.flow);
        }
        self.edit().frozen = settings;
    }

    pub(crate) fn new_job(&mut self, work: Work) -> Job {
        Job {
            id: self.new_id(),
            work,
            pid: None,
            stop: None,
            force: false,
            signs: LiveSigns::default(),
        }
    }

    /// For a job, a note or a place in the landing queue.
    pub(crate) fn new_id(&mut self) -> JobId {
        self.edit().last_job.0 += 1;
        self.record.last_job
    }

    pub(crate) fn assign(&mut self, at: usize, work: Work) {
        let job = self.new_job(work);
        self.update(at, |task| {
            task.progress.job = Some(job);
            // Whatever process ran for its last job is gone.
            if let Phase::Working { spawned } = &mut task.progress.phase {
                *spawned = false;
            }
        });
    }

    pub(crate) fn tell(
        &mut self,
        at: Option<usize>,
        kind: &'static str,
        level: Level,
        text: impl Into<String>,
    ) {
        let task = at.map(|at| self.tasks[at].spec.id.clone());
        self.journal.events.push(Event { task, kind, level, text: text.into() });
        self.journal.touched = true;
    }
}
