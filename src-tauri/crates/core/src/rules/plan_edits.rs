//! A person's changes to the plan that waits for approval.

use super::Transition;
use crate::piece::Piece;
use crate::spec::{TaskSpec, check_tasks};
use crate::{Code, Event, Proposed, Refusal, SprintPhase, TaskEdit};

impl Piece {
    pub(super) fn concerns_plan(&self, edit: &TaskEdit) -> bool {
        self.planning().open_plan().is_some_and(|plan| match edit {
            TaskEdit::Add { .. } | TaskEdit::Plan { .. } => true,
            TaskEdit::Replace { task: TaskSpec { id, .. } } | TaskEdit::Remove { id } => {
                plan.tasks.iter().any(|proposed| proposed.task.id == *id)
            }
        })
    }

    /// The phase that a task which a person adds to the plan belongs to.
    fn planned_phase(&self, author: &str) -> SprintPhase {
        let phase = self.index.key_of(author).map(|at| self.task(at).sprint_phase());
        let next = self.phases(self.flow()).into_iter().find(|next| Some(*next) > phase);
        next.map_or(SprintPhase::Build, |next| next.min(SprintPhase::Build))
    }
}

impl Transition<'_> {
    pub(super) fn edit_plan(&mut self, edit: TaskEdit) -> Result<(), Refusal> {
        let planning = self.piece.planning();
        let plan = planning.open_plan().ok_or_else(|| self.piece.no_open_plan())?;
        let mut tasks: Vec<_> = plan.tasks.iter().map(|proposed| proposed.task.clone()).collect();
        match edit {
            TaskEdit::Add { task } => tasks.push(task),
            TaskEdit::Replace { task } => {
                tasks.iter_mut().filter(|old| old.id == task.id).for_each(|old| *old = task.clone())
            }
            TaskEdit::Remove { id } => {
                if let Some(dependent) = tasks.iter().find(|task| task.needs.contains(&id)) {
                    let message = format!("Task `{}` needs `{id}`.", dependent.id);
                    return Err(Refusal::new(Code::NotOffered, message)
                        .hint(format!("Edit or remove `{}` first.", dependent.id)));
                }
                tasks.retain(|task| task.id != id);
            }
            TaskEdit::Plan { tasks: new } => tasks = new,
        }
        if tasks.is_empty() {
            return Err(Refusal::new(Code::BadPiece, "The plan would have no tasks.")
                .hint("Ask for another plan, or close the piece."));
        }
        let made = self.piece.tasks().iter().map(|task| &*task.spec);
        let others = made.chain(planning.backlog.iter().map(|proposed| &proposed.task));
        check_tasks(&others.chain(&tasks).cloned().collect::<Vec<_>>(), |_| false)?;
        let author = plan.authors.last().cloned().unwrap_or_default();
        let phase = self.piece.planned_phase(&author);
        let placed = |task: TaskSpec| match plan.tasks.iter().find(|old| old.task.id == task.id) {
            Some(old) => Proposed { task, ..old.clone() },
            None => Proposed { task, phase, parent: author.clone() },
        };
        let tasks: Vec<_> = tasks.into_iter().map(placed).collect();
        check_order(&tasks, &planning.backlog)?;
        if let Some(plan) = self.piece.edit_planning().open_plan_mut() {
            plan.tasks = tasks;
        }
        self.log(Event::PlanEdited);
        Ok(())
    }
}

/// A task is made when its sprint opens, and what it needs must be there by then.
fn check_order(plan: &[Proposed], backlog: &[Proposed]) -> Result<(), Refusal> {
    for Proposed { task, phase, .. } in plan {
        let is_late = |need: &&Proposed| need.phase > *phase && task.needs.contains(&need.task.id);
        if let Some(need) = plan.iter().chain(backlog).find(is_late) {
            let (id, later) = (&task.id, &need.task.id);
            let message = format!("Task `{id}` needs `{later}`, which belongs to a later phase.");
            return Err(Refusal::new(Code::BadPiece, message).hint("Drop that need."));
        }
    }
    Ok(())
}
