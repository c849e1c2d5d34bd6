//! What a person sees of a task or piece: its state, and which actions it offers.

use crate::Held;
use crate::flow::Agent;
use crate::flow::AgentChoice;
use crate::job::Work;
use crate::piece::Piece;
use crate::provider::Holds;
use crate::task::{Block, TaskStatus};
use crate::{
    Action, Code, FailureKind, Notice, PieceAction, PieceState, Refusal, TaskKey, TaskState,
};

impl Piece {
    pub fn task_state(&self, at: TaskKey, holds: &Holds) -> TaskState {
        match self.task(at).status() {
            TaskStatus::Pending(_) if self.awaited_hold(at, holds).is_some() => TaskState::Waiting,
            TaskStatus::Pending(_) | TaskStatus::Working { .. } if self.task(at).is_in_review() => {
                TaskState::Reviewing
            }
            // A task is never `running` without a process behind it.
            TaskStatus::Pending(_) | TaskStatus::Working { spawned: false } => TaskState::Pending,
            TaskStatus::Backoff { .. } | TaskStatus::AwaitingGreen { .. } => TaskState::Waiting,
            TaskStatus::Working { spawned: true } => TaskState::Running,
            TaskStatus::Landing { .. } => TaskState::Landing,
            TaskStatus::Failed { .. } => TaskState::Failed,
            TaskStatus::Blocked(_) => TaskState::Blocked,
            TaskStatus::Stopped { .. } => TaskState::Stopped,
            TaskStatus::Done { .. } => TaskState::Done,
            TaskStatus::Skipped { .. } => TaskState::Skipped,
        }
    }

    pub(super) fn awaited_hold<'a>(&self, at: TaskKey, holds: &'a Holds) -> Option<Held<'a>> {
        self.hold_on(at, holds).filter(|_| self.record.start.is_some() && self.index.is_ready(at))
    }

    /// The agent and model that would diagnose the task.
    pub fn diagnoser(&self, at: TaskKey) -> AgentChoice {
        let flow = self.flow();
        let of_piece = || AgentChoice { agent: flow.agent, model: flow.model.clone() };
        self.task(at).choice(flow).unwrap_or_else(of_piece)
    }

    pub(super) fn hold_on_diagnosis<'a>(&self, at: TaskKey, holds: &'a Holds) -> Option<Held<'a>> {
        self.hold_for(&self.diagnoser(at), holds)
    }

    /// The actions on the task's card, the leading one first.
    pub fn task_actions(&self, at: TaskKey, holds: &Holds) -> Vec<Action> {
        match &self.task(at).progress.job {
            _ if self.record.start.is_none() => vec![],
            Some(job) if job.stats.ignores_stop => vec![Action::ForceQuit],
            Some(job) if matches!(job.work, Work::Tidy(_)) => vec![],
            Some(job) if job.work.is_side_job() => vec![Action::Stop],
            _ if at == TaskKey::Verdict => {
                self.is_verdict_pending().then_some(Action::Stop).into_iter().collect()
            }
            _ if self.is_closed() && !self.task(at).is_done() => vec![],
            _ => self.status_actions(at, holds),
        }
    }

    /// The actions that the task offers when it has no side job. A diagnosis may recommend these.
    pub fn status_actions(&self, at: TaskKey, holds: &Holds) -> Vec<Action> {
        use Action::*;
        let task = self.task(at);
        let is_listening =
            task.live_launch().is_some_and(|job| job.pid.is_some() && job.stop.is_none())
                && !task.only_reads()
                && task.agent(self.flow()).is_some_and(Agent::takes_notes);
        let mut actions = match task.status() {
            _ if self.task_state(at, holds) == TaskState::Waiting => vec![Continue, Stop, Skip],
            TaskStatus::Pending(_)
            | TaskStatus::Backoff { .. }
            | TaskStatus::AwaitingGreen { .. } => {
                vec![Skip, Stop]
            }
            TaskStatus::Working { .. } if is_listening && task.progress.wrap_up.is_none() => {
                vec![Nudge, WrapUp, Stop]
            }
            TaskStatus::Working { .. } if is_listening => vec![Nudge, Stop],
            TaskStatus::Working { .. } | TaskStatus::Landing { .. } => vec![Stop],
            TaskStatus::Failed { failure, .. } | TaskStatus::Blocked(Block { failure, .. }) => {
                [failure.handling().actions, &[Diagnose]].concat()
            }
            TaskStatus::Stopped { .. } => vec![Continue, Retry, Land, Skip, Complete],
            TaskStatus::Skipped { .. } => vec![Retry],
            TaskStatus::Done { .. } if self.may_give_up(at) => vec![Skip],
            TaskStatus::Done { .. } if self.is_at_rest() => vec![Again],
            TaskStatus::Done { .. } => vec![],
        };
        actions.retain(|action| match action {
            Continue | TryAgain
                if matches!(
                    task.status(),
                    TaskStatus::Failed { .. } | TaskStatus::Stopped { .. }
                ) =>
            {
                task.conversation().is_some()
            }
            Land => task.progress.has_work(),
            Diagnose => {
                self.diagnoser(at).agent != Agent::SCRIPTED
                    && self.hold_on_diagnosis(at, holds).is_none()
            }
            _ => true,
        });
        actions
    }

    /// The actions that the task accepts but its card omits, because they are rare or belong to the
    /// composer or to Health.
    pub fn further_actions(&self, at: TaskKey, holds: &Holds) -> Vec<Action> {
        use Action::*;
        let (task, offered) = (self.task(at), self.task_actions(at, holds));
        let (status, progress) = (task.status(), &task.progress);
        let (is_failed, is_blocked) =
            (matches!(status, TaskStatus::Failed { .. }), matches!(status, TaskStatus::Blocked(_)));
        let is_free = progress.job.is_none();
        let has_side_job = progress.job.as_ref().is_some_and(|job| job.work.is_side_job());
        let accepted = [
            (Continue, is_free && is_failed && task.conversation().is_some()),
            (Unblock, is_free && is_blocked),
            (Ack, is_free && matches!(status, TaskStatus::Blocked(block) if !block.acknowledged)),
            (Land, is_free && (is_failed || is_blocked) && progress.has_work()),
            (Nudge, task.spec.command.is_none() && !task.is_done()),
            (TakeOver, !has_side_job && progress.has_worktree && !task.is_done()),
            (Recover, is_free && !self.index.active.contains(&at)),
            (Stop, task.ignores_stop()),
            (ForceQuit, offered.contains(&Stop)),
        ];
        let is_started = self.record.start.is_some();
        accepted
            .into_iter()
            .filter(|(action, fits)| *fits && is_started && !offered.contains(action))
            .filter(|(action, _)| at != TaskKey::Verdict || matches!(action, Stop | ForceQuit))
            .filter(|(action, _)| !self.is_closed() || matches!(action, Recover | Stop | ForceQuit))
            .map(|(action, _)| action)
            .collect()
    }

    /// Whether Retry Fresh is offered beside Retry. Without an attempt the two would be the same.
    pub fn offers_fresh_retry(&self, at: TaskKey, holds: &Holds) -> bool {
        !self.task(at).attempts.is_empty() && self.task_actions(at, holds).contains(&Action::Retry)
    }

    /// Whether a retry with another agent or model is offered.
    pub fn offers_other_agent(&self, at: TaskKey, holds: &Holds) -> bool {
        let has_model = self.task(at).doer(self.flow()).is_some_and(|it| it != Agent::SCRIPTED);
        let waits = at != TaskKey::Verdict
            && self.task_actions(at, holds).first() == Some(&Action::Continue)
            && self.task_state(at, holds) == TaskState::Waiting;
        has_model && (waits || self.offers_fresh_retry(at, holds))
    }

    pub(super) fn accepts(&self, at: TaskKey, action: Action, holds: &Holds) -> bool {
        self.task_actions(at, holds).contains(&action)
            || self.further_actions(at, holds).contains(&action)
    }

    pub(super) fn not_offered(&self, at: TaskKey, action: Action, holds: &Holds) -> Refusal {
        if self.record.start.is_none() {
            return self.draft_refusal();
        }
        if self.is_closed() {
            return self.closed_refusal();
        }
        let (id, state) = (&self.task(at).spec.id, self.task_state(at, holds));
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

    pub fn notice(&self, at: TaskKey) -> Option<Notice> {
        let task = self.task(at);
        match task.status() {
            TaskStatus::Failed { .. } | TaskStatus::Stopped { .. }
                if task.conversation().is_none() =>
            {
                Some(Notice::NoConversation)
            }
            TaskStatus::Failed { failure, .. } if failure.is(FailureKind::NeverStarted) => {
                Some(Notice::NotStarted)
            }
            TaskStatus::Failed { .. } | TaskStatus::Stopped { .. } => Some(Notice::Stopped),
            _ => None,
        }
    }

    /// The actions that the piece offers, the leading one first.
    pub fn actions(&self, holds: &Holds) -> Vec<PieceAction> {
        use PieceState::{Checkpoint, Draft, Halted, Running};
        let (state, has_failed) = (self.record.state, !self.index.failed.is_empty());
        let can_probe = self.holds(holds).iter().any(|(_, hold)| hold.probe.is_none());
        let can_free = can_probe || !self.index.unstarted.is_empty() || self.awaits_green();
        let is_going =
            (state == Running || (state == Checkpoint && self.record.goes_on)) && !self.is_paused();
        let step = self.checkpoint_action().filter(|_| !self.is_paused());
        let waits_its_turn = self.only_awaits_piece() && !self.is_paused();
        let offers = [
            (PieceAction::Start, state == Draft || (state == Running && waits_its_turn)),
            (
                PieceAction::Resume,
                (self.is_paused() && (!self.is_restoring() || self.is_restorer_held(holds)))
                    || self.is_disk_full()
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
