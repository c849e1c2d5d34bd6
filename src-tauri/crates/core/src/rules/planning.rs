//! Proposals: checking them, gathering them into a plan, and approving or replacing it.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Transition;
use crate::piece::Piece;
use crate::spec::{TaskSpec, check_tasks};
use crate::task::Next;
use crate::{
    Approver, Code, Cue, Duty, Event, Failure, FailureKind, Origin, Plan, PlanState, Proposed,
    Refusal, Role, SprintPhase, TaskKey, Trigger, answer,
};

impl Piece {
    /// The proposed tasks that wait for approval or for their sprint.
    pub(crate) fn proposed(&self) -> impl Iterator<Item = &Proposed> {
        let planning = self.planning();
        planning.backlog.iter().chain(planning.open_plan().into_iter().flat_map(|plan| &plan.tasks))
    }

    /// A plan that was made from a stranger's text waits for a person, whatever `auto_resume` says.
    pub(super) fn awaits_first_look(&self) -> bool {
        let is_approved =
            self.planning().plans.iter().any(|plan| plan.state == PlanState::Approved);
        self.definition().closes.is_some()
            && self.record.lifecycle.planned
            && self.planning().open_plan().is_some()
            && !is_approved
    }

    /// Whether what the task commits is left out, since it is only the plan that led to the work.
    pub fn leaves_out_work_of(&self, at: TaskKey) -> bool {
        let (flow, role) = (self.flow(), &self.task(at).progress.origin.role);
        *role == Role::Doer(SprintPhase::Plan)
            && !flow.keep_plans
            && self.phases(flow)[0] == SprintPhase::Plan
    }

    /// `wanted`, with a number added if an existing or proposed task has that id.
    pub(super) fn free_id(&self, wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let is_free = |id: &String| {
            self.index.key_of(id).is_none()
                && !is_taken(id)
                && self.proposed().all(|proposed| proposed.task.id != *id)
        };
        let stem: String = wanted.chars().take(190).collect();
        let numbered = (2..).map(|number| format!("{stem}-{number}"));
        std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    pub(super) fn no_open_plan(&self) -> Refusal {
        let message =
            format!("The piece `{}` has no plan that waits for approval.", self.record.name);
        Refusal::new(Code::NotOffered, message)
            .hint("Once a plan is approved, add, edit or skip its tasks instead.")
    }

    fn read_proposal(&self, at: TaskKey, answer: Option<&Value>) -> Result<Vec<TaskSpec>, String> {
        let tasks = answer::proposal(answer.ok_or("It returned no proposal.")?)?;
        if tasks.is_empty() && self.task(at).sprint_phase() != SprintPhase::Integrate {
            return Err("It proposes no task.".into());
        }
        let exists = |id: &str| self.index.key_of(id).is_some_and(|at| at != TaskKey::Verdict);
        check_tasks(&tasks, exists).map_err(|flaw| {
            format!("{} {}", flaw.refusal.message, flaw.refusal.hint.unwrap_or_default())
        })?;
        Ok(tasks)
    }

    fn is_child_of(&self, id: &str, parent: &str) -> bool {
        let made = self.index.key_of(id).map(|at| &self.task(at).progress.origin.parent);
        made.is_some_and(|made| made.as_deref() == Some(parent))
            || self.proposed().any(|proposed| proposed.task.id == id && proposed.parent == parent)
    }
}

impl Transition<'_> {
    /// Stores the task's proposal, and returns whether the task may land. It fails if a required
    /// proposal is missing or invalid.
    pub(super) fn accept_proposal(&mut self, at: TaskKey, answer: Option<&Value>) -> bool {
        if !matches!(self.piece.duty(at), Duty::Work { proposes: Some(_), .. }) {
            return true;
        }
        let proposal = self.piece.read_proposal(at, answer);
        self.piece.update(at, |task| task.progress.proposal = proposal.clone().unwrap_or_default());
        if let Err(reason) = &proposal {
            self.fail(at, Failure::new(FailureKind::InvalidProposal, reason));
        }
        proposal.is_ok()
    }

    /// Adds the proposal of a task that has landed to the plan, without the tasks that it proposed
    /// before.
    pub(super) fn collect_proposal(&mut self, at: TaskKey) {
        let tasks = self.piece.update(at, |task| std::mem::take(&mut task.progress.proposal));
        let Duty::Work { proposes: Some(phase), .. } = self.piece.duty(at) else { return };
        let parent = self.task(at).spec.id.clone();
        let mut taken: HashSet<_> = tasks.iter().map(|task| task.id.clone()).collect();
        let (mut ids, mut new) = (HashMap::new(), Vec::new());
        for task in tasks {
            // An earlier proposal of this task may have been given a numbered id.
            let earlier = self.task(at).progress.children.get(&task.id);
            let id = match earlier.filter(|id| self.piece.is_child_of(id, &parent)) {
                Some(id) => id.clone(),
                None => {
                    new.push(task.clone());
                    self.piece.free_id(&task.id, |id| id != task.id && taken.contains(id))
                }
            };
            taken.insert(id.clone());
            ids.insert(task.id, id);
        }
        if new.is_empty() || self.piece.record.lifecycle.cut_short {
            return;
        }
        let renamed = |id: &String| ids.get(id).unwrap_or(id).clone();
        let proposed = new.into_iter().map(|task| Proposed {
            task: TaskSpec {
                id: renamed(&task.id),
                needs: task.needs.iter().map(renamed).collect(),
                may_be_empty: (phase < SprintPhase::Build).then_some(true),
                ..task
            },
            phase,
            parent: parent.clone(),
        });
        let proposed: Vec<_> = proposed.collect();
        self.log_and_note(at, Event::TasksProposed { count: proposed.len() });
        self.piece.update(at, |task| task.progress.children.extend(ids));
        self.add_to_plan(parent, proposed);
    }

    fn add_to_plan(&mut self, author: String, tasks: Vec<Proposed>) {
        let planning = self.piece.edit_planning();
        if planning.open_plan().is_none() {
            planning.plans.push(Plan {
                state: PlanState::Proposed,
                proposed_at: self.now.wall,
                authors: Vec::new(),
                tasks: Vec::new(),
                feedback: None,
            });
        }
        if let Some(plan) = planning.open_plan_mut() {
            plan.authors.retain(|earlier| *earlier != author);
            plan.authors.push(author);
            plan.tasks.extend(tasks);
        }
        self.raise_checkpoint(Trigger::PlanningComplete);
    }

    pub(super) fn approve_plan(&mut self, by: Approver) {
        let Some(plan) = self.close_plan(PlanState::Approved, None) else { return };
        self.log(Event::PlanApproved { tasks: plan.tasks.len(), by });
        self.piece.edit_planning().backlog.extend(plan.tasks);
    }

    pub(super) fn close_plan(
        &mut self,
        state: PlanState,
        feedback: Option<String>,
    ) -> Option<Plan> {
        self.piece.planning().open_plan()?;
        self.lift_checkpoints(|trigger| trigger == Trigger::PlanningComplete);
        let plan = self.piece.edit_planning().open_plan_mut()?;
        (plan.state, plan.feedback) = (state, feedback);
        Some(plan.clone())
    }

    /// Creates the backlog's tasks that are due. They leave the backlog in the same change, so none
    /// is created twice.
    pub(super) fn make_approved_tasks(&mut self) {
        let present = self.piece.sprint_phase();
        let is_due = |proposed: &Proposed| proposed.phase <= present;
        if !self.piece.planning().backlog.iter().any(is_due) {
            return;
        }
        let due = self.piece.edit_planning().backlog.extract_if(.., |proposed| is_due(proposed));
        let origin = |phase, parent| Origin { parent, ..Origin::generated(Role::Doer(phase)) };
        let due = due.map(|Proposed { task, phase, parent }| (task, origin(phase, Some(parent))));
        let due = due.collect();
        self.append_tasks(due);
    }

    pub(crate) fn replan(&mut self, feedback: Option<String>) -> Result<(), Refusal> {
        let feedback = feedback.filter(|text| !text.trim().is_empty());
        let Some(plan) = self.close_plan(PlanState::Superseded, feedback.clone()) else {
            return Err(self.piece.no_open_plan());
        };
        self.log(Event::PlanSuperseded);
        for author in &plan.authors {
            let Some(at) = self.piece.index.key_of(author) else { continue };
            let own = plan.tasks.iter().filter(|proposed| proposed.parent == *author);
            let earlier = own.map(|proposed| proposed.task.clone()).collect();
            match &feedback {
                _ if self.task(at).is_done() => {
                    let cue = Cue::Replan { earlier, feedback: feedback.clone() };
                    self.restart_task(at, Next::attempt(cue));
                }
                // The author is already being run again, so it gets the feedback as a nudge.
                Some(feedback) => self.nudge(at, feedback.clone()),
                None => {}
            }
        }
        Ok(())
    }
}
