//! The actions on a piece and on a task, and the confirmations that some of them need.

use reprise_api::{ActOnPiece, ActOnTask, GetDependents, GetPiece, PieceView, TaskView};
use reprise_api::{QueuePiece, Reassign};
use reprise_core::TurnRequest;
use reprise_core::{Action, PieceAction, PieceId, Refusal, TaskCommand};

use super::{billing, run};
use crate::args::{PieceOrTask, RetryArgs, TaskName};
use crate::context::{Context, or_unknown_option};
use crate::exit::CommandResult;
use crate::show;

pub fn piece(context: &Context, name: &str, action: PieceAction) -> CommandResult {
    let piece = context.piece(name)?;
    if action == PieceAction::Reset {
        confirm_reset(context, piece)?;
    }
    print_outcome(context, &context.engine.call_once(ActOnPiece { piece, action })?)
}

pub fn start(context: &Context, name: &str, turn: TurnRequest) -> CommandResult {
    let before = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    let is_draft = before.started_at.is_none() && before.actions.contains(&PieceAction::Start);
    billing::announce(context, before.billing.as_deref().filter(|_| is_draft));
    let view = context.engine.call_once(QueuePiece { piece: before.id, turn })?;
    if is_draft {
        run::print_start_warnings(context, &view)?;
    }
    print_outcome(context, &view)
}

fn print_outcome(context: &Context, view: &PieceView) -> CommandResult {
    context.print(view, || show::piece::after_action(view, None, &context.commands(view)))
}

pub fn task(context: &Context, name: &TaskName, command: TaskCommand) -> CommandResult {
    let action = command.action();
    let view = act(context, name, command)?;
    context.print(&view, || {
        let outcome = show::piece::after_action(&view, Some(&name.id), &context.commands(&view));
        let is_recovered = |task: &&TaskView| task.id == name.id && task.stage.is_none();
        let Some(task) = view.tasks.iter().find(is_recovered).filter(|_| action == Action::Recover)
        else {
            return outcome;
        };
        let place =
            task.worktree.as_ref().map(|path| format!(" Its worktree is in place at `{path}`."));
        show::with_heading(
            &format!("Task `{}` is sound.{}", task.id, place.unwrap_or_default()),
            outcome,
        )
    })
}

pub fn act(context: &Context, name: &TaskName, command: TaskCommand) -> Result<PieceView, Refusal> {
    let piece = context.piece(&name.piece)?;
    let seen = confirm_task(context, piece, &name.id, command.action())?;
    let view = context.engine.call_once(ActOnTask { piece, task: name.id.clone(), command, seen });
    view.map_err(|refusal| or_unknown_option(refusal, &name.id))
}

pub fn stop(context: &Context, target: PieceOrTask, force: bool) -> CommandResult {
    let (action, command) = match force {
        true => (PieceAction::ForceQuit, TaskCommand::ForceQuit),
        false => (PieceAction::Stop, TaskCommand::Stop),
    };
    match target.task {
        Some(id) => task(context, &TaskName { piece: target.piece, id }, command),
        None => piece(context, &target.piece, action),
    }
}

pub fn retry(context: &Context, args: RetryArgs) -> CommandResult {
    let agent = args.agent.map(|agent| agent.parse()).transpose()?;
    let Some(id) = args.task else {
        if agent.is_none() && args.model.is_none() {
            return piece(context, &args.piece.name, PieceAction::RetryAllFailed);
        }
        let (piece, model, all_failed) =
            (context.piece(&args.piece.name)?, args.model, args.all_failed);
        return print_outcome(
            context,
            &context.engine.call_once(Reassign { piece, agent, model, all_failed })?,
        );
    };
    let command = TaskCommand::Retry { fresh: args.fresh, agent, model: args.model };
    task(context, &TaskName { piece: args.piece.name, id }, command)
}

/// Asks before `again` and `skip`. Returns the revision that was confirmed, so that the engine
/// refuses if the task has changed meanwhile. It does not ask about an action that is not offered,
/// since the engine's refusal explains more.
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

/// It does not ask if the piece offers no reset, since the engine's refusal explains more.
fn confirm_reset(context: &Context, piece: PieceId) -> Result<(), Refusal> {
    let view = context.engine.call(GetPiece { piece })?;
    if !view.actions.contains(&PieceAction::Reset) {
        return Ok(());
    }
    context.confirm(&show::confirmation::for_reset(&view), &format!("Reset {}?", view.name))
}
