//! The card of a task that needs the user or has a warning: what happened, and what to type.

use console::style;
use reprise_api::{Commands, RefusedView, SettingsOf, TaskView, quote};
use reprise_core::{Action, Diagnosis, FailureKind, TaskState};

use super::task::mark_and_style;
use super::{command_list, dim, prose, sentence, warning, wrapped};
use crate::safe_text;

/// What happened to the task, as a verb phrase, if it waits for the user.
pub fn why_it_needs_user(task: &TaskView) -> Option<&'static str> {
    match task.state {
        TaskState::Failed => Some("failed"),
        TaskState::Blocked => Some("is blocked"),
        // A stopped task that has a stage needs nothing: it starts on resume, or is being
        // recovered.
        TaskState::Stopped if task.stage.is_none() => Some("was stopped"),
        _ => None,
    }
}

/// Returns no lines if there is nothing to add to the task's row.
pub fn card(task: &TaskView, commands: &Commands<'_>) -> Vec<String> {
    let Some(verb) = why_it_needs_user(task) else {
        return warning_card(task, commands);
    };
    let (mark, text_style) = mark_and_style(task.state);
    let label = task.failure.as_ref().and_then(|failure| failure.label.as_deref());
    let label = label.map(|label| format!(": {}", text_style.apply_to(label))).unwrap_or_default();
    let id = style(safe_text::line(&task.id)).bold();
    let mut lines = vec![format!("{} {id} {verb}{label}", text_style.apply_to(mark))];
    lines.extend(reason(task));
    lines.extend(task.mishap.iter().flat_map(|mishap| prose(mishap)));
    let handoff = task.attempts.last().and_then(|attempt| attempt.handoff.as_ref());
    if let Some(note) = handoff {
        lines.extend(prose(&format!("Its handoff note: {note}")));
    }
    if let Some(Diagnosis { action, explanation }) = &task.diagnosis {
        let advice = format!("Diagnosis: {} is recommended. {explanation}", action.label());
        lines.extend(prose(&advice));
    }

    let mut shown: Vec<_> = task.actions.first().copied().into_iter().collect();
    let advised = task.diagnosis.as_ref().map(|diagnosis| diagnosis.action);
    shown
        .extend(advised.filter(|action| task.actions.get(1..).is_some_and(|a| a.contains(action))));
    let mut next_commands: Vec<_> =
        shown.iter().map(|action| labelled_command(task, *action, commands)).collect();
    if let Some(worktree) = task.worktree.as_ref().filter(|_| !task.unapproved.is_empty()) {
        next_commands.push(("Its worktree", safe_text::line(worktree)));
    }
    if let Some(RefusedView { item, of, allow }) = &task.refused {
        lines.extend(prose(&format!("The sandbox kept it from {item}.")));
        let setting = format!("allow={}", allow.join(","));
        let command = match of {
            SettingsOf::Piece(_) => commands.build("config", &[&setting], ""),
            _ => commands.on_project(&format!("config --project {}", quote(&setting))),
        };
        next_commands.insert(0, ("First allow it", command));
    } else if failed_with(task, FailureKind::Permission) {
        next_commands
            .insert(0, ("First allow it", commands.build("config", &["allow=THE COMMAND"], "")));
    }
    if !task.attempts.is_empty() {
        next_commands.push(("Transcript", commands.on_task("transcript", &task.id)));
    }
    lines.extend(command_list("  ", next_commands));
    let further = task.further_actions.iter();
    let further = further.filter(|action| matches!(action, Action::Ack | Action::TakeOver));
    let others = task.actions.iter().chain(further).filter(|action| !shown.contains(action));
    let others: Vec<_> = others.map(|action| action.command()).collect();
    if !others.is_empty() {
        lines.push(dim(&format!("  Also offered: {}", others.join(", "))));
    }
    lines
}

pub fn diagnosis(task: &TaskView, diagnosis: &Diagnosis, commands: &Commands<'_>) -> Vec<String> {
    let id = style(safe_text::line(&task.id)).bold();
    let mut lines = vec![format!("{id}: {} is recommended", diagnosis.action.label())];
    lines.extend(prose(&diagnosis.explanation));
    lines.extend(command_list("  ", [labelled_command(task, diagnosis.action, commands)]));
    lines
}

pub fn taken_over(task: &TaskView, command: &str, commands: &Commands<'_>) -> Vec<String> {
    let mut lines = sentence(&format!("Task `{}` is stopped, and yours to carry on:", task.id));
    lines.extend([String::new(), format!("  {}", style(safe_text::line(command)).cyan())]);
    let ways_back = [
        (Action::Land, "Land your work, through the gate"),
        (Action::Continue, "Or give it back to the agent"),
    ];
    let ways_back = ways_back.into_iter().filter(|(action, _)| task.actions.contains(action));
    let ways_back =
        ways_back.map(|(action, label)| (label, labelled_command(task, action, commands).1));
    lines.push(String::new());
    lines.extend(command_list("", ways_back));
    lines
}

/// The card of a task that is still working, but ignores a stop or may be in a loop.
fn warning_card(task: &TaskView, commands: &Commands<'_>) -> Vec<String> {
    let (what, why) = match &task.warning {
        _ if task.actions == [Action::ForceQuit] => {
            ("ignores the request to stop", "Reprise kills no agent unless you say so.")
        }
        Some(signs) => ("may be going in circles", signs.as_str()),
        None => return Vec::new(),
    };
    let next_commands = task.actions.iter().map(|action| labelled_command(task, *action, commands));
    [warning(&format!("{} {what}", task.id), why), command_list("  ", next_commands)].concat()
}

fn failed_with(task: &TaskView, kind: FailureKind) -> bool {
    task.failure.as_ref().is_some_and(|failure| failure.kind == Some(kind))
}

fn reason(task: &TaskView) -> Vec<String> {
    let reason = task.failure.as_ref().map_or("", |failure| &failure.reason);
    if !failed_with(task, FailureKind::Question) {
        return prose(reason).collect();
    }
    let question = |line| wrapped(&format!("  {} {line}", style("?").yellow()), "    ");
    safe_text::lines(reason).filter(|line| !line.trim().is_empty()).flat_map(question).collect()
}

fn labelled_command(
    task: &TaskView,
    action: Action,
    commands: &Commands<'_>,
) -> (&'static str, String) {
    let (name, id) = (action.command(), &task.id);
    let command = match action {
        Action::Unblock if failed_with(task, FailureKind::Question) => {
            commands.build(name, &[id], " -m 'YOUR ANSWER'")
        }
        Action::Nudge => commands.build(name, &[id, "YOUR NOTE"], ""),
        _ => commands.on_task(name, id),
    };
    (action.label(), command)
}
