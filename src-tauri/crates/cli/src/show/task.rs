//! A task as a row of a table, and as a card when it needs a person.

use console::{Style, style};
use reprise_api::TaskView;
use reprise_core::{TaskState, Time};

use super::{dim, duration, offers, prose};
use crate::safe_text;
use crate::shell::Commands;

fn look_of(state: TaskState) -> (&'static str, Style) {
    match state {
        TaskState::Pending => ("○", Style::new().dim()),
        TaskState::Running | TaskState::Landing => ("●", Style::new().blue()),
        TaskState::Waiting => ("◌", Style::new().yellow()),
        TaskState::Failed => ("✗", Style::new().red()),
        TaskState::Blocked => ("!", Style::new().yellow()),
        TaskState::Stopped => ("■", Style::new().yellow()),
        TaskState::Done => ("✓", Style::new().green()),
        TaskState::Skipped => ("–", Style::new().dim()),
    }
}

pub fn row(task: &TaskView, now: Time) -> [String; 4] {
    let (mark, look) = look_of(task.state);
    let at_work = task.attempts.last().filter(|_| task.state == TaskState::Running);
    let settled = matches!(task.state, TaskState::Done | TaskState::Skipped);
    let idle = task.stage.is_none() && task.failure.is_none();
    let details = [
        (task.title != task.id && (settled || idle)).then(|| task.title.clone()),
        task.failure.as_ref().and_then(|failure| failure.label.clone()),
        task.stage.clone(),
        task.waiting_until.map(|until| format!("{} left", duration(until.since(now)))),
        (task.attempts.len() > 1).then(|| format!("attempt {}", task.attempts.len())),
        at_work.map(|attempt| duration(now.since(attempt.started_at))),
        task.accepted_by_hand.then(|| "accepted by hand".to_owned()),
    ];
    [
        // Stages speak of other tasks by their positions.
        dim(&format!("{:>2}", task.position)),
        format!("{} {}", look.apply_to(mark), safe_text::line(&task.id)),
        look.apply_to(task.state.name()).to_string(),
        dim(&details.into_iter().flatten().collect::<Vec<_>>().join(" · ")),
    ]
}

/// What happened to it, if it waits for a person.
pub fn mishap(task: &TaskView) -> Option<&'static str> {
    match task.state {
        TaskState::Failed => Some("failed"),
        TaskState::Blocked => Some("is blocked"),
        TaskState::Stopped => Some("was stopped"),
        _ => None,
    }
}

/// The mishap, its reason and what to type.
pub fn card(task: &TaskView, commands: &Commands<'_>) -> Option<Vec<String>> {
    let verb = mishap(task)?;
    let (mark, look) = look_of(task.state);
    let label = task.failure.as_ref().and_then(|failure| failure.label.as_deref());
    let label = label.map(|label| format!(": {}", look.apply_to(label))).unwrap_or_default();
    let id = style(safe_text::line(&task.id)).bold();
    let mut lines = vec![format!("{} {id} {verb}{label}", look.apply_to(mark))];
    lines.extend(task.failure.iter().flat_map(|failure| prose(&failure.reason)));

    let mut to_type = Vec::new();
    if let Some(leading) = task.actions.first() {
        to_type.push((leading.label(), commands.on_task(leading.command(), &task.id)));
    }
    if !task.attempts.is_empty() {
        to_type.push(("Transcript", commands.on_task("transcript", &task.id)));
    }
    lines.extend(offers("  ", to_type));
    let others: Vec<_> = task.actions.iter().skip(1).map(|action| action.command()).collect();
    if !others.is_empty() {
        lines.push(dim(&format!("  Also offered: {}", others.join(", "))));
    }
    Some(lines)
}
