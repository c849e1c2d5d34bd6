//! What a person sees of a task or piece: its state, and which actions it offers.

use crate::flow::Agent;
use crate::job::Work;
use crate::piece::Piece;
use crate::provider::{Hold, Holds};
use crate::task::{Phase, Task};
use crate::{
    Action, Code, Failure, FailureKind, Notice, PieceAction, PieceState, Refusal, TaskState,
};

impl Piece {
    pub fn task_state(&self, at: usize, holds: &Holds) -> TaskState {
        match self.tasks()[at].phase() {
            Phase::Pending(_) if self.awaited_hold(at, holds).is_some() => TaskState::Waiting,
            Phase::Pending(_) | Phase::Working { .. } if self.tasks()[at].is_in_review() => {
                TaskState::Reviewing
            }
            // A task is never `running` without a process behind it.
            Phase::Pending(_) | Phase::Working { spawned: false } => TaskState::Pending,
            Phase::Backoff { .. } | Phase::AwaitingGreen { .. } => TaskState::Waiting,
            Phase::Working { spawned: true } => TaskState::Running,
            Phase::Landing { .. } => TaskState::Landing,
            Phase::Failed { .. } => TaskState::Failed,
            Phase::Blocked(_) => TaskState::Blocked,
            Phase::Stopped { .. } => TaskState::Stopped,
            Phase::Done { .. } => TaskState::Done,
            Phase::Skipped { .. } => TaskState::Skipped,
        }
    }

    pub(super) fn awaited_hold<'a>(&self, at: usize, holds: &'a Holds) -> Option<&'a Hold> {
        self.hold_on(at, holds).filter(|_| self.record.start.is_some() && self.index.is_ready(at))
    }

    /// Who would diagnose the task.
    pub fn diagnoser(&self, at: usize) -> Agent {
        self.tasks()[at].agent(self.flow()).unwrap_or(self.flow().agent)
    }

    /// What its card offers, the leading action first.
    pub fn task_actions(&self, at: usize, holds: &Holds) -> Vec<Action> {
        match &self.tasks()[at].progress.job {
            _ if self.record.start.is_none() => vec![],
            Some(job) if job.signs.ignores_stop => vec![Action::ForceQuit],
            Some(job) if matches!(job.work, Work::Tidy(_)) => vec![],
            Some(job) if job.work.is_aside() => vec![Action::Stop],
            _ if Some(at) == self.judge() => {
                self.is_being_judged().then_some(Action::Stop).into_iter().collect()
            }
            _ if self.is_closed() && !self.tasks()[at].is_done() => vec![],
            _ => self.phase_actions(at, holds),
        }
    }

    /// What it offers when no aside is in the way, and so what a diagnosis may recommend.
    pub fn phase_actions(&self, at: usize, holds: &Holds) -> Vec<Action> {
        use Action::*;
        let task = &self.tasks()[at];
        let is_listening =
            task.live_launch().is_some_and(|job| job.pid.is_some() && job.stop.is_none())
                && !task.only_reads()
                && task.agent(self.flow()).is_some_and(Agent::takes_notes);
        let mut actions = match task.phase() {
            _ if self.task_state(at, holds) == TaskState::Waiting => vec![Continue, Stop, Skip],
            Phase::Pending(_) | Phase::Backoff { .. } | Phase::AwaitingGreen { .. } => {
                vec![Skip, Stop]
            }
            Phase::Working { .. } if is_listening && task.progress.wrap_up.is_none() => {
                vec![Nudge, WrapUp, Stop]
            }
            Phase::Working { .. } if is_listening => vec![Nudge, Stop],
            Phase::Working { .. } | Phase::Landing { .. } => vec![Stop],
            Phase::Failed { failure, .. } => {
                [failed_actions(task, failure), vec![Diagnose]].concat()
            }
            Phase::Blocked(block) => match block.failure.kind {
                Some(FailureKind::ProtectedPath | FailureKind::SuspectFiles) => {
                    vec![Approve, Retry, Skip, Diagnose]
                }
                Some(FailureKind::Unverifiable) => vec![Recover, Retry, Skip, Diagnose],
                _ => vec![Unblock, Retry, Skip, Diagnose],
            },
            Phase::Stopped { .. } => vec![Continue, Retry, Land, Skip, Complete],
            Phase::Skipped { .. } => vec![Retry],
            Phase::Done { .. } if self.may_give_up(at) => vec![Skip],
            Phase::Done { .. } if self.is_at_rest() => vec![Again],
            Phase::Done { .. } => vec![],
        };
        actions.retain(|action| match action {
            Continue if task.is_stopped() => task.conversation().is_some(),
            Land => task.progress.has_work,
            Diagnose => {
                self.diagnoser(at) != Agent::Scripted && !holds.contains_key(&self.diagnoser(at))
            }
            _ => true,
        });
        actions
    }

    /// What it accepts besides: too rare for its card, or the business of the composer or of Health.
    pub fn further_actions(&self, at: usize, holds: &Holds) -> Vec<Action> {
        use Action::*;
        let (task, offered) = (&self.tasks()[at], self.task_actions(at, holds));
        let (phase, progress) = (task.phase(), &task.progress);
        let (is_failed, is_blocked) =
            (matches!(phase, Phase::Failed { .. }), matches!(phase, Phase::Blocked(_)));
        let is_free = progress.job.is_none();
        let in_aside = progress.job.as_ref().is_some_and(|job| job.work.is_aside());
        let accepted = [
            (Continue, is_free && is_failed && task.conversation().is_some()),
            (Unblock, is_free && is_blocked),
            (Ack, is_free && is_blocked && !progress.acknowledged),
            (Land, is_free && (is_failed || is_blocked) && progress.has_work),
            (Nudge, task.spec.command.is_none() && !task.is_done()),
            (TakeOver, !in_aside && progress.has_worktree && !task.is_done()),
            (Recover, is_free && !self.index.active.contains(&at)),
            (Stop, task.ignores_stop()),
            (ForceQuit, offered.contains(&Stop)),
        ];
        let is_started = self.record.start.is_some();
        accepted
            .into_iter()
            .filter(|(action, fits)| *fits && is_started && !offered.contains(action))
            .filter(|(action, _)| !task.is_judge() || matches!(action, Stop | ForceQuit))
            .filter(|(action, _)| !self.is_closed() || matches!(action, Recover | Stop | ForceQuit))
            .map(|(action, _)| action)
            .collect()
    }

    pub(super) fn accepts(&self, at: usize, action: Action, holds: &Holds) -> bool {
        self.task_actions(at, holds).contains(&action)
            || self.further_actions(at, holds).contains(&action)
    }

    pub(super) fn not_offered(&self, at: usize, action: Action, holds: &Holds) -> Refusal {
        if self.record.start.is_none() {
            return self.still_a_draft();
        }
        if self.is_closed() {
            return self.closed_already();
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
            [] if action == Action::Again => {
                "Wait until the piece is at rest, or pause it.".to_owned()
            }
            [] => "It needs nothing more.".to_owned(),
            _ => format!("It offers: {}.", offered.join(", ")),
        };
        Refusal::new(Code::NotOffered, message).hint(hint)
    }

    pub fn notice(&self, at: usize) -> Option<Notice> {
        let task = &self.tasks()[at];
        match task.phase() {
            Phase::Failed { .. } | Phase::Stopped { .. } if task.conversation().is_none() => {
                Some(Notice::NoConversation)
            }
            Phase::Failed { failure, .. } if failure.is(FailureKind::NeverStarted) => {
                Some(Notice::NotStarted)
            }
            Phase::Failed { .. } | Phase::Stopped { .. } => Some(Notice::Stopped),
            _ => None,
        }
    }

    /// The leading action first.
    pub fn actions(&self, holds: &Holds) -> Vec<PieceAction> {
        use PieceState::{Checkpoint, Draft, Halted, Running};
        let (state, has_failed) = (self.record.state, !self.index.failed.is_empty());
        let can_probe = self.holds(holds).iter().any(|(_, hold)| hold.probe.is_none());
        let can_free = can_probe || !self.index.unstarted.is_empty() || self.awaits_green();
        let is_going =
            (state == Running || (state == Checkpoint && self.record.goes_on)) && !self.is_paused();
        let step = self.checkpoint_action().filter(|_| !self.is_paused());
        let offers = [
            (PieceAction::Start, state == Draft),
            (
                PieceAction::Resume,
                (self.is_paused() && (!self.is_restoring() || self.is_restorer_held(holds)))
                    || (state == Halted && can_free),
            ),
            (PieceAction::CheckAgain, self.may_check_again()),
            (PieceAction::RetryAllFailed, has_failed && !self.is_closed()),
            (
                PieceAction::Advance,
                matches!(state, Halted | Checkpoint) || (has_failed && !self.is_finished()),
            ),
            (PieceAction::Pause, is_going),
            (PieceAction::Drain, is_going),
            (PieceAction::Checkpoint, is_going),
            (PieceAction::Stop, self.is_locked()),
            (PieceAction::AskForVerdict, self.may_ask_for_verdict()),
            (PieceAction::Close, self.is_closable()),
            (PieceAction::Reset, state != Draft && self.is_at_rest()),
        ];
        let offered = offers.into_iter().filter_map(|(action, offered)| offered.then_some(action));
        step.into_iter().chain(offered).collect()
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
