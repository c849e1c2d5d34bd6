//! What keeps a piece from going at full speed: a pause, its provider, and its budget.

use reprise_api::QueuedView;
use reprise_api::{Commands, HoldView, PieceView};
use reprise_core::{Time, UsageWindow};

use super::local;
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

pub fn fix_runner(setting: Option<&str>, commands: &Commands<'_>) -> String {
    setting.map_or("reprise doctor".into(), |key| {
        commands.build("config", &[&format!("{key}=VALUE")], "")
    })
}

/// A line for each thing that slows the piece down.
pub fn summary_lines(piece: &PieceView, now: Time) -> Vec<String> {
    piece
        .pause_reason
        .iter()
        .cloned()
        .chain(waits(piece, now))
        .chain(throttle_notice(piece))
        .collect()
}

/// A line for each thing that the piece waits for, with until when.
pub fn waits(piece: &PieceView, now: Time) -> Vec<String> {
    let hold = |hold: &HoldView| {
        let until = hold
            .until
            .filter(|_| !hold.probing)
            .map(|until| format!(", until {}", time_of_day(until, now)));
        format!("{}{}.{}", hold.title, until.unwrap_or_default(), meanwhile(hold))
    };
    turn(piece, now)
        .into_iter()
        .chain(piece.holds.iter().map(hold))
        .chain(runner_wait(piece))
        .collect()
}

fn runner_wait(piece: &PieceView) -> Option<String> {
    piece.runner_wait.as_ref().map(|wait| format!("{}: {}", wait.title, wait.reason))
}

fn meanwhile(hold: &HoldView) -> String {
    hold.stand_in
        .as_ref()
        .map(|who| format!(" {who} takes its tasks meanwhile."))
        .unwrap_or_default()
}

fn turn(piece: &PieceView, now: Time) -> Option<String> {
    let QueuedView { at, reason, .. } = piece.queued.as_ref()?;
    let day = |time: Time| time.0.to_zoned_datetime(jiff::tz::TimeZone::system()).date();
    let at = at.map(|at| match day(now).tomorrow().is_ok_and(|it| it == day(at)) {
        true => format!("It starts tomorrow at {}.", local(at, "%H:%M")),
        false => format!("It starts at {}.", time_of_day(at, now)),
    });
    let parts = Vec::from_iter(at.into_iter().chain(reason.clone()));
    (!parts.is_empty()).then(|| format!("Queued. {}", parts.join(" ")))
}

/// Why nothing starts, apart from a hold.
pub fn pause(piece: &PieceView, now: Time) -> Vec<String> {
    piece
        .pause_reason
        .iter()
        .cloned()
        .chain(turn(piece, now))
        .chain(runner_wait(piece))
        .flat_map(|reason| sentence(&reason))
        .collect()
}

pub fn hold(hold: &HoldView, commands: &Commands<'_>, now: Time) -> Vec<String> {
    let next_check = hold.until.filter(|_| !hold.probing).map(|until| {
        format!(
            "The next check is at {}, in {}.\n",
            time_of_day(until, now),
            duration(until.since(now))
        )
    });
    let text = format!("{}\n{}{}", hold.reason, next_check.unwrap_or_default(), hold.fix)
        + &meanwhile(hold);
    let mut lines = warning(&hold.title, &text);
    if hold.probing {
        lines.push(dim("  One task has gone ahead to check."));
    } else {
        let other = hold
            .stand_in
            .is_none()
            .then(|| ("Continue with", commands.build("retry", &[], " --agent AGENT")));
        lines.extend(command_list(
            "  ",
            [("Check Again", commands.on_piece("resume"))].into_iter().chain(other),
        ));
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
