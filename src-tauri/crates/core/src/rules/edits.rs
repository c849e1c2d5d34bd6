//! Changing the tasks of a piece that exists: from its file, or one at a time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::Transition;
use crate::piece::Piece;
use crate::spec::{PieceSpec, TaskSpec, check_tasks};
use crate::task::{Fate, Task, TaskStatus};
use crate::{Addition, Code, Event, Origin, Refusal, TaskEdit, TaskKey};

impl Transition<'_> {
    pub(crate) fn amend(&mut self, spec: PieceSpec) -> Result<(), Refusal> {
        if let Some(difference) = self.piece.forbidden_difference(&spec) {
            let message = format!("The piece `{}` exists already, and {difference}.", spec.name);
            let hint = "Only new tasks and edits to pending ones can be applied. Undo that change, or give the \
                        piece another `name`. `reprise config` changes settings.";
            return Err(Refusal::new(Code::PieceDiffers, message).hint(hint));
        }
        let tasks = self.piece.with_generated(spec.tasks);
        self.piece.check_edited(&tasks)?;
        if spec.flow != self.piece.settings().filed_overrides {
            self.piece.edit_settings().filed_overrides = spec.flow;
        }
        let known = self.piece.tasks();
        if !tasks.iter().eq(known.iter().map(|task| &*task.spec)) {
            let new_tasks = tasks.len() - known.len();
            self.replace_tasks(tasks);
            self.log(Event::PieceAmended { new_tasks });
        }
        Ok(())
    }

    pub(crate) fn edit(&mut self, edit: TaskEdit) -> Result<(), Refusal> {
        if self.piece.concerns_plan(&edit) {
            return self.edit_plan(edit);
        }
        let mut tasks: Vec<_> = self.piece.tasks().iter().map(|it| (*it.spec).clone()).collect();
        let event = match edit {
            TaskEdit::Add { task } => {
                let id = task.id.clone();
                tasks.push(task);
                Event::TaskAdded { id, purpose: Addition::Written }
            }
            TaskEdit::Replace { task } => {
                let id = task.id.clone();
                tasks[self.piece.find_pending(&id)?] = task;
                Event::TaskEdited { id }
            }
            TaskEdit::Remove { id } => {
                tasks.remove(self.piece.find_removable(&id)?);
                Event::TaskRemoved { id }
            }
            TaskEdit::Plan { .. } => return Err(self.piece.no_open_plan()),
        };
        self.piece.check_edited(&tasks)?;
        self.replace_tasks(tasks);
        self.log(event);
        Ok(())
    }

    /// Replaces the piece's listed tasks. A task that exists already keeps its progress.
    fn replace_tasks(&mut self, specs: Vec<TaskSpec>) {
        let mut serial = self.piece.last_serial();
        let known = |id: &str| self.piece.index.key_of(id).map(|at| self.task(at));
        let is_changed = |position: &usize| {
            let spec = &specs[*position];
            known(&spec.id).is_none_or(|old| *old.spec != *spec)
        };
        let changed: Vec<_> = (0..specs.len()).filter(is_changed).map(TaskKey::Listed).collect();
        let adopted = |spec: TaskSpec| {
            let Some(mut task) = known(&spec.id).cloned() else {
                serial += 1;
                return Task::new(spec, serial, Origin::default());
            };
            if *task.spec != spec {
                let status = if spec.done {
                    Task::first_status(&spec)
                } else {
                    TaskStatus::Pending(task.next_attempt())
                };
                task.set_status(status, self.now.wall);
                task.spec = Arc::new(spec);
            }
            task
        };
        let tasks = specs.into_iter().map(adopted).collect();
        self.piece.set_tasks(tasks);
        if self.piece.record.start.is_some() {
            self.activate_piece();
            self.skip_if_need_is_left_out(&changed);
        } else {
            self.piece.edit().lifecycle.planned = self.piece.tasks().is_empty();
        }
    }

    /// Adds tasks that the rules have made, after the listed ones.
    pub(super) fn append_tasks(&mut self, new: Vec<(TaskSpec, Origin)>) {
        let mut tasks = self.piece.tasks().to_vec();
        let added: Vec<_> = (tasks.len()..).take(new.len()).map(TaskKey::Listed).collect();
        let new = new.into_iter().zip(self.piece.last_serial() + 1..);
        tasks.extend(new.map(|((spec, origin), serial)| Task::new(spec, serial, origin)));
        self.piece.set_tasks(tasks);
        self.skip_if_need_is_left_out(&added);
    }

    /// Skips each of these tasks that needs a skipped or passed-over task, and its dependents too.
    pub(super) fn skip_if_need_is_left_out(&mut self, changed: &[TaskKey]) {
        let is_left_out = |need: &Task| {
            matches!(
                need.status(),
                TaskStatus::Skipped { .. } | TaskStatus::Failed { fate: Fate::PassedOver, .. }
            )
        };
        for &at in changed {
            if self.piece.needs(at).any(is_left_out) {
                for at in [at].into_iter().chain(self.piece.dependents_to_skip(at)) {
                    if matches!(self.task(at).status(), TaskStatus::Pending(_)) {
                        self.skip(at, true);
                    }
                }
            }
        }
    }
}

impl Piece {
    pub fn is_editable(&self, at: TaskKey) -> bool {
        let task = self.task(at);
        self.record.start.is_none()
            || (matches!(task.status(), TaskStatus::Pending(_))
                && task.progress.job.is_none()
                && !task.only_reads())
    }

    /// Attempts are never thrown away, so a task that has one can only be skipped.
    pub fn is_removable(&self, at: TaskKey) -> bool {
        self.is_editable(at) && self.task(at).attempts.is_empty()
    }

    pub(super) fn last_serial(&self) -> u32 {
        self.all_tasks().map(|task| task.progress.serial).max().unwrap_or(0)
    }

    /// Merges the file's tasks with the generated ones, which a file need not list. A proposed task
    /// that the file repeats, as an export does, stays proposed.
    fn with_generated(&self, mut filed: Vec<TaskSpec>) -> Vec<TaskSpec> {
        filed.retain(|task| self.proposed().all(|proposed| proposed.task != *task));
        if self.tasks().iter().all(|task| !task.progress.origin.generated) {
            return filed;
        }
        let (known, new): (Vec<_>, Vec<_>) =
            filed.into_iter().partition(|task| self.index.key_of(&task.id).is_some());
        let mut known: HashMap<_, _> = known.into_iter().map(|it| (it.id.clone(), it)).collect();
        let kept =
            |task: &Task| known.remove(&task.spec.id).unwrap_or_else(|| (*task.spec).clone());
        self.tasks().iter().map(kept).chain(new).collect()
    }

    /// Checks that these tasks are valid by themselves, together with the proposed ones, and while
    /// missing work lands again.
    fn check_edited(&self, tasks: &[TaskSpec]) -> Result<(), Refusal> {
        let spec = PieceSpec { tasks: tasks.to_vec(), ..self.authored() }.checked()?;
        if self.record.start.is_some() && tasks.is_empty() {
            return Err(Refusal::new(Code::BadPiece, "The piece would have no tasks.")
                .hint("Close it instead."));
        }
        if self.proposed().next().is_some() {
            let proposed = self.proposed().map(|proposed| proposed.task.clone());
            check_tasks(&spec.tasks.into_iter().chain(proposed).collect::<Vec<_>>(), |_| false)?;
        }
        self.check_restorer_in(tasks)
    }

    fn find_pending(&self, id: &str) -> Result<usize, Refusal> {
        let refusal = || {
            Refusal::new(
                Code::NotOffered,
                format!("Task `{id}` is no longer pending, so it cannot be changed."),
            )
            .hint("Add a new task instead.")
        };
        match self.find(id)? {
            at @ TaskKey::Listed(position) if self.is_editable(at) => Ok(position),
            _ => Err(refusal()),
        }
    }

    fn find_removable(&self, id: &str) -> Result<usize, Refusal> {
        let position = self.find_pending(id)?;
        let at = TaskKey::Listed(position);
        if !self.is_removable(at) {
            return Err(Refusal::new(
                Code::NotOffered,
                format!("Task `{id}` has attempts, which are kept."),
            )
            .hint("Skip it instead."));
        }
        match self.index.dependents(at).first().map(|dependent| &self.task(*dependent).spec.id) {
            Some(dependent) => {
                Err(Refusal::new(Code::NotOffered, format!("Task `{dependent}` needs `{id}`."))
                    .hint(format!(
                        "Edit or remove `{dependent}` first, or skip `{id}` with its dependents."
                    )))
            }
            None => Ok(position),
        }
    }

    fn forbidden_difference(&self, spec: &PieceSpec) -> Option<String> {
        let (definition, settings) = (self.definition(), self.settings());
        if spec.goal != definition.goal {
            return Some("its goal differs".into());
        }
        if spec.spec_file != definition.spec_file {
            return Some("its spec file differs".into());
        }
        if spec.base != definition.base {
            return Some("its base differs".into());
        }
        let mut keys = spec.flow.0.keys().chain(settings.filed_overrides.0.keys());
        let is_new = |key: &&String| {
            [&settings.filed_overrides, &settings.overrides]
                .iter()
                .all(|layer| layer.0.get(*key) != spec.flow.0.get(*key))
        };
        if let Some(key) = keys.find(is_new) {
            return Some(format!("its setting `{key}` differs"));
        }
        let ids: HashSet<_> = spec.tasks.iter().map(|task| &task.id).collect();
        let is_missing =
            |task: &&Task| !task.progress.origin.generated && !ids.contains(&task.spec.id);
        if let Some(task) = self.tasks().iter().find(is_missing) {
            return Some(format!("its task `{}` is missing from the file", task.spec.id));
        }
        spec.tasks.iter().find_map(|new| {
            let at = self.index.key_of(&new.id)?;
            (!self.is_editable(at) && *self.task(at).spec != *new)
                .then(|| format!("its task `{}` differs but is no longer pending", new.id))
        })
    }
}
