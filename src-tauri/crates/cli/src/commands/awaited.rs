//! `nudge`, `diagnose` and `take-over`: the actions that have an answer to wait for.

use std::time::{Duration, Instant};

use reprise_api::{GetPiece, PieceView, TaskView};
use reprise_core::flow::Agent;
use reprise_core::{Action, Code, Refusal, TaskCommand, TaskState};
use serde::Serialize;

use super::steer::act;
use crate::args::TaskName;
use crate::context::{Context, task_of};
use crate::exit::CommandResult;
use crate::follow::Changes;
use crate::{output, show};

/// An agent reads a note between two tool calls, and one call can take minutes.
const RECEIPT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Serialize)]
struct Nudged<'a> {
    received: bool,
    #[serde(flatten)]
    piece: &'a PieceView,
}

pub fn nudge(context: &Context, name: &TaskName, text: &str) -> CommandResult {
    let is_unread = |task: &TaskView| task.inbox.iter().any(|note| note == text);
    let is_listening =
        |task: &TaskView| task.pid.is_some() && task.agent.is_some_and(Agent::takes_notes);
    let view = act(context, name, TaskCommand::Nudge { text: text.to_owned() })?;
    let deadline = Some(Instant::now() + RECEIPT_TIMEOUT);
    let view = wait_while(context, view, &name.id, deadline, |task| {
        is_unread(task) && is_listening(task)
    })?;
    let task = task_of(&view, &name.id)?;
    let message = match (is_unread(task), is_listening(task)) {
        (false, _) => "Your nudge has reached the agent.",
        (true, true) => {
            "Your nudge waits in the inbox. The agent reads it after its current step, \
             and the events then show the receipt."
        }
        (true, false) => "Your nudge waits in the inbox, for the task's next launch.",
    };
    context.print(&Nudged { received: !is_unread(task), piece: &view }, || show::sentence(message))
}

pub fn diagnose(context: &Context, name: &TaskName) -> CommandResult {
    let view = act(context, name, TaskCommand::Diagnose)?;
    let waiting = "A read-only agent is studying the evidence. Ctrl-C only stops the waiting.";
    output::notice(waiting, context.json);
    let is_being_diagnosed = |task: &TaskView| {
        matches!(task.state, TaskState::Failed | TaskState::Blocked)
            && !task.actions.contains(&Action::Diagnose)
    };
    let view = wait_while(context, view, &name.id, None, is_being_diagnosed)?;
    let task = task_of(&view, &name.id)?;
    let refusal = match (&task.mishap, &task.diagnosis) {
        (None, Some(diagnosis)) => {
            return context
                .print(&view, || show::card::diagnosis(task, diagnosis, &context.commands(&view)));
        }
        (Some(mishap), _) => Refusal::new(Code::AgentUnavailable, mishap)
            .hint("The task is as it was. Diagnose it again, or read its transcript."),
        (None, None) => {
            let message = format!("Task `{}` has moved on, and has no diagnosis.", task.id);
            Refusal::new(Code::StaleView, message).hint("Look at it again.")
        }
    };
    Err(refusal.into())
}

pub fn take_over(context: &Context, name: &TaskName) -> CommandResult {
    let view = act(context, name, TaskCommand::TakeOver)?;
    let (task, commands) = (task_of(&view, &name.id)?, context.commands(&view));
    let refusal = match (&task.take_over, task.state) {
        (Some(command), _) => {
            return context.print(&view, || show::card::taken_over(task, command, &commands));
        }
        (None, TaskState::Running | TaskState::Landing) => {
            let message = format!("Task `{}` was asked to stop, and has not yet.", task.id);
            let force = commands.on_task("force-quit", &task.id);
            Refusal::new(Code::NotAtRest, message)
                .hint(format!("Take it over again in a moment, or end it with `{force}`."))
        }
        (None, state) => {
            let message =
                format!("Task `{}` is {}, with nothing to take over.", task.id, state.name());
            Refusal::new(Code::NotOffered, message).hint("Look at it again.")
        }
    };
    Err(refusal.into())
}

fn wait_while(
    context: &Context,
    mut view: PieceView,
    id: &str,
    deadline: Option<Instant>,
    condition: impl Fn(&TaskView) -> bool,
) -> Result<PieceView, Refusal> {
    let mut changes: Option<Changes> = None;
    while condition(task_of(&view, id)?)
        && deadline.is_none_or(|deadline| Instant::now() < deadline)
    {
        match &mut changes {
            // The view is read again once the feed is open, so that no change is missed in between.
            None => changes = Some(Changes::open(&context.engine)?),
            Some(changes) => {
                if !changes.next(&context.engine, Some(view.id), deadline)?.events {
                    continue;
                }
            }
        }
        view = context.engine.call(GetPiece { piece: view.id })?;
    }
    Ok(view)
}
