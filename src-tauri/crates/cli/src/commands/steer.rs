//! The actions on a piece and on a task, and the confirmations that some of them need.

use std::process::ExitCode;

use reprise_api::{ActOnPiece, ActOnTask, GetDependents, GetPiece, PieceView};
use reprise_core::{Action, PieceAction, PieceId, Refusal, TaskCommand, TaskState};

use crate::args::{RetryArgs, TaskName};
use crate::context::{Context, or_unknown_option};
use crate::exit::Outcome;
use crate::{output, show};

pub fn piece(context: &Context, name: &str, action: PieceAction) -> Outcome {
    let piece = context.piece(name)?;
    if action == PieceAction::Advance {
        confirm_advance(context, piece)?;
    }
    report(context, &context.engine.call_once(ActOnPiece { piece, action })?, None)
}

pub fn task(context: &Context, name: TaskName, command: TaskCommand) -> Outcome {
    let piece = context.piece(&name.piece)?;
    let seen = confirm_task(context, piece, &name.id, command.action())?;
    let view = context.engine.call_once(ActOnTask { piece, task: name.id.clone(), command, seen });
    report(context, &view.map_err(|refusal| or_unknown_option(refusal, &name.id))?, Some(&name.id))
}

pub fn retry(context: &Context, args: RetryArgs) -> Outcome {
    let Some(id) = args.task else {
        return piece(context, &args.piece.name, PieceAction::RetryAllFailed);
    };
    let agent = args.agent.map(|agent| agent.parse()).transpose()?;
    let command = TaskCommand::Retry { fresh: args.fresh, agent, model: args.model };
    task(context, TaskName { piece: args.piece.name, id }, command)
}

/// Returns the revision that was confirmed, so that a task that changes meanwhile is left alone.
/// An action that is not offered is not asked about: the engine's refusal says more.
fn confirm_task(
    context: &Context,
    piece: PieceId,
    id: &str,
    action: Action,
) -> Result<Option<u32>, Refusal> {
    if context.yes || !matches!(action, Action::Again | Action::Skip) {
        return Ok(None);
    }
    let view = context.engine.call(GetPiece { piece })?;
    let task = view.tasks.iter().find(|task| task.id == id && task.actions.contains(&action));
    let Some(task) = task else {
        return Ok(None);
    };
    if action == Action::Again {
        let effect = format!(
            "Task `{id}` is done and would run again. \
             The old attempt is kept, and finished dependents are not run again."
        );
        context.confirm(&effect, &format!("Run task {} again?", task.position))?;
        return Ok(Some(task.revision));
    }
    let dependents = context.engine.call(GetDependents { piece, task: id.to_owned() })?;
    if dependents.is_empty() {
        return Ok(None);
    }
    let names = show::names(dependents.iter().map(String::as_str));
    let effect = format!("Skipping `{id}` also skips what depends on it: {names}.");
    context.confirm(&effect, &format!("Skip {} tasks?", dependents.len() + 1))?;
    Ok(Some(task.revision))
}

fn confirm_advance(context: &Context, piece: PieceId) -> Result<(), Refusal> {
    let view = context.engine.call(GetPiece { piece })?;
    let live = view.tasks.iter().filter(|task| task.state == TaskState::Running);
    let live: Vec<_> = live.map(|task| task.id.as_str()).collect();
    if live.is_empty() || !view.actions.contains(&PieceAction::Advance) {
        return Ok(());
    }
    let effect = format!(
        "Continuing to review stops the work on {}, and skips whatever is unfinished.",
        show::names(live.into_iter())
    );
    context.confirm(&effect, "Continue to review?")
}

fn report(context: &Context, piece: &PieceView, task: Option<&str>) -> Outcome {
    if context.json {
        output::json(piece)?;
    } else {
        output::lines(show::piece::after_action(piece, task, &context.commands(piece)))?;
    }
    Ok(ExitCode::SUCCESS)
}
