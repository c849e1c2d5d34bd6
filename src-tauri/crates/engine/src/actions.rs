//! The user's actions on pieces and tasks. Each is stored at once, but its reply may wait a little
//! so that it shows the effect.

use std::time::Duration;

use reprise_api::QueuePiece;
use reprise_api::{ActOnPiece, ActOnTask, PieceView, TaskView};
use reprise_core::TurnRequest;
use reprise_core::{
    Action, Code, Environment, FailureKind, Input, Piece, PieceAction, PieceCommand, Refusal, Task,
    TaskState,
};

use crate::handle::Handle;
use crate::{housekeeping, starting, views};

const STOP_TIMEOUT: Duration = Duration::from_secs(3);
/// This allows for every signal of a graceful stop, since two processes must not share a
/// conversation.
const TAKE_OVER_TIMEOUT: Duration = Duration::from_secs(20);
const GIT_TIMEOUT: Duration = Duration::from_secs(60);

pub fn on_piece(
    handle: &Handle,
    ActOnPiece { piece, action }: ActOnPiece,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    if matches!(action, PieceAction::Start | PieceAction::Resume) {
        crate::health::check_room(handle, piece)?;
    }
    let Some(command) = action.command() else {
        match action {
            PieceAction::Start => {
                starting::start(handle, piece, TurnRequest::default(), environment)?
            }
            _ => housekeeping::reset(handle, piece)?,
        }
        return views::of_piece(handle, piece);
    };
    if matches!(command, PieceCommand::Resume | PieceCommand::CheckAgain) {
        starting::ask_who_pays(handle, piece, &environment)?;
    }
    handle.apply_from(&environment, piece, Input::Steer { piece, command })?;
    if matches!(
        command,
        PieceCommand::Stop | PieceCommand::ForceQuit | PieceCommand::Advance | PieceCommand::Close
    ) {
        handle.wait_until(STOP_TIMEOUT, |world| {
            let has_stopped = |task: &Task| task.progress.job.is_none();
            // Continue to Review may start a verdict, which the reply does not wait for.
            let awaits_verdict = |piece: &Piece| {
                command == PieceCommand::Advance
                    && piece.is_verdict_pending()
                    && piece.tasks().iter().all(has_stopped)
            };
            world.piece(piece).is_ok_and(|piece| piece.is_at_rest() || awaits_verdict(piece))
        });
    }
    if matches!(command, PieceCommand::Pause | PieceCommand::Drain | PieceCommand::Checkpoint) {
        // The reply waits until each launch that was just ordered is either running or put back.
        let is_settled = |task: &Task| task.live_launch().is_none_or(|job| job.pid.is_some());
        handle.wait_until(STOP_TIMEOUT, |world| {
            world.piece(piece).is_ok_and(|piece| piece.all_tasks().all(is_settled))
        });
    }
    views::of_piece(handle, piece)
}

pub fn queue(
    handle: &Handle,
    QueuePiece { piece, turn }: QueuePiece,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    crate::health::check_room(handle, piece)?;
    starting::start(handle, piece, turn, environment)?;
    views::of_piece(handle, piece)
}

pub fn on_task(
    handle: &Handle,
    call: ActOnTask,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    let ActOnTask { piece, task, command, seen } = call;
    let (action, id) = (command.action(), task.clone());
    handle.apply_from(&environment, piece, Input::Act { piece, task, command, seen })?;
    let timeout = match action {
        Action::Stop | Action::ForceQuit => STOP_TIMEOUT,
        Action::TakeOver => TAKE_OVER_TIMEOUT,
        Action::Complete | Action::Recover => GIT_TIMEOUT,
        _ => return views::of_piece(handle, piece),
    };
    handle.wait_for_job(piece, &id, timeout);
    let view = views::of_piece(handle, piece)?;
    let refusal =
        view.tasks.iter().find(|task| task.id == id).and_then(|task| late_refusal(action, task));
    refusal.map_or(Ok(view), Err)
}

/// Returns the refusal of an action that was accepted, but that git then could not carry out.
fn late_refusal(action: Action, task: &TaskView) -> Option<Refusal> {
    match action {
        Action::Complete if matches!(task.state, TaskState::Failed | TaskState::Blocked) => {
            let failure = task.failure.as_ref()?;
            let hint = match failure.kind {
                Some(FailureKind::ProtectedPath | FailureKind::SuspectFiles) => {
                    "Approve that change, and the work goes to the gate."
                }
                _ => "Its work is kept. Put that right in its worktree, or retry the task.",
            };
            Some(
                Refusal::new(
                    Code::Conflict,
                    format!("Task `{}` cannot be marked completed. {}", task.id, failure.reason),
                )
                .hint(hint),
            )
        }
        Action::Recover => Some(
            Refusal::new(Code::RepositoryNotReady, task.mishap.as_ref()?)
                .hint("Put that right and recover it again, or retry it fresh."),
        ),
        _ => None,
    }
}
