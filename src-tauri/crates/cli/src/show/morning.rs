//! While you were away, and Needs You with the commands to type.

use console::style;
use reprise_api::{
    Commands, HeldProvider, NeedView, NeedsYou, PieceInProject, PieceNeeds, PieceNews, WhileAway,
};
use reprise_core::attention::{AutoRecovery, Lead};
use reprise_core::{TaskLine, Time};

use super::{
    card, command_list, counted, dim, limits, names, paragraphs, sentence, time_of_day, warning,
    wrapped,
};
use crate::actions::piece_command;
use crate::safe_text;

const MAX_LINES: usize = 8;

/// The decisions come first, and the history after them.
pub fn morning(away: &WhileAway, needs: &NeedsYou) -> Vec<String> {
    let now = Time(jiff::Timestamp::now());
    let heading = match needs.count {
        0 => "Nothing needs you.".to_owned(),
        count => style(format!("Needs you ({count})")).bold().to_string(),
    };
    let report = [totals(away, now)].into_iter().chain(away.pieces.iter().map(news));
    let holds = needs.holds.iter().map(|hold| provider_hold(hold, now));
    let piece_needs = needs.pieces.iter().map(piece_needs);
    paragraphs([vec![heading]].into_iter().chain(holds).chain(piece_needs).chain(report))
}

fn totals(away: &WhileAway, now: Time) -> Vec<String> {
    if away.pieces.is_empty() {
        return Vec::new();
    }
    let since = away.since.map(|since| format!(", since {}", time_of_day(since, now)));
    let (landed, recovered) = (counted(away.landed_count as usize, "task"), away.recovered_count);
    let totals =
        format!("{landed} landed, {recovered} recovered without you{}.", cost(away.cost_usd));
    let heading = format!("{}{}", style("While you were away").bold(), since.unwrap_or_default());
    [vec![heading], sentence(&totals)].concat()
}

fn cost(usd: f64) -> String {
    if usd > 0.0 { format!(", ${:.2} estimated", limits::in_cents(usd)) } else { String::new() }
}

fn name(PieceInProject { project, summary, .. }: &PieceInProject, more: &str) -> String {
    let (state, done, total) = (summary.state.name(), summary.done, summary.total);
    let facts = dim(&format!("in {project}, {state}, {done} of {total} done{more}"));
    format!("{} {facts}", style(safe_text::line(&summary.name)).bold())
}

fn news(PieceNews { piece, news }: &PieceNews) -> Vec<String> {
    let task_line = |TaskLine { task, text, .. }: &TaskLine| match text.is_empty() {
        true => task.clone(),
        false => format!("{task}: {text}"),
    };
    let recovery_line = |AutoRecovery { task, cause, how, times, .. }: &AutoRecovery| {
        let task = task.as_ref().map(|task| format!("{task}: ")).unwrap_or_default();
        let times = if *times > 1 { format!(" ×{times}") } else { String::new() };
        format!("{task}{cause} → {how}{times}")
    };
    let lists = [
        list("Landed", news.landed.iter().map(task_line), news.landed_count as usize),
        list("Recovered", news.recovered.iter().map(recovery_line), news.recovered.len()),
        list("Taken over", news.stand_ins.iter().map(task_line), news.stand_ins.len()),
        list("Decided", news.decisions.iter().map(task_line), news.decisions.len()),
    ];
    [vec![name(piece, &cost(news.cost_usd))], lists.concat()].concat()
}

fn list(verb: &str, lines: impl Iterator<Item = String>, count: usize) -> Vec<String> {
    let more = (count > MAX_LINES).then(|| format!("and {} more", count - MAX_LINES));
    let row = |(index, line): (usize, String)| {
        let verb = if index == 0 { verb } else { "" };
        wrapped(&format!("  {verb:<11}{}", safe_text::line(&line)), &" ".repeat(15))
    };
    lines.take(MAX_LINES).chain(more).enumerate().flat_map(row).collect()
}

/// The list spans all projects, so each command gets `--repo`.
fn commands_for(piece: &PieceInProject) -> Commands<'_> {
    Commands { piece: &piece.summary.name, repo: Some(&piece.repo) }
}

fn provider_hold(HeldProvider { need, pieces }: &HeldProvider, now: Time) -> Vec<String> {
    let (Some(hold), Some(first)) = (&need.hold, pieces.first()) else { return Vec::new() };
    let held_up = names(pieces.iter().map(|piece| piece.summary.name.as_str()));
    let heading =
        format!("{} {}", style("All pieces").bold(), dim(&format!("holding up {held_up}")));
    [vec![heading], limits::hold(hold, &commands_for(first), now)].concat()
}

fn piece_needs(PieceNeeds { piece, needs, unlisted }: &PieceNeeds) -> Vec<String> {
    let commands = commands_for(piece);
    let mut lines = vec![name(piece, "")];
    lines.extend(needs.iter().flat_map(|it| need(it, &commands)));
    if *unlisted > 0 {
        lines.extend(command_list(
            "",
            [(&*format!("{unlisted} more"), commands.on_piece("status"))],
        ));
    }
    lines
}

fn need(need: &NeedView, commands: &Commands<'_>) -> Vec<String> {
    let card = need.task.as_ref().map(|task| card::card(task, commands));
    if let Some(card) = card.filter(|card| !card.is_empty()) {
        return card;
    }
    let command = match need.lead.clone() {
        Lead::Task { action } => {
            commands.on_task(action.command(), need.task.as_ref().map_or("", |task| &task.id))
        }
        Lead::Piece { action } => commands.on_piece(piece_command(action)),
        Lead::Respond { response } => super::forge::command(response, commands),
        Lead::RaiseBudget => limits::raise_cap(commands),
        Lead::OpenReview => commands.on_piece("review"),
        Lead::FixRunner { setting } => limits::fix_runner(setting.as_deref(), commands),
    };
    let plan = list("Plan", need.proposed.iter().cloned(), need.proposed.len());
    [warning(&need.title, &need.reason), plan, command_list("  ", [(&*need.button, command)])]
        .concat()
}
