//! A task as a row of a table.

use std::time::Duration;

use console::{Style, style};
use reprise_api::{AttemptView, TaskView};
use reprise_core::{Recovery, TaskState, Time};

use super::{counted, dim, duration};
use crate::safe_text;

pub(super) fn mark_and_style(state: TaskState) -> (&'static str, Style) {
    match state {
        TaskState::Pending => ("○", Style::new().dim()),
        TaskState::Running | TaskState::Reviewing | TaskState::Landing => {
            ("●", Style::new().blue())
        }
        TaskState::Waiting => ("◌", Style::new().yellow()),
        TaskState::Failed => ("✗", Style::new().red()),
        TaskState::Blocked => ("!", Style::new().yellow()),
        TaskState::Stopped => ("■", Style::new().yellow()),
        TaskState::Done => ("✓", Style::new().green()),
        TaskState::Skipped => ("–", Style::new().dim()),
    }
}

pub fn row(task: &TaskView, now: Time) -> [String; 4] {
    let at_work = task.attempts.last().filter(|_| task.state == TaskState::Running);
    let settled = matches!(task.state, TaskState::Done | TaskState::Skipped);
    let idle = task.stage.is_none() && task.failure.is_none();
    let details = [
        (task.title != task.id && (settled || idle)).then(|| task.title.clone()),
        task.failure.as_ref().and_then(|failure| failure.label.clone()),
        task.stage.clone(),
        task.waiting_until.map(|until| format!("{} left", duration(until.since(now)))),
        (task.attempts.len() > 1).then(|| format!("attempt {}", task.attempts.len())),
        at_work.map(|attempt| duration(time_at_work(attempt, now))),
        task.stand_in.clone(),
        task.accepted_by_hand.then(|| "accepted by hand".to_owned()),
        task.acknowledged.then(|| "acknowledged".to_owned()),
        (!task.inbox.is_empty()).then(|| format!("{} unread", counted(task.inbox.len(), "nudge"))),
    ];
    let details = details.into_iter().flatten().chain(task.recoveries.iter().map(recovery));
    let alerts = [
        task.silent_since.map(|since| format!("silent for {}", duration(now.since(since)))),
        task.warning.as_ref().map(|_| "may be going in circles".to_owned()),
    ];
    let alerts = alerts.into_iter().flatten().map(|alert| style(alert).yellow().to_string());
    let details = Some(dim(&details.collect::<Vec<_>>().join(" · "))).filter(|all| !all.is_empty());
    cells(task, alerts.chain(details).collect::<Vec<_>>().join(" · "))
}

/// `None` for a task that is finished.
pub fn frontier_row(task: &TaskView, now: Time) -> Option<[String; 4]> {
    let left = task.waiting_until.map(|until| format!(" · {} left", duration(until.since(now))));
    Some(cells(task, safe_text::line(task.frontier.as_ref()?) + &left.unwrap_or_default()))
}

fn cells(task: &TaskView, details: String) -> [String; 4] {
    let (mark, text_style) = mark_and_style(task.state);
    [
        // The position is shown because stages refer to other tasks by it.
        dim(&format!("{:>2}", task.position)),
        format!("{} {}", text_style.apply_to(mark), safe_text::line(&task.id)),
        text_style.apply_to(task.state.name()).to_string(),
        details,
    ]
}

fn time_at_work(attempt: &AttemptView, now: Time) -> Duration {
    now.since(attempt.started_at).saturating_sub(Duration::from_secs(attempt.idle_seconds.into()))
}

fn recovery(Recovery { label, count, limit, .. }: &Recovery) -> String {
    match limit {
        Some(limit) => format!("{label} ({count} of {limit})"),
        None => format!("{label} ({count})"),
    }
}
