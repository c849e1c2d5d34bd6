//! How a piece stands, what happened, and what to type next.

use std::time::SystemTime;

use console::{Style, style};
use reprise_api::{HoldView, PieceView, TaskView};
use reprise_core::{BaseCheck, PieceAction, PieceState, TaskState, Time};

use super::{dim, duration, names, offers, prose, table, task};
use crate::safe_text;
use crate::shell::Commands;

const MOST_ROWS: usize = 50;
const MOST_CARDS: usize = 20;

pub fn status(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    let now = SystemTime::now().into();
    let mut paragraphs = vec![vec![headline(piece, now)], rows(piece, now), base_check(piece)];
    paragraphs.extend(piece.holds.iter().map(|held| hold(held, commands)));
    paragraphs
        .extend(most_pressing(piece, MOST_CARDS).filter_map(|view| task::card(view, commands)));
    paragraphs.extend([findings(piece), offers("", next_steps(piece, commands))]);
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join(&String::new())
}

/// A few lines on where an action left things.
pub fn after_action(piece: &PieceView, id: Option<&str>, commands: &Commands<'_>) -> Vec<String> {
    if piece.at_rest {
        return status(piece, commands);
    }
    let now = SystemTime::now().into();
    let acted_on = piece.tasks.iter().filter(|view| Some(view.id.as_str()) == id);
    let row = table(acted_on.map(|view| task::row(view, now)));
    [vec![headline(piece, now)], row, offers("", next_steps(piece, commands))].concat()
}

pub fn headline(piece: &PieceView, now: Time) -> String {
    let count = |state| piece.tasks.iter().filter(|task| task.state == state).count();
    let mut facts = vec![format!("{} of {} done", count(TaskState::Done), piece.tasks.len())];
    for state in [TaskState::Failed, TaskState::Blocked, TaskState::Stopped, TaskState::Skipped] {
        facts.extend((count(state) > 0).then(|| format!("{} {}", count(state), state.name())));
    }
    facts.extend(
        piece.started_at.map(|start| duration(piece.rested_at.unwrap_or(now).since(start))),
    );
    if piece.cost_usd > 0.0 {
        facts.push(format!("${:.2} estimated", piece.cost_usd.max(0.01)));
    }
    facts.extend(piece.scripted.then(|| "scripted".to_owned()));
    let name = style(safe_text::line(&piece.name)).bold();
    format!("{name}  {}  {}", state(piece.state), facts.join(" · "))
}

pub fn state(state: PieceState) -> String {
    let look = match state {
        PieceState::Draft => Style::new().dim(),
        PieceState::Paused => Style::new().yellow(),
        PieceState::Running => Style::new().blue(),
        PieceState::Halted => Style::new().red(),
        PieceState::Review | PieceState::Done => Style::new().green(),
    };
    look.apply_to(state.name()).to_string()
}

/// At most `count` tasks, in file order, so that a huge piece still fits a few screens.
fn most_pressing(piece: &PieceView, count: usize) -> impl Iterator<Item = &TaskView> {
    let mut tasks: Vec<_> = piece.tasks.iter().collect();
    tasks.sort_by_key(|view| match view.state {
        TaskState::Failed | TaskState::Blocked => 0,
        TaskState::Stopped if !view.attempts.is_empty() => 1,
        TaskState::Running | TaskState::Landing | TaskState::Waiting => 2,
        TaskState::Stopped => 3,
        TaskState::Pending | TaskState::Done | TaskState::Skipped => 4,
    });
    tasks.truncate(count);
    tasks.sort_by_key(|view| view.position);
    tasks.into_iter()
}

fn rows(piece: &PieceView, now: Time) -> Vec<String> {
    let mut lines = table(most_pressing(piece, MOST_ROWS).map(|view| task::row(view, now)));
    if piece.tasks.len() > MOST_ROWS {
        let more = piece.tasks.len() - MOST_ROWS;
        lines.push(dim(&format!("  and {more} more, which --json lists")));
    }
    lines
}

fn warning(title: &str, text: &str) -> Vec<String> {
    let title = format!("{} {}", style("!").yellow(), style(safe_text::line(title)).bold());
    [title].into_iter().chain(prose(text)).collect()
}

fn base_check(piece: &PieceView) -> Vec<String> {
    match &piece.base_check {
        Some(BaseCheck::Failed { reason }) => {
            warning("The base fails its check, before any task has touched it", reason)
        }
        _ => Vec::new(),
    }
}

fn hold(hold: &HoldView, commands: &Commands<'_>) -> Vec<String> {
    let mut lines = warning(&hold.title, &format!("{}\n{}", hold.reason, hold.fix));
    if hold.probing {
        lines.push(dim("  One task has gone ahead to check."));
    } else {
        lines.extend(offers("  ", vec![("Check Again", commands.on_piece("resume"))]));
    }
    lines
}

fn findings(piece: &PieceView) -> Vec<String> {
    let mut lines = Vec::new();
    let waiting = piece.tasks.iter().filter(|view| task::mishap(view).is_some()).count();
    if waiting > MOST_CARDS {
        lines.push(format!("{waiting} tasks need you in all. --json gives each one's reason."));
    }
    let by_hand = piece.tasks.iter().filter(|task| task.accepted_by_hand);
    let by_hand: Vec<_> = by_hand.map(|task| task.id.as_str()).collect();
    if !by_hand.is_empty() {
        lines.push(format!("Accepted by hand, without the gate: {}.", names(by_hand.into_iter())));
    }
    if let Some(billing) = &piece.billing {
        lines.push(format!("Billing: {}.", safe_text::line(billing)));
    }
    if piece.state == PieceState::Review {
        let branch = style(safe_text::line(&piece.branch)).bold();
        lines.push(match piece.tasks.iter().any(|task| task.commit.is_some()) {
            true => format!("The work is on the branch {branch}."),
            false => format!("No task landed a commit on the branch {branch}."),
        });
    }
    lines
}

fn next_steps(piece: &PieceView, commands: &Commands<'_>) -> Vec<(&'static str, String)> {
    if !piece.at_rest {
        return vec![("Follow it", commands.on_piece("wait"))];
    }
    let failed = piece.tasks.iter().filter(|task| task.state == TaskState::Failed).count();
    let step = |action: &PieceAction| match action {
        PieceAction::Start => Some(("Start", "start")),
        PieceAction::Resume => Some(("Resume", "resume")),
        PieceAction::RetryAllFailed if failed > 1 => {
            Some(("Retry All Failed", "retry --all-failed"))
        }
        PieceAction::Advance => Some(("Continue to Review", "advance")),
        // A lone failure carries its own command.
        _ => None,
    };
    let steps = piece.actions.iter().filter_map(step);
    let mut steps: Vec<_> = steps.map(|(label, name)| (label, commands.on_piece(name))).collect();
    let landed = piece.tasks.iter().any(|task| task.commit.is_some());
    if let Some(base) = piece.base.as_ref().filter(|_| landed && piece.state == PieceState::Review)
    {
        steps
            .push(("See the changes", commands.git("diff", &format!("{base}...{}", piece.branch))));
    }
    steps
}
