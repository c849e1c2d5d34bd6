//! What a person sees of a task or piece: its state, its stage, and which actions it offers.

use crate::hold::Holds;
use crate::job::Work;
use crate::piece::Piece;
use crate::task::{Phase, Task};
use crate::{
    Action, Code, Failure, FailureKind, Notice, PieceAction, PieceState, Refusal, TaskState,
};

impl Piece {
    pub fn task_state(&self, at: usize, holds: &Holds) -> TaskState {
        match self.tasks()[at].phase() {
            Phase::Pending(_) if self.waits_for_provider(at, holds) => TaskState::Waiting,
            // A task is never `running` without a process behind it.
            Phase::Pending(_) | Phase::Working { spawned: false } => TaskState::Pending,
            Phase::Backoff { .. } => TaskState::Waiting,
            Phase::Working { spawned: true } => TaskState::Running,
            Phase::Landing { .. } => TaskState::Landing,
            Phase::Failed { .. } => TaskState::Failed,
            Phase::Blocked(_) => TaskState::Blocked,
            Phase::Stopped => TaskState::Stopped,
            Phase::Done { .. } => TaskState::Done,
            Phase::Skipped { .. } => TaskState::Skipped,
        }
    }

    fn waits_for_provider(&self, at: usize, holds: &Holds) -> bool {
        self.record.start.is_some() && self.index.is_ready(at) && self.hold_on(at, holds).is_some()
    }

    /// The leading action first.
    pub fn task_actions(&self, at: usize, holds: &Holds) -> Vec<Action> {
        use Action::{Again, Complete, Continue, Retry, Skip, Stop};
        let task = &self.tasks()[at];
        match task.phase() {
            _ if self.record.start.is_none() => vec![],
            _ if self.task_state(at, holds) == TaskState::Waiting => vec![Continue, Stop, Skip],
            Phase::Pending(_) | Phase::Backoff { .. } => vec![Skip, Stop],
            Phase::Working { .. } | Phase::Landing { .. } => vec![Stop],
            Phase::Failed { failure, .. } => failed_actions(task, failure),
            Phase::Blocked(_) => vec![Retry, Skip],
            Phase::Stopped if task.conversation().is_some() => {
                vec![Continue, Retry, Skip, Complete]
            }
            Phase::Stopped => vec![Retry, Skip, Complete],
            Phase::Skipped { .. } => vec![Retry],
            Phase::Done { .. } if self.is_at_rest() => vec![Again],
            Phase::Done { .. } => vec![],
        }
    }

    /// The composer continues any failed conversation, also where the card does not offer it.
    pub(super) fn accepts(&self, at: usize, action: Action, holds: &Holds) -> bool {
        let task = &self.tasks()[at];
        let can_compose =
            matches!(task.phase(), Phase::Failed { .. }) && task.conversation().is_some();
        (action == Action::Continue && can_compose)
            || self.task_actions(at, holds).contains(&action)
    }

    pub(super) fn not_offered(&self, at: usize, action: Action, holds: &Holds) -> Refusal {
        if self.record.start.is_none() {
            return self.still_a_draft();
        }
        let (id, state) = (&self.tasks()[at].spec.id, self.task_state(at, holds));
        let message = match (action, state) {
            (Action::Again, TaskState::Done) => {
                format!("Task `{id}` can run again only while its piece is at rest.")
            }
            (Action::Continue, TaskState::Failed | TaskState::Stopped) => {
                format!("Task `{id}` has no conversation to continue.")
            }
            _ => format!(
                "Task `{id}` is {}, and does not offer {} now.",
                state.name(),
                action.label()
            ),
        };
        let offered: Vec<_> =
            self.task_actions(at, holds).iter().map(|action| action.command()).collect();
        let hint = match offered.as_slice() {
            [] => "Wait until the piece is at rest, or pause it.".to_owned(),
            _ => format!("It offers: {}.", offered.join(", ")),
        };
        Refusal::new(Code::NotOffered, message).hint(hint)
    }

    pub fn notice(&self, at: usize) -> Option<Notice> {
        let task = &self.tasks()[at];
        match task.phase() {
            Phase::Failed { .. } | Phase::Stopped if task.conversation().is_none() => {
                Some(Notice::NoConversation)
            }
            Phase::Failed { failure, .. } if failure.is(FailureKind::NeverStarted) => {
                Some(Notice::NotStarted)
            }
            Phase::Failed { .. } | Phase::Stopped => Some(Notice::Stopped),
            _ => None,
        }
    }

    /// The leading action first.
    pub fn actions(&self, holds: &Holds) -> Vec<PieceAction> {
        use PieceState::{Draft, Halted, Paused, Review, Running};
        let (state, has_failed) = (self.record.state, !self.index.failed.is_empty());
        let can_probe = self.holds(holds).iter().any(|(_, hold)| hold.probe.is_none());
        let offers = [
            (PieceAction::Start, state == Draft),
            (PieceAction::Resume, state == Paused || (state == Halted && can_probe)),
            (PieceAction::RetryAllFailed, has_failed),
            (PieceAction::Advance, state == Halted || (state != Review && has_failed)),
            (PieceAction::Pause, state == Running),
            (PieceAction::Stop, self.is_locked()),
        ];
        offers.into_iter().filter_map(|(action, offered)| offered.then_some(action)).collect()
    }

    /// A few words on what the task is doing or waiting for. `None` where its state says it all.
    pub fn stage(&self, at: usize, holds: &Holds) -> Option<String> {
        let task = &self.tasks()[at];
        let job = task.progress.job.as_ref();
        let words = match (task.phase(), job.map(|job| &job.work)) {
            (Phase::Pending(_), _) => return self.why_pending(at, holds),
            (Phase::Backoff { .. }, _) => {
                return Some(format!(
                    "Retry {} of {}",
                    task.progress.retries,
                    self.flow().max_retries
                ));
            }
            (Phase::Skipped { with_need: true }, _) => {
                return Some(format!("Left out with {}", tasks(&self.unmet_needs(at))?));
            }
            (Phase::Done { .. }, _) => return None,
            _ if job.is_some_and(|job| job.stop.is_some()) => "Stopping",
            (Phase::Working { spawned: true }, Some(Work::Prepare(_))) => "Running setup",
            (_, Some(Work::Prepare(_))) => "Preparing its worktree",
            (Phase::Working { spawned: false }, _) => "Starting",
            (_, Some(Work::Seal { .. })) => "Committing its work",
            (Phase::Landing { .. }, None) => "Queued to land",
            (_, Some(Work::Rebase)) => "Rebasing",
            (_, Some(Work::Gate { rerun: false, .. })) => "Running the gate",
            (_, Some(Work::Gate { rerun: true, .. })) => "Running the gate once more",
            (_, Some(Work::Land { .. })) => "Moving the branch",
            _ => return None,
        };
        Some(words.to_owned())
    }

    fn unmet_needs(&self, at: usize) -> Vec<usize> {
        self.index.needs[at].iter().copied().filter(|need| !self.tasks()[*need].is_done()).collect()
    }

    fn why_pending(&self, at: usize, holds: &Holds) -> Option<String> {
        let unmet = self.unmet_needs(at);
        let is_stuck = |need: &usize| {
            let phase = self.tasks()[*need].phase();
            matches!(
                phase,
                Phase::Failed { .. } | Phase::Blocked(_) | Phase::Stopped | Phase::Skipped { .. }
            )
        };
        let stuck: Vec<_> = unmet.iter().copied().filter(is_stuck).collect();
        Some(if let Some(stuck) = tasks(&stuck) {
            format!("Held up by {stuck}")
        } else if let Some(unmet) = tasks(&unmet) {
            format!("Needs {unmet}")
        } else if self.record.start.is_none() {
            return None;
        } else if self.waits_for_provider(at, holds) {
            format!("{} is on hold", self.tasks()[at].agent(self.flow())?.label())
        } else if self.record.paused {
            "Starts on resume".to_owned()
        } else if let Some(rival) = self.rival(at) {
            format!("Touches the same files as task {}", rival + 1)
        } else {
            "Waits for a free slot".to_owned()
        })
    }
}

fn failed_actions(task: &Task, failure: &Failure) -> Vec<Action> {
    use Action::{Complete, Continue, Retry, Skip, TryAgain};
    let replayable = task.conversation().is_some();
    match failure.kind {
        Some(FailureKind::NoChanges) if replayable => vec![Complete, Continue, Retry, Skip],
        Some(FailureKind::NoChanges) => vec![Complete, Retry, Skip],
        _ if !replayable => vec![Retry, Skip, Complete],
        Some(FailureKind::Crashed) => vec![Retry, Skip, Complete],
        Some(FailureKind::NeverStarted) => vec![Retry, TryAgain, Skip, Complete],
        Some(kind) if kind.is_turn_error() => vec![Continue, Retry, Skip, Complete],
        _ => vec![Retry, Continue, Skip, Complete],
    }
}

/// "task 3", "tasks 4, 5 and 6", "12 tasks".
fn tasks(positions: &[usize]) -> Option<String> {
    let (last, rest) = positions.split_last()?;
    let numbers = || rest.iter().map(|at| (at + 1).to_string()).collect::<Vec<_>>().join(", ");
    Some(match rest.len() {
        0 => format!("task {}", last + 1),
        1..=3 => format!("tasks {} and {}", numbers(), last + 1),
        _ => format!("{} tasks", positions.len()),
    })
}
