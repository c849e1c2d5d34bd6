//! A piece in memory, and the questions that can be asked of it.

mod mutation;
mod record;

pub use self::record::{Definition, Pause, PieceRecord, PieceSettings, Start, StoredPiece};
use crate::flow::Flow;
use crate::index::Index;
use crate::task::Task;
use crate::{PieceChanges, PieceState, Planning, Refusal, TaskKey, VERDICT_TASK};

#[derive(Clone, Debug)]
pub struct Piece {
    pub(crate) record: PieceRecord,
    definition: Definition,
    settings: PieceSettings,
    planning: Planning,
    tasks: Vec<Task>,
    verdict_task: Option<Task>,
    flow: Flow,
    pub(crate) index: Index,
    /// What the present input has changed so far.
    pub(crate) journal: PieceChanges,
}

impl Piece {
    /// The tasks must have passed [`crate::spec::PieceSpec::checked`].
    pub fn new(
        StoredPiece { record, definition, settings, planning, mut tasks }: StoredPiece,
    ) -> Self {
        let verdict_task = tasks.extract_if(.., |task| task.is_verdict()).last();
        let flow = settings.frozen.flow();
        let index = Index::new(&tasks, verdict_task.as_ref(), &flow);
        let journal = PieceChanges::default();
        Self { record, definition, settings, planning, tasks, verdict_task, flow, index, journal }
    }

    pub fn record(&self) -> &PieceRecord {
        &self.record
    }

    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn settings(&self) -> &PieceSettings {
        &self.settings
    }

    pub fn planning(&self) -> &Planning {
        &self.planning
    }

    /// The settings that the piece's work runs under.
    pub fn flow(&self) -> &Flow {
        &self.flow
    }

    /// The tasks that people see and count, in their order.
    pub fn tasks(&self) -> &[Task] {
        &self.tasks
    }

    /// The keys of [`Self::tasks`].
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = TaskKey> + use<> {
        (0..self.tasks.len()).map(TaskKey::Listed)
    }

    /// `None` until a verdict has been asked for.
    pub fn verdict_task(&self) -> Option<&Task> {
        self.verdict_task.as_ref()
    }

    /// The listed tasks, and then the verdict's.
    pub fn all_tasks(&self) -> impl Iterator<Item = &Task> + Clone {
        self.tasks.iter().chain(&self.verdict_task)
    }

    /// The key must be one that this piece has given out since its tasks last changed.
    pub fn task(&self, at: TaskKey) -> &Task {
        match at {
            TaskKey::Listed(position) => &self.tasks[position],
            TaskKey::Verdict => self.verdict_task.as_ref().expect("the key names a task"),
        }
    }

    /// People may type `verdict` for the verdict's task, unless a task has that id.
    pub fn find(&self, id: &str) -> Result<TaskKey, Refusal> {
        let verdict = || self.index.key_of(VERDICT_TASK).filter(|_| id == "verdict");
        self.index.key_of(id).or_else(verdict).ok_or_else(|| self.unknown_task(id))
    }

    /// Whether anything checks the piece's work. Tasks that are yet to be planned get the flow's gate.
    pub fn has_gate(&self, flow: &Flow) -> bool {
        (self.record.lifecycle.planned && flow.gate.is_some())
            || self.tasks.iter().any(|task| task.gate(flow).is_some())
    }

    pub(crate) fn unknown_task(&self, id: &str) -> Refusal {
        let known = self.tasks().iter().map(|task| task.spec.id.as_str());
        Refusal::unknown_task(&self.record.name, id, known)
    }

    pub fn needs(&self, at: TaskKey) -> impl Iterator<Item = &Task> {
        self.index.needs(at).iter().map(|need| self.task(*need))
    }

    pub fn done_count(&self) -> usize {
        self.index.done
    }

    /// The number of tasks that wait for a person, plus one for a checkpoint.
    pub fn needs_you_count(&self) -> usize {
        self.tasks_needing_you() + usize::from(self.checkpoint().is_some())
    }

    /// Tasks that failed because of a red tip count as one.
    pub(crate) fn tasks_needing_you(&self) -> usize {
        self.index.needs_you - self.failed_on_red().len().saturating_sub(1)
    }

    /// Whether the piece is not running, and has no job, run of the gate or verdict under way.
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
        self.index.settled == self.tasks().len()
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.record.pause.is_some()
    }

    pub(crate) fn is_disk_full(&self) -> bool {
        matches!(self.record.pause, Some(Pause::DiskFull(_)))
    }

    /// The piece's estimated cost, including running agents.
    pub fn cost_usd(&self) -> f64 {
        self.index.cost_microdollars as f64 / 1e6
    }

    pub fn has_succeeded(&self) -> bool {
        self.is_finished()
            && self.index.done == self.tasks().len()
            && !self.was_cut_short()
            && self.is_green()
    }

    /// Whether the piece is at work, so that only settings marked `live` may change.
    pub fn is_locked(&self) -> bool {
        self.record.state == PieceState::Running
            || self.record.goes_on
            || self.is_gating()
            || !self.index.active.is_disjoint(&self.index.busy)
    }

    /// Whether a plan was dropped, which leaves the piece incomplete even if all its tasks are
    /// done.
    fn was_cut_short(&self) -> bool {
        let mut plans = self.planning.plans.iter();
        self.record.lifecycle.cut_short && plans.any(|plan| plan.state == crate::PlanState::Dropped)
    }
}
