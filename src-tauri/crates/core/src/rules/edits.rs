//! Changing the tasks of a piece that exists: from its file, or one at a time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Turn, counted};
use crate::piece::Piece;
use crate::spec::{PieceSpec, TaskSpec, check_tasks};
use crate::task::{Fate, Phase, Task};
use crate::transcript::Level;
use crate::{Code, Origin, Refusal, TaskEdit};

impl Turn<'_> {
    pub(crate) fn amend(&mut self, spec: PieceSpec) -> Result<(), Refusal> {
        if let Some(difference) = self.piece.forbidden_difference(&spec) {
            let message = format!("The piece `{}` exists already, and {difference}.", spec.name);
            let hint = "Only new tasks and edits to pending ones can be applied. Undo that change, or give the \
                        piece another `name`. `reprise config` changes settings.";
            return Err(Refusal::new(Code::PieceDiffers, message).hint(hint));
        }
        let tasks = self.piece.with_generated(spec.tasks);
        self.piece.check_beside_plans(&tasks)?;
        if spec.flow != self.piece.record.filed_overrides {
            self.piece.edit().filed_overrides = spec.flow;
        }
        let known = self.piece.listed();
        if !tasks.iter().eq(known.iter().map(|task| &*task.spec)) {
            let text = format!(
                "Its file was applied again, with {}.",
                counted(tasks.len() - known.len(), "new task")
            );
            self.adopt(tasks);
            self.piece.tell(None, "piece_amended", Level::Info, text);
        }
        Ok(())
    }

    pub(crate) fn edit(&mut self, edit: TaskEdit) -> Result<(), Refusal> {
        if self.piece.concerns_plan(&edit) {
            return self.edit_plan(edit);
        }
        let mut tasks: Vec<_> = self.piece.listed().iter().map(|it| (*it.spec).clone()).collect();
        let (kind, text) = match edit {
            TaskEdit::Add { task } => {
                let text = format!("You added the task `{}`.", task.id);
                tasks.push(task);
                ("task_added", text)
            }
            TaskEdit::Replace { task } => {
                let (at, text) = (
                    self.piece.find_pending(&task.id)?,
                    format!("You edited the task `{}`.", task.id),
                );
                tasks[at] = task;
                ("task_edited", text)
            }
            TaskEdit::Remove { id } => {
                tasks.remove(self.piece.find_removable(&id)?);
                ("task_removed", format!("You removed the task `{id}`."))
            }
            TaskEdit::Plan { .. } => return Err(self.piece.no_open_plan()),
        };
        self.piece.check_beside_plans(&tasks)?;
        self.adopt(tasks);
        self.piece.tell(None, kind, Level::Info, text);
        Ok(())
    }

    /// Makes these the piece's listed tasks. Each that it has already keeps its progress.
    fn adopt(&mut self, specs: Vec<TaskSpec>) {
        let known = self.piece.tasks();
        let mut serial = self.piece.last_serial();
        let is_changed = |at: &usize| {
            self.piece
                .index
                .position(&specs[*at].id)
                .is_none_or(|old| *known[old].spec != specs[*at])
        };
        let changed: Vec<_> = (0..specs.len()).filter(is_changed).collect();
        let adopted = |spec: TaskSpec| {
            let Some(at) = self.piece.index.position(&spec.id) else {
                serial += 1;
                return Task::new(spec, serial, Origin::default());
            };
            let mut task = known[at].clone();
            if *task.spec != spec {
                let phase = if spec.done {
                    Task::first_phase(&spec)
                } else {
                    Phase::Pending(task.next_attempt())
                };
                task.rest(phase, self.now.wall);
                task.spec = Arc::new(spec);
            }
            task
        };
        let judge = self.piece.judge().map(|at| known[at].clone());
        let tasks = specs.into_iter().map(adopted).chain(judge).collect();
        self.piece.reshape(tasks);
        if self.piece.record.start.is_some() {
            self.take_up();
            self.skip_what_cannot_run(&changed);
        } else {
            self.piece.edit().course.planned = self.piece.tasks().is_empty();
        }
    }

    /// Adds tasks that the rules have made, after the listed ones.
    pub(super) fn append(&mut self, new: Vec<(TaskSpec, Origin)>) {
        let (mut tasks, first) = (self.piece.tasks().to_vec(), self.piece.listed().len());
        let added: Vec<_> = (first..first + new.len()).collect();
        let new = new.into_iter().zip(self.piece.last_serial() + 1..);
        tasks.splice(
            first..first,
            new.map(|((spec, origin), serial)| Task::new(spec, serial, origin)),
        );
        self.piece.reshape(tasks);
        self.skip_what_cannot_run(&added);
    }

    /// A task that now needs one that was left out is left out with it.
    fn skip_what_cannot_run(&mut self, changed: &[usize]) {
        let is_left_out = |need: &Task| {
            matches!(
                need.phase(),
                Phase::Skipped { .. } | Phase::Failed { fate: Fate::PassedOver, .. }
            )
        };
        for &at in changed {
            if self.piece.needs(at).any(is_left_out) {
                for at in [at].into_iter().chain(self.piece.dependents_to_skip(at)) {
                    if matches!(self.task(at).phase(), Phase::Pending(_)) {
                        self.skip(at, true);
                    }
                }
            }
        }
    }
}

impl Piece {
    pub fn is_editable(&self, at: usize) -> bool {
        let task = &self.tasks()[at];
        self.record.start.is_none()
            || (matches!(task.phase(), Phase::Pending(_))
                && task.progress.job.is_none()
                && !task.only_reads())
    }

    fn last_serial(&self) -> u32 {
        self.tasks().iter().map(|task| task.progress.serial).max().unwrap_or(0)
    }

    /// A file's tasks, with those that no file need name in their places. A proposed task that
    /// the file repeats, as an export does, stays proposed.
    fn with_generated(&self, mut filed: Vec<TaskSpec>) -> Vec<TaskSpec> {
        filed.retain(|task| self.proposed().all(|proposed| proposed.task != *task));
        if self.listed().iter().all(|task| !task.progress.origin.generated) {
            return filed;
        }
        let (known, new): (Vec<_>, Vec<_>) =
            filed.into_iter().partition(|task| self.index.position(&task.id).is_some());
        let mut known: HashMap<_, _> = known.into_iter().map(|it| (it.id.clone(), it)).collect();
        let kept =
            |task: &Task| known.remove(&task.spec.id).unwrap_or_else(|| (*task.spec).clone());
        self.listed().iter().map(kept).chain(new).collect()
    }

    /// These as its listed tasks: whole by themselves, and with all that is proposed.
    fn check_beside_plans(&self, tasks: &[TaskSpec]) -> Result<(), Refusal> {
        let spec = PieceSpec { tasks: tasks.to_vec(), ..self.authored() }.checked()?;
        if self.record.start.is_some() && tasks.is_empty() {
            return Err(Refusal::new(Code::BadPiece, "The piece would have no tasks.")
                .hint("Close it instead."));
        }
        if self.proposed().next().is_some() {
            let proposed = self.proposed().map(|proposed| proposed.task.clone());
            check_tasks(&spec.tasks.into_iter().chain(proposed).collect::<Vec<_>>(), |_| false)?;
        }
        Ok(())
    }

    fn find_pending(&self, id: &str) -> Result<usize, Refusal> {
        let refusal = || {
            Refusal::new(
                Code::NotOffered,
                format!("Task `{id}` is no longer pending, so it cannot be changed."),
            )
            .hint("Add a new task instead.")
        };
        Some(self.find(id)?).filter(|at| self.is_editable(*at)).ok_or_else(refusal)
    }

    fn find_removable(&self, id: &str) -> Result<usize, Refusal> {
        let at = self.find_pending(id)?;
        if !self.tasks()[at].attempts.is_empty() {
            return Err(Refusal::new(
                Code::NotOffered,
                format!("Task `{id}` has attempts, which are kept."),
            )
            .hint("Skip it instead."));
        }
        match self.index.dependents[at].first().map(|dependent| &self.tasks()[*dependent].spec.id) {
            Some(dependent) => {
                Err(Refusal::new(Code::NotOffered, format!("Task `{dependent}` needs `{id}`."))
                    .hint(format!(
                        "Edit or remove `{dependent}` first, or skip `{id}` with its dependents."
                    )))
            }
            None => Ok(at),
        }
    }

    fn forbidden_difference(&self, spec: &PieceSpec) -> Option<String> {
        let record = &self.record;
        if spec.goal != record.goal {
            return Some("its goal differs".into());
        }
        if spec.spec_file != record.spec_file {
            return Some("its spec file differs".into());
        }
        if spec.base != record.base {
            return Some("its base differs".into());
        }
        let mut keys = spec.flow.0.keys().chain(record.filed_overrides.0.keys());
        let is_new = |key: &&String| {
            [&record.filed_overrides, &record.overrides]
                .iter()
                .all(|layer| layer.0.get(*key) != spec.flow.0.get(*key))
        };
        if let Some(key) = keys.find(is_new) {
            return Some(format!("its setting `{key}` differs"));
        }
        let ids: HashSet<_> = spec.tasks.iter().map(|task| &task.id).collect();
        let is_missing =
            |task: &&Task| !task.progress.origin.generated && !ids.contains(&task.spec.id);
        if let Some(task) = self.listed().iter().find(is_missing) {
            return Some(format!("its task `{}` is missing from the file", task.spec.id));
        }
        spec.tasks.iter().find_map(|new| {
            let at = self.index.position(&new.id)?;
            (!self.is_editable(at) && *self.tasks()[at].spec != *new)
                .then(|| format!("its task `{}` differs but is no longer pending", new.id))
        })
    }
}
