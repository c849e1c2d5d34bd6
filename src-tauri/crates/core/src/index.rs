//! Sets and totals derived from a piece's tasks. They are updated with each change, so that an
//! event costs only what it touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::flow::AgentChoice;
use crate::flow::{Agent, Flow};
use crate::job::JobId;
use crate::task::{Fate, Task, TaskStatus};
use crate::{Signature, TaskKey, Time};

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    keys: HashMap<String, TaskKey>,
    /// The edges of each listed task, by its position.
    edges: Vec<Edges>,
    /// Pending tasks whose needs are done.
    pub ready: BTreeMap<Lane, BTreeSet<TaskKey>>,
    /// Tasks that are working or landing.
    pub active: BTreeSet<TaskKey>,
    /// Tasks that have a job.
    pub busy: BTreeSet<TaskKey>,
    pub queue: BTreeSet<(JobId, TaskKey)>,
    pub timers: BTreeSet<(Time, TaskKey)>,
    pub failed: BTreeSet<TaskKey>,
    pub awaiting_green: BTreeSet<TaskKey>,
    pub failed_on_red: BTreeSet<TaskKey>,
    pub resolving: BTreeSet<TaskKey>,
    pub on_hold: BTreeSet<TaskKey>,
    pub working: usize,
    pub working_for: BTreeMap<Option<Agent>, usize>,
    /// Tasks that a stop of the piece reached before they started.
    pub unstarted: BTreeSet<TaskKey>,
    /// This is an integer, so that adding and subtracting leaves no rounding error.
    pub cost_microdollars: i64,
    pub done: usize,
    pub settled: usize,
    pub needs_you: usize,
    /// How many pending tasks have never started.
    pub untouched: usize,
    /// Tasks that are under review and have not failed.
    pub in_review: BTreeSet<TaskKey>,
    /// The tasks that have unacknowledged evidence, by its signature.
    pub tasks_with_evidence: BTreeMap<Signature, BTreeSet<TaskKey>>,
}

#[derive(Clone, Debug, Default)]
struct Edges {
    needs: Vec<TaskKey>,
    dependents: Vec<TaskKey>,
    /// How many of the needs are not done.
    unmet: usize,
}

/// Ready tasks that wait for the same provider.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Lane {
    /// `None` is for commands.
    pub choice: Option<AgentChoice>,
    /// The tasks go on in their attempts. Unlike new ones, they differ in who else may take them.
    resumes: bool,
}

impl Index {
    pub fn new(tasks: &[Task], verdict_task: Option<&Task>, flow: &Flow) -> Self {
        let ids = tasks.iter().enumerate().map(|(position, task)| (&task.spec.id, position));
        let ids: HashMap<_, _> = ids.collect();
        let mut index = Self { edges: vec![Edges::default(); tasks.len()], ..Self::default() };
        for (position, task) in tasks.iter().enumerate() {
            let needs: BTreeSet<_> = task.spec.needs.iter().filter_map(|id| ids.get(id)).collect();
            for &need in needs {
                index.edges[need].dependents.push(TaskKey::Listed(position));
                index.edges[position].needs.push(TaskKey::Listed(need));
                index.edges[position].unmet += usize::from(!tasks[need].is_done());
            }
        }
        let listed = (0..).map(TaskKey::Listed).zip(tasks);
        for (at, task) in listed.chain(verdict_task.map(|task| (TaskKey::Verdict, task))) {
            index.keys.insert(task.spec.id.clone(), at);
            index.register(at, task, flow, true);
        }
        index
    }

    fn edges(&self, at: TaskKey) -> Option<&Edges> {
        let TaskKey::Listed(position) = at else { return None };
        self.edges.get(position)
    }

    pub fn needs(&self, at: TaskKey) -> &[TaskKey] {
        self.edges(at).map_or(&[], |edges| &edges.needs)
    }

    pub fn dependents(&self, at: TaskKey) -> &[TaskKey] {
        self.edges(at).map_or(&[], |edges| &edges.dependents)
    }

    pub fn has_unmet_needs(&self, at: TaskKey) -> bool {
        self.edges(at).is_some_and(|edges| edges.unmet > 0)
    }

    pub fn key_of(&self, id: &str) -> Option<TaskKey> {
        self.keys.get(id).copied()
    }

    /// Adds the task to each set that it belongs in, or removes it if `present` is false.
    pub fn register(&mut self, at: TaskKey, task: &Task, flow: &Flow, present: bool) {
        let count = |total: &mut usize| *total = if present { *total + 1 } else { *total - 1 };
        if task.progress.job.is_some() {
            set_member(&mut self.busy, at, present);
        }
        let cost = (task.cost_usd() * 1e6).round() as i64;
        self.cost_microdollars += if present { cost } else { -cost };
        for evidence in task.progress.evidence.iter().filter(|it| !it.acknowledged) {
            set_member(
                self.tasks_with_evidence.entry(evidence.signature.clone()).or_default(),
                at,
                present,
            );
        }
        if task.is_in_review() && !matches!(task.status(), TaskStatus::Failed { .. }) {
            set_member(&mut self.in_review, at, present);
        }
        if task.progress.resolving.is_some() {
            set_member(&mut self.resolving, at, present);
        }
        match task.status() {
            TaskStatus::AwaitingGreen { .. } => set_member(&mut self.awaiting_green, at, present),
            TaskStatus::Pending(_) if task.progress.job.is_some() => {}
            // Work that is done can be reviewed, even while a task that it needs is run again.
            TaskStatus::Pending(_) if self.has_unmet_needs(at) && !task.is_in_review() => {}
            TaskStatus::Pending(_) => {
                let lane = Lane { choice: task.choice(flow), resumes: task.stays_in_attempt() };
                set_member(self.ready.entry(lane).or_default(), at, present)
            }
            TaskStatus::Backoff { until, .. } => {
                set_member(&mut self.timers, (*until, at), present)
            }
            TaskStatus::Working { .. } => {
                set_member(&mut self.active, at, present);
                count(&mut self.working);
                count(self.working_for.entry(task.agent(flow)).or_default());
            }
            TaskStatus::Landing { place, .. } => {
                set_member(&mut self.active, at, present);
                if let Some(place) = place {
                    set_member(&mut self.queue, (place.ticket, at), present);
                }
            }
            _ => {}
        }
        if let TaskKey::Listed(_) = at {
            self.count(at, task, present);
        }
    }

    /// Adds a listed task to the totals that people see, or removes it.
    fn count(&mut self, at: TaskKey, task: &Task, present: bool) {
        let count = |total: &mut usize| *total = if present { *total + 1 } else { *total - 1 };
        match task.status() {
            TaskStatus::Pending(_) if task.attempts.is_empty() => count(&mut self.untouched),
            TaskStatus::Failed { fate, on_red_tip, .. } => {
                set_member(&mut self.failed, at, present);
                count(if *fate == Fate::PassedOver {
                    &mut self.settled
                } else {
                    &mut self.needs_you
                });
                if *on_red_tip {
                    set_member(&mut self.failed_on_red, at, present);
                }
                if *fate == Fate::OnHold {
                    set_member(&mut self.on_hold, at, present);
                }
            }
            TaskStatus::Blocked(block) if block.acknowledged => {}
            TaskStatus::Stopped { unstarted: Some(_) } => {
                set_member(&mut self.unstarted, at, present)
            }
            TaskStatus::Blocked(_) | TaskStatus::Stopped { .. } => count(&mut self.needs_you),
            TaskStatus::Done { .. } => {
                count(&mut self.done);
                count(&mut self.settled);
            }
            TaskStatus::Skipped { .. } => count(&mut self.settled),
            _ => {}
        }
    }

    /// Updates the dependents of a task that has just become done, or ceased to be.
    pub fn update_dependents(&mut self, at: TaskKey, is_done: bool, tasks: &[Task], flow: &Flow) {
        for dependent in self.dependents(at).to_vec() {
            let TaskKey::Listed(position) = dependent else { continue };
            self.register(dependent, &tasks[position], flow, false);
            let unmet = &mut self.edges[position].unmet;
            *unmet = if is_done { *unmet - 1 } else { *unmet + 1 };
            self.register(dependent, &tasks[position], flow, true);
        }
    }

    /// The ready tasks that stand for all the others: what holds for them holds for their lanes.
    pub fn heads(&self) -> impl Iterator<Item = TaskKey> {
        self.heads_among(|_| true)
    }

    pub fn heads_among(
        &self,
        fits: impl Fn(&TaskKey) -> bool + Copy,
    ) -> impl Iterator<Item = TaskKey> {
        self.ready.iter().flat_map(move |(lane, tasks)| {
            tasks.iter().copied().filter(fits).take(if lane.resumes { usize::MAX } else { 1 })
        })
    }

    pub fn is_ready(&self, at: TaskKey) -> bool {
        self.ready.values().any(|lane| lane.contains(&at))
    }
}

fn set_member<T: Ord>(set: &mut BTreeSet<T>, item: T, present: bool) {
    if present {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}
