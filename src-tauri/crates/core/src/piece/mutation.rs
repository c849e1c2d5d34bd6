//! The methods that change a piece. Each keeps the index and the journal up to date.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Piece, PieceRecord, PieceSettings};
use crate::flow::Resolved;
use crate::index::Index;
use crate::{
    Attempt, Job, JobId, LiveStats, Planning, Task, TaskChange, TaskKey, TaskStatus, Work,
};

const NEW_TASK: TaskChange = TaskChange { spec: true, first_attempt: 0 };

impl Piece {
    pub(crate) fn edit(&mut self) -> &mut PieceRecord {
        self.journal.record = true;
        &mut self.record
    }

    pub(crate) fn edit_planning(&mut self) -> &mut Planning {
        self.journal.planning = true;
        &mut self.planning
    }

    /// The frozen settings are changed through [`Self::freeze`].
    pub(crate) fn edit_settings(&mut self) -> &mut PieceSettings {
        self.journal.settings = true;
        &mut self.settings
    }

    pub(crate) fn freeze(&mut self, settings: Resolved) {
        let settings = settings.without_secrets();
        if settings == self.settings.frozen {
            return;
        }
        let earlier = std::mem::replace(&mut self.flow, settings.flow());
        let now = &self.flow;
        if (earlier.agent, &earlier.model, &earlier.roles) != (now.agent, &now.model, &now.roles) {
            self.reindex();
        }
        self.edit_settings().frozen = settings;
    }

    /// `change` may alter the task's last attempt and add another, but no earlier one.
    pub(crate) fn update<T>(&mut self, at: TaskKey, change: impl FnOnce(&mut Task) -> T) -> T {
        let task = match at {
            TaskKey::Listed(position) => &mut self.tasks[position],
            TaskKey::Verdict => self.verdict_task.as_mut().expect("the key names a task"),
        };
        let (was_done, first_attempt) = (task.is_done(), task.attempts.len().saturating_sub(1));
        self.index.register(at, task, &self.flow, false);
        let result = change(task);
        self.index.register(at, task, &self.flow, true);
        let is_done = task.is_done();
        if is_done != was_done {
            self.index.update_dependents(at, is_done, &self.tasks, &self.flow);
        }
        self.journal.tasks.entry(at).or_insert(TaskChange { spec: false, first_attempt });
        result
    }

    /// Changes the task's last attempt, if it has one.
    pub(crate) fn update_attempt(&mut self, at: TaskKey, change: impl FnOnce(&mut Attempt)) {
        self.update(at, |task| task.with_attempt(change));
    }

    /// Changes every attempt of the task, which makes the store write them all again.
    pub(crate) fn update_all_attempts(&mut self, at: TaskKey, change: impl FnMut(&mut Attempt)) {
        self.update(at, |task| task.attempts.iter_mut().for_each(change));
        self.journal.tasks.entry(at).and_modify(|changed| changed.first_attempt = 0);
    }

    /// Changes the task's job, if it has one.
    pub(crate) fn update_job(&mut self, at: TaskKey, change: impl FnOnce(&mut Job)) {
        self.update(at, |task| task.with_job(change));
    }

    pub(crate) fn clear_job(&mut self, at: TaskKey) {
        self.update(at, |task| task.progress.job = None);
    }

    /// Replaces the listed tasks. One whose spec is the same `Arc` as before must be unchanged.
    pub(crate) fn set_tasks(&mut self, tasks: Vec<Task>) {
        let old = std::mem::replace(&mut self.tasks, tasks);
        let mut old: HashMap<_, _> =
            old.iter().enumerate().map(|(at, task)| (&task.spec.id, (at, task))).collect();
        let pending = std::mem::take(&mut self.journal.tasks);
        let mut changes = BTreeMap::from_iter(
            pending.get_key_value(&TaskKey::Verdict).map(|(key, change)| (*key, *change)),
        );
        for (position, task) in self.tasks.iter().enumerate() {
            let change = match old.remove(&task.spec.id) {
                None => Some(NEW_TASK),
                Some((earlier, old)) => {
                    let pending = pending.get(&TaskKey::Listed(earlier)).copied();
                    let first_attempt =
                        pending.map_or(old.attempts.len().saturating_sub(1), |it| it.first_attempt);
                    let is_same = earlier == position && Arc::ptr_eq(&old.spec, &task.spec);
                    if is_same { pending } else { Some(TaskChange { spec: true, first_attempt }) }
                }
            };
            changes.extend(change.map(|change| (TaskKey::Listed(position), change)));
        }
        self.journal.tasks = changes;
        self.journal.removed_tasks.extend(old.into_keys().cloned());
        self.reindex();
    }

    pub(crate) fn set_verdict_task(&mut self, task: Task) {
        self.verdict_task = Some(task);
        self.journal.tasks.insert(TaskKey::Verdict, NEW_TASK);
        self.reindex();
    }

    fn reindex(&mut self) {
        self.index = Index::new(&self.tasks, self.verdict_task.as_ref(), &self.flow);
    }

    pub(crate) fn new_job(&mut self, work: Work) -> Job {
        Job {
            id: self.new_id(),
            work,
            pid: None,
            stop: None,
            force: false,
            stats: LiveStats::default(),
        }
    }

    /// A new id for a job, a note or a place in the landing queue.
    pub(crate) fn new_id(&mut self) -> JobId {
        self.edit().last_job.0 += 1;
        self.record.last_job
    }

    pub(crate) fn assign_job(&mut self, at: TaskKey, work: Work) {
        let job = self.new_job(work);
        self.update(at, |task| {
            task.progress.job = Some(job);
            // Whatever process ran for its last job is gone.
            if let TaskStatus::Working { spawned } = &mut task.progress.status {
                *spawned = false;
            }
        });
    }
}
