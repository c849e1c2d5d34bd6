//! What follows from a piece's tasks, kept up to date so that an event costs only what it touches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::flow::{Agent, Flow};
use crate::job::JobId;
use crate::task::{Fate, Phase, Task};
use crate::{Signature, Time};

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    positions: HashMap<String, usize>,
    pub needs: Vec<Vec<usize>>,
    pub dependents: Vec<Vec<usize>>,
    /// For each task, how many of its needs are not done.
    pub unmet: Vec<usize>,
    /// Pending tasks whose needs are done, by who runs them. `None` is the shell.
    pub ready: BTreeMap<Option<Agent>, BTreeSet<usize>>,
    /// Working or landing.
    pub active: BTreeSet<usize>,
    /// With a job under way.
    pub busy: BTreeSet<usize>,
    pub queue: BTreeSet<(JobId, usize)>,
    pub timers: BTreeSet<(Time, usize)>,
    pub failed: BTreeSet<usize>,
    pub awaiting_green: BTreeSet<usize>,
    pub failed_on_red: BTreeSet<usize>,
    pub resolving: BTreeSet<usize>,
    pub caught: BTreeSet<usize>,
    pub working: usize,
    pub working_for: BTreeMap<Option<Agent>, usize>,
    /// Stopped with their piece before their turn.
    pub unstarted: BTreeSet<usize>,
    /// Whole numbers, so that adding and taking away leaves no remainder.
    pub cost_microdollars: i64,
    pub done: usize,
    pub settled: usize,
    pub needs_you: usize,
    /// Pending, and never started.
    pub untouched: usize,
    /// With their reviewer, and not failed.
    pub in_review: BTreeSet<usize>,
    /// The tasks that hold each kind of evidence that is not acknowledged.
    pub witnesses: BTreeMap<Signature, BTreeSet<usize>>,
}

impl Index {
    pub fn new(tasks: &[Task], flow: &Flow) -> Self {
        let mut index = Self {
            positions: tasks
                .iter()
                .enumerate()
                .map(|(at, task)| (task.spec.id.clone(), at))
                .collect(),
            dependents: vec![Vec::new(); tasks.len()],
            ..Self::default()
        };
        for (at, task) in tasks.iter().enumerate() {
            let needs: BTreeSet<_> =
                task.spec.needs.iter().filter_map(|id| index.position(id)).collect();
            needs.iter().for_each(|need| index.dependents[*need].push(at));
            index.unmet.push(needs.iter().filter(|need| !tasks[**need].is_done()).count());
            index.needs.push(needs.into_iter().collect());
            index.file(at, task, flow, true);
        }
        index
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied()
    }

    /// Enters the task wherever it belongs, or with `present` false takes it out again.
    pub fn file(&mut self, at: usize, task: &Task, flow: &Flow, present: bool) {
        let count = |total: &mut usize| *total = if present { *total + 1 } else { *total - 1 };
        if task.progress.job.is_some() {
            mark(&mut self.busy, at, present);
        }
        let cost = (task.cost_usd() * 1e6).round() as i64;
        self.cost_microdollars += if present { cost } else { -cost };
        for evidence in task.progress.evidence.iter().filter(|it| !it.acknowledged) {
            mark(self.witnesses.entry(evidence.signature.clone()).or_default(), at, present);
        }
        if task.is_in_review() && !matches!(task.phase(), Phase::Failed { .. }) {
            mark(&mut self.in_review, at, present);
        }
        if matches!(task.phase(), Phase::Pending(_)) && task.attempts.is_empty() && !task.is_judge()
        {
            count(&mut self.untouched);
        }
        if task.progress.resolving.is_some() {
            mark(&mut self.resolving, at, present);
        }
        match task.phase() {
            Phase::AwaitingGreen { .. } => mark(&mut self.awaiting_green, at, present),
            Phase::Pending(_) if task.progress.job.is_some() => {}
            // Work that is done can be reviewed, even while a task that it needs is run again.
            Phase::Pending(_) if self.unmet[at] > 0 && !task.is_in_review() => {}
            Phase::Pending(_) => mark(self.ready.entry(task.agent(flow)).or_default(), at, present),
            Phase::Backoff { until, .. } => mark(&mut self.timers, (*until, at), present),
            Phase::Working { .. } => {
                mark(&mut self.active, at, present);
                count(&mut self.working);
                count(self.working_for.entry(task.agent(flow)).or_default());
            }
            Phase::Landing { ticket, .. } => {
                mark(&mut self.active, at, present);
                if let Some(ticket) = ticket {
                    mark(&mut self.queue, (*ticket, at), present);
                }
            }
            _ if task.is_judge() => {}
            Phase::Failed { fate, .. } => {
                mark(&mut self.failed, at, present);
                count(if *fate == Fate::PassedOver {
                    &mut self.settled
                } else {
                    &mut self.needs_you
                });
                if task.progress.failed_on_red {
                    mark(&mut self.failed_on_red, at, present);
                }
                if *fate == Fate::Caught {
                    mark(&mut self.caught, at, present);
                }
            }
            Phase::Blocked(_) if task.progress.acknowledged => {}
            Phase::Stopped { unstarted: Some(_) } => mark(&mut self.unstarted, at, present),
            Phase::Blocked(_) | Phase::Stopped { .. } => count(&mut self.needs_you),
            Phase::Done { .. } => {
                count(&mut self.done);
                count(&mut self.settled);
            }
            Phase::Skipped { .. } => count(&mut self.settled),
        }
    }

    /// The task has just become done, or ceased to be.
    pub fn tell_dependents(&mut self, at: usize, tasks: &[Task], flow: &Flow) {
        for dependent in self.dependents[at].clone() {
            self.file(dependent, &tasks[dependent], flow, false);
            let unmet = &mut self.unmet[dependent];
            *unmet = if tasks[at].is_done() { *unmet - 1 } else { *unmet + 1 };
            self.file(dependent, &tasks[dependent], flow, true);
        }
    }

    pub fn first_ready_for(&self, provider: Agent) -> Option<usize> {
        self.ready.get(&Some(provider))?.first().copied()
    }

    pub fn is_ready(&self, at: usize) -> bool {
        self.ready.values().any(|lane| lane.contains(&at))
    }
}

fn mark<T: Ord>(set: &mut BTreeSet<T>, item: T, present: bool) {
    if present {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}
