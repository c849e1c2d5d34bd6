//! Moving a piece through its phases, one sprint at a time.

use super::Transition;
use crate::flow::Flow;
use crate::piece::Piece;
use crate::spec::TaskSpec;
use crate::{
    Duty, Event, Origin, Role, Sprint, SprintEnd, SprintPhase, Task, TaskKey, Time, Trigger,
};

impl Piece {
    /// The phases that the piece moves through under these settings.
    pub fn phases(&self, flow: &Flow) -> Vec<SprintPhase> {
        use SprintPhase::{Build, Integrate, Plan};
        let (planned, chosen) = (self.record.lifecycle.planned, &flow.phases);
        let names_early = chosen.iter().any(|phase| *phase < Build);
        let is_passed = |phase: &SprintPhase| match *phase {
            Plan if planned && !names_early => true,
            Build => !planned || !names_early || chosen.iter().any(|phase| *phase >= Build),
            Integrate => chosen.contains(phase),
            _ => planned && chosen.contains(phase),
        };
        SprintPhase::ALL.into_iter().filter(is_passed).collect()
    }

    /// What the task's next or present launch is asked to do.
    pub fn duty(&self, at: TaskKey) -> Duty {
        let task = self.task(at);
        let phase = task.sprint_phase();
        let proposes = || match phase {
            _ if task.runs_command() => None,
            SprintPhase::Build => None,
            SprintPhase::Integrate => Some(SprintPhase::Build),
            _ => self.phases(self.flow()).into_iter().find(|next| *next > phase),
        };
        if task.is_verdict() {
            Duty::Verdict
        } else if task.is_in_review() {
            Duty::Review { phase }
        } else {
            Duty::Work { phase, proposes: proposes() }
        }
    }

    pub(super) fn sprint_phase(&self) -> SprintPhase {
        self.record.lifecycle.sprint().map_or(SprintPhase::Build, |sprint| sprint.phase)
    }

    /// The sprint that follows once this one is over. `None` if Review does.
    pub fn next_phase(&self) -> Option<SprintPhase> {
        let lifecycle = &self.record.lifecycle;
        let integrates = || {
            self.sprint_phase() == SprintPhase::Build
                && self.flow().phases.contains(&SprintPhase::Integrate)
                && self.built().next().is_some()
        };
        match self.planning().backlog.iter().map(|proposed| proposed.phase).min() {
            _ if lifecycle.cut_short => None,
            Some(phase) => Some(phase),
            None => integrates().then_some(SprintPhase::Integrate),
        }
    }

    fn built(&self) -> impl Iterator<Item = &Task> {
        self.tasks().iter().filter(|task| task.builds() && task.is_done())
    }

    /// Whether every task is settled, with no plan or sprint to come.
    pub(super) fn has_no_work_left(&self) -> bool {
        self.is_settled() && self.planning().open_plan().is_none() && self.next_phase().is_none()
    }
}

impl Transition<'_> {
    pub(super) fn open_first_sprint(&mut self) {
        let first = self.piece.phases(self.piece.flow())[0];
        self.open_sprint(first);
        if self.piece.record.lifecycle.planned {
            let (title, brief) = match first {
                SprintPhase::Spec => ("Write the spec", "Turn the goal into a specification."),
                SprintPhase::Architecture => {
                    ("Design the architecture", "Design how the goal is to be built.")
                }
                _ => ("Plan the work", "Break the goal into tasks."),
            };
            self.add_own_task(first, title, brief, Vec::new());
        }
    }

    pub(super) fn advance_sprints(&mut self) {
        loop {
            self.make_approved_tasks();
            self.update_sprint();
            if !self.pass_checkpoint_unattended() {
                break;
            }
        }
    }

    fn update_sprint(&mut self) {
        if !self.piece.is_settled() || self.piece.planning().open_plan().is_some() {
            return self.reopen();
        }
        let next = self.piece.next_phase();
        if next.is_none() {
            // With nothing left to start, the breaker and the deadline have nothing to hold back.
            self.lift_checkpoints(|trigger| trigger.interrupts() && trigger != Trigger::Manual);
        }
        let is_interrupted =
            self.piece.record.lifecycle.checkpoints.iter().any(|open| open.trigger.interrupts());
        if next != Some(SprintPhase::Integrate) {
            self.lift_checkpoints(Trigger::leads_to_integrate);
        }
        match next {
            _ if is_interrupted => {}
            None => self.complete_sprint(),
            Some(SprintPhase::Integrate) if self.piece.record.lifecycle.has_open_sprint() => {
                self.raise_checkpoint(Trigger::SprintComplete)
            }
            Some(SprintPhase::Integrate) => self.raise_checkpoint(Trigger::ManyToOneReady),
            Some(next) => {
                self.open_sprint(next);
                self.make_approved_tasks();
            }
        }
    }

    /// Reopens a piece that has work again, which voids its verdict and conclusion.
    fn reopen(&mut self) {
        self.lift_checkpoints(Trigger::leads_to_integrate);
        if !self.piece.record.lifecycle.has_open_sprint() {
            self.set_sprint_end(None);
        }
        let lifecycle = &self.piece.record.lifecycle;
        if !lifecycle.verdict_due || lifecycle.conclusion.is_some() {
            let lifecycle = &mut self.piece.edit().lifecycle;
            (lifecycle.verdict_due, lifecycle.conclusion) = (true, None);
            lifecycle.verdict.take_if(|verdict| verdict.findings.is_empty());
            lifecycle.verdict.iter_mut().for_each(|verdict| verdict.outdated = true);
        }
    }

    pub(super) fn complete_sprint(&mut self) {
        if self.piece.record.lifecycle.has_open_sprint() {
            self.set_sprint_end(Some(self.now.wall));
            if self.piece.phases(self.piece.flow()).len() > 1 {
                self.log(Event::SprintCompleted(self.piece.sprint_phase()));
            }
        }
    }

    pub(super) fn open_integration(&mut self) {
        self.open_sprint(SprintPhase::Integrate);
        let needs = self.piece.built().map(|task| task.spec.id.clone()).collect();
        let brief = "Check the combined result of all the built tasks against the goal.";
        self.add_own_task(SprintPhase::Integrate, "Check the whole", brief, needs);
    }

    fn add_own_task(&mut self, phase: SprintPhase, title: &str, brief: &str, needs: Vec<String>) {
        let task = TaskSpec {
            id: self.piece.free_id(phase.name(), |_| false),
            title: Some(title.into()),
            brief: Some(brief.into()),
            needs,
            may_be_empty: Some(true),
            ..TaskSpec::default()
        };
        self.append_tasks(vec![(task, Origin::generated(Role::Doer(phase)))]);
    }

    fn open_sprint(&mut self, phase: SprintPhase) {
        self.complete_sprint();
        let sprint = Sprint { phase, started_at: self.now.wall, end: None };
        self.piece.edit().lifecycle.sprints.push(sprint);
        if self.piece.phases(self.piece.flow()).len() > 1 {
            self.log(Event::SprintOpened(phase));
        }
    }

    /// `None` opens the present sprint again.
    fn set_sprint_end(&mut self, end: Option<Time>) {
        if let Some(sprint) = self.piece.edit().lifecycle.sprints.last_mut() {
            sprint.end = end.map(|at| SprintEnd { at, aborted: false });
        }
    }
}
