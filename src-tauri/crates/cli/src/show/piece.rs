//! How a piece stands, what happened, and what to type next.

use std::time::SystemTime;

use console::{Style, style};
use reprise_api::{Commands, PieceView, TaskView};
use reprise_core::{Action, Conclusion, PieceAction, PieceState, TaskState, Time};

use super::{
    card, checkpoint, command_list, dim, duration, gate, limits, names, paragraphs, table, task,
    task_item,
};
use crate::actions::piece_command;
use crate::safe_text;

const MAX_ROWS: usize = 50;
const MAX_CARDS: usize = 20;
const MAX_NOTES: usize = 20;

pub fn status(piece: &PieceView, commands: &Commands<'_>) -> Vec<String> {
    let now = SystemTime::now().into();
    let phases = checkpoint::phases(piece).into_iter().collect();
    let head = [vec![headline(piece, now)], phases, limits::pause(piece, now)].concat();
    let mut parts = vec![
        head,
        rows(piece, now),
        gate::activity(piece),
        gate::red_tip(piece, commands),
        gate::final_check(piece.final_check.as_ref()),
    ];
    parts.extend(piece.holds.iter().map(|hold| limits::hold(hold, commands, now)));
    parts.extend(most_urgent(piece, MAX_CARDS).map(|view| card::card(view, commands)));
    parts.extend([
        notes("Nudges in the inbox", piece, |view| view.inbox.iter().collect()),
        match &piece.checkpoint {
            Some(open) => checkpoint::report(piece, open, commands),
            None => notes("Decisions that agents made", piece, |view| {
                view.attempts.iter().flat_map(|attempt| &attempt.decisions).collect()
            }),
        },
        piece.verdict.as_ref().map(checkpoint::verdict).unwrap_or_default(),
        closing_lines(piece, now),
        super::forge::needs(piece, commands),
        command_list("", next_steps(piece, commands)),
    ]);
    paragraphs(parts)
}

/// Why each unfinished task did or did not start.
pub fn frontier(piece: &PieceView) -> Vec<String> {
    let now = SystemTime::now().into();
    let mut rows = table(piece.tasks.iter().filter_map(|view| task::frontier_row(view, now)));
    if rows.is_empty() {
        rows.push("No task is unfinished.".to_owned());
    }
    paragraphs([[vec![headline(piece, now)], limits::pause(piece, now)].concat(), rows])
}

/// A few lines on the piece's state after an action.
pub fn after_action(piece: &PieceView, id: Option<&str>, commands: &Commands<'_>) -> Vec<String> {
    if piece.at_rest {
        return status(piece, commands);
    }
    let now = SystemTime::now().into();
    let acted_on = piece.tasks.iter().filter(|view| Some(view.id.as_str()) == id);
    let row = table(acted_on.map(|view| task::row(view, now)));
    let ignores_stop =
        |view: &&TaskView| view.actions == [Action::ForceQuit] && id.is_none_or(|id| id == view.id);
    let ignoring_stop = most_urgent(piece, MAX_CARDS).filter(ignores_stop);
    let cards = ignoring_stop.flat_map(|view| card::card(view, commands)).collect();
    let slowed = piece.pause_reason.iter().cloned().chain(limits::waits(piece, now));
    let next = command_list("", next_steps(piece, commands));
    [
        vec![headline(piece, now)],
        slowed.flat_map(|line| super::sentence(&line)).collect(),
        row,
        cards,
        next,
    ]
    .concat()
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
    facts.extend(limits::cost(piece));
    facts.extend(piece.being_judged.then(|| "being judged".to_owned()));
    facts.extend(piece.scripted.then(|| "scripted".to_owned()));
    let name = style(safe_text::line(&piece.name)).bold();
    format!("{name}  {}  {}", state(piece.state), facts.join(" · "))
}

pub fn state(state: PieceState) -> String {
    let text_style = match state {
        PieceState::Draft => Style::new().dim(),
        PieceState::Paused | PieceState::Checkpoint => Style::new().yellow(),
        PieceState::Running => Style::new().blue(),
        PieceState::Halted => Style::new().red(),
        PieceState::Review | PieceState::Done => Style::new().green(),
    };
    text_style.apply_to(state.name()).to_string()
}

/// Picks the `count` most urgent tasks and returns them in file order, so that a huge piece still
/// fits on a few screens.
fn most_urgent(piece: &PieceView, count: usize) -> impl Iterator<Item = &TaskView> {
    let mut tasks: Vec<_> = piece.tasks.iter().collect();
    tasks.sort_by_key(|view| match view.state {
        TaskState::Failed | TaskState::Blocked => 0,
        TaskState::Stopped if !view.attempts.is_empty() => 1,
        TaskState::Running | TaskState::Reviewing | TaskState::Landing | TaskState::Waiting => 2,
        TaskState::Stopped => 3,
        TaskState::Pending | TaskState::Done | TaskState::Skipped => 4,
    });
    tasks.truncate(count);
    tasks.sort_by_key(|view| view.position);
    tasks.into_iter()
}

fn rows(piece: &PieceView, now: Time) -> Vec<String> {
    let mut lines = table(most_urgent(piece, MAX_ROWS).map(|view| task::row(view, now)));
    if piece.tasks.len() > MAX_ROWS {
        let more = piece.tasks.len() - MAX_ROWS;
        lines.push(dim(&format!("  and {more} more, which --json lists")));
    }
    lines
}

/// A titled list of the notes that `of` finds in each task.
fn notes(title: &str, piece: &PieceView, of: fn(&TaskView) -> Vec<&String>) -> Vec<String> {
    let all =
        piece.tasks.iter().flat_map(|view| of(view).into_iter().map(move |note| (view, note)));
    let all: Vec<_> = all.collect();
    if all.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![format!("{title}:")];
    for (view, note) in all.iter().take(MAX_NOTES) {
        lines.extend(task_item(&view.id, note));
    }
    if all.len() > MAX_NOTES {
        lines.push(dim(&format!("  and {} more, which --json lists", all.len() - MAX_NOTES)));
    }
    lines
}

fn closing_lines(piece: &PieceView, now: Time) -> Vec<String> {
    let mut lines = Vec::new();
    let waiting = piece.tasks.iter().filter(|view| card::why_it_needs_user(view).is_some()).count();
    if waiting > MAX_CARDS {
        lines.push(format!("{waiting} tasks need you in all. --json gives each one's reason."));
    }
    let by_hand = piece.tasks.iter().filter(|task| task.accepted_by_hand);
    let by_hand: Vec<_> = by_hand.map(|task| task.id.as_str()).collect();
    if !by_hand.is_empty() {
        lines.push(format!("Accepted by hand, without the gate: {}.", names(by_hand.into_iter())));
    }
    lines.extend(piece.gate_skipped.then(|| "It was sent on without the gate.".to_owned()));
    lines.extend(limits::account(piece, now));
    let branch = style(safe_text::line(&piece.branch)).bold();
    lines.extend(match (piece.state, piece.tasks.iter().any(|task| task.commit.is_some())) {
        (PieceState::Review, true) => Some(format!("The work is on the branch {branch}.")),
        (PieceState::Review, false) => {
            Some(format!("No task landed a commit on the branch {branch}."))
        }
        (PieceState::Done, _) => piece.conclusion.as_ref().map(|conclusion| match conclusion {
            Conclusion::Merged { into } => {
                format!("The branch {branch} has been merged into {}.", safe_text::line(into))
            }
            Conclusion::Sent { pull_request } => {
                let (remote, url) =
                    (&pull_request.remote, pull_request.url.as_deref().unwrap_or_default());
                let place = safe_text::line(format!("{remote}. {url}").trim_end());
                format!("The branch {branch} has been pushed to {place}")
            }
            Conclusion::Closed => format!("It is closed. Its branch {branch} stays."),
        }),
        _ => None,
    });
    lines.extend(piece.forge.as_ref().map(|forge| safe_text::line(&super::forge::summary(forge))));
    lines
}

fn next_steps<'a>(piece: &'a PieceView, commands: &Commands<'_>) -> Vec<(&'a str, String)> {
    let mut steps = Vec::new();
    if let Some(open) = piece.checkpoint.as_ref().filter(|it| piece.actions.contains(&it.action)) {
        steps.push((open.button.as_str(), commands.on_piece("resume")));
        if open.action == PieceAction::ApprovePlan {
            steps.push(("Replan", commands.build("replan", &[], " -m 'WHAT TO CHANGE'")));
            steps.push(("Read its briefs", commands.on_piece("export")));
        }
    }
    if !piece.at_rest {
        steps.push(("Follow it", commands.on_piece("wait")));
        steps.extend(piece.queued.as_ref().map(|_| ("Start Now", commands.on_piece("start"))));
        return steps;
    }
    let failed = piece.tasks.iter().filter(|task| task.state == TaskState::Failed).count();
    let awaits_check = piece.holds.iter().any(|hold| !hold.probing);
    if piece.pause_reason.is_some() && piece.budget_usd.is_some_and(|cap| piece.cost_usd >= cap) {
        steps.push(("Raise the Cap", limits::raise_cap(commands)));
    }
    let step = |action: &PieceAction| {
        let label = match action {
            PieceAction::Start => "Start",
            PieceAction::Resume if !piece.missing_work.is_empty() => "Land Again",
            PieceAction::CheckAgain => "Check Again",
            // This is left out while a hold shows the same command as Check Again.
            PieceAction::Resume if piece.pause_reason.is_some() || !awaits_check => "Resume",
            PieceAction::Advance if piece.state != PieceState::Checkpoint => "Continue to Review",
            // A single failed task already shows its own retry command.
            PieceAction::RetryAllFailed if failed > 1 => "Retry All Failed",
            _ => return None,
        };
        Some((label, commands.on_piece(piece_command(*action))))
    };
    steps.extend(piece.actions.iter().filter_map(step));
    if piece.state == PieceState::Review && piece.tasks.iter().any(|task| task.commit.is_some()) {
        let choices =
            [("Review it", "review"), ("Merge it", "merge"), ("Open a pull request", "pr")];
        steps.extend(choices.map(|(label, name)| (label, commands.on_piece(name))));
    }
    steps
}
