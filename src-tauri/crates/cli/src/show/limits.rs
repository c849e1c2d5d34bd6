//! What keeps a piece from going at full speed: a pause, its provider, and its budget.

use reprise_api::{Commands, HoldView, PieceView};
use reprise_core::{Time, UsageWindow};

use super::{command_list, counted, dim, duration, sentence, time_of_day, warning};

pub fn cost(piece: &PieceView) -> Option<String> {
    let spent = in_cents(piece.cost_usd);
    match piece.budget_usd {
        Some(cap) => Some(format!("${spent:.2} of ${:.2} estimated", in_cents(cap))),
        None => (spent > 0.0).then(|| format!("${spent:.2} estimated")),
    }
}

pub fn raise_cap(commands: &Commands<'_>) -> String {
    commands.build("config", &["piece_budget_usd=DOLLARS"], "")
}

/// A line for each thing that slows the piece down.
pub fn summary_lines(piece: &PieceView, now: Time) -> Vec<String> {
    let hold = |hold: &HoldView| match hold.until.filter(|_| !hold.probing) {
        Some(until) => format!("{}, until {}.", hold.title, time_of_day(until, now)),
        None => format!("{}.", hold.title),
    };
    let holds = piece.holds.iter().map(hold);
    piece.pause_reason.iter().cloned().chain(holds).chain(throttle_notice(piece)).collect()
}

pub fn pause(piece: &PieceView) -> Vec<String> {
    piece.pause_reason.iter().flat_map(|reason| sentence(reason)).collect()
}

pub fn hold(hold: &HoldView, commands: &Commands<'_>, now: Time) -> Vec<String> {
    let next_check = hold.until.filter(|_| !hold.probing).map(|until| {
        format!(
            "The next check is at {}, in {}.\n",
            time_of_day(until, now),
            duration(until.since(now))
        )
    });
    let text = format!("{}\n{}{}", hold.reason, next_check.unwrap_or_default(), hold.fix);
    let mut lines = warning(&hold.title, &text);
    if hold.probing {
        lines.push(dim("  One task has gone ahead to check."));
    } else {
        lines.extend(command_list("  ", [("Check Again", commands.on_piece("resume"))]));
    }
    lines
}

/// Who pays, and what the account has left.
pub fn account(piece: &PieceView, now: Time) -> Vec<String> {
    let billing = piece.billing.as_ref().map(|billing| format!("Billing: {billing}."));
    let usage = piece.usage.as_ref().and_then(|window| usage(window, now));
    billing
        .into_iter()
        .chain(usage)
        .chain(throttle_notice(piece))
        .flat_map(|line| sentence(&line))
        .collect()
}

fn usage(window: &UsageWindow, now: Time) -> Option<String> {
    let used = format!("{}% of the {} usage window is gone.", window.used_percent, window.name);
    match window.resets_at {
        Some(reset) if reset <= now => None,
        Some(reset) => Some(format!("{used} It resets at {}.", time_of_day(reset, now))),
        None => Some(used),
    }
}

fn throttle_notice(piece: &PieceView) -> Option<String> {
    let limit = counted(piece.throttled_to.filter(|_| !piece.at_rest)? as usize, "agent");
    Some(format!("After a rate limit, at most {limit} at once. That grows back by itself."))
}

/// Raises any cost above zero to at least one cent, so that it never shows as $0.00.
pub fn in_cents(usd: f64) -> f64 {
    if usd > 0.0 { usd.max(0.01) } else { 0.0 }
}
