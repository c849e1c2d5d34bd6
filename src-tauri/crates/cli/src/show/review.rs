//! Review's summary, its diff, and what became of the branch.

use console::{Style, style};
use reprise_api::{
    Commands, GateOutcome, MergeView, Merged, Patch, PieceView, PullRequestDraft,
    PullRequestResult, ReviewView, quote,
};
use reprise_core::diff::{DiffFile, FileStatus, MergeMethod};
use reprise_core::text::escaped;
use reprise_core::{FinalCheck, PieceState, TaskLine};

use super::{
    checkpoint, command_list, counted, dim, gate, limits, paragraphs, sentence, table, task_item,
};
use crate::safe_text;

pub fn summary(
    review: &ReviewView,
    piece: &PieceView,
    task: Option<&str>,
    commands: &Commands<'_>,
) -> Vec<String> {
    if let Some(task) = task {
        return files(&format!("Task `{task}` landed changes to"), &review.files);
    }
    let item_of = |line: &TaskLine| (line.task.clone(), line.text.clone());
    let holes = review.holes.iter();
    let holes = holes.map(|it| (it.line.task.clone(), format!("{}. {}", it.label, it.line.text)));
    let opinions = piece.tasks.iter().filter_map(|task| {
        Some((task.id.clone(), task.reviews.last()?.opinion.as_ref()?.summary.clone()))
    });
    let verdict = match &review.verdict {
        Some(verdict) => checkpoint::verdict(verdict),
        None if review.being_judged => sentence("An agent is at work on the verdict."),
        None => Vec::new(),
    };
    paragraphs([
        facts(review),
        gate::final_check(review.final_check.as_ref()),
        super::forge::section(piece, commands),
        review.merge.as_ref().map(extras).unwrap_or_default(),
        files(lead(review), &review.files),
        list("Holes", holes),
        list("Check these", review.cautions.iter().map(item_of)),
        list("Denied calls", review.denied.iter().map(item_of)),
        list("Taken over", review.stand_ins.iter().map(item_of)),
        list("Needed no change", review.unchanged.iter().map(item_of)),
        list("Decisions that agents made", review.decisions.iter().map(item_of)),
        list("Anomalies", review.anomalies.iter().map(item_of)),
        list("What reviewers said", opinions),
        verdict,
        next_steps(review, commands),
    ])
}

fn lead(review: &ReviewView) -> &'static str {
    match &review.merge {
        Some(merge) if merge.is_merged => "It changed",
        Some(merge) if merge.since_squash => "Since the squash, it changes",
        _ => "It changes",
    }
}

fn extras(merge: &MergeView) -> Vec<String> {
    let text = merge.extras.as_ref().map(|extras| extras.describe(&merge.into));
    text.iter().flat_map(|text| safe_text::lines(text)).collect()
}

fn target(merge: &MergeView) -> String {
    let status = match &merge.conflicts[..] {
        _ if merge.is_merged => ", which has all of it".to_owned(),
        [] => String::new(),
        [path] => format!(", which conflicts in {path}"),
        [path, ..] => {
            format!(
                ", which conflicts in {}, such as {path}",
                counted(merge.conflicts.len(), "file")
            )
        }
    };
    format!("{}{status}", merge.into)
}

fn facts(review: &ReviewView) -> Vec<String> {
    let is_unconfirmed = review.final_check.as_ref().is_some_and(|it| *it != FinalCheck::Passed);
    let fresh_clone = review.final_check.as_ref().map(|check| match check {
        FinalCheck::Passed => "Passes the gate",
        FinalCheck::Failed { .. } => "Fails the gate",
        FinalCheck::Due => "Not checked yet",
        FinalCheck::Stopped => "Its check was stopped",
    });
    let gate = review.gate.as_ref().map_or("None has run".to_owned(), |gate| {
        let outcome = match gate.outcome {
            GateOutcome::Passed if gate.covers_tip => "passed on the branch as it stands",
            GateOutcome::Passed if is_unconfirmed => "passed beside the output of earlier runs",
            GateOutcome::Passed => "passed, but not on the branch as it stands",
            GateOutcome::Failed => "failed",
            GateOutcome::Running => "is running",
            GateOutcome::Unfinished => "did not finish",
        };
        format!("`{}` {outcome} (task `{}`)", gate.command, gate.task)
    });
    let base = match review.behind {
        behind if behind == 0 || review.state == PieceState::Done => review.base.clone(),
        behind => format!("{}, {} ahead", review.base, counted(behind as usize, "commit")),
    };
    let adds_to_base_row = |merge: &&MergeView| {
        merge.into != review.base || merge.is_merged || !merge.conflicts.is_empty()
    };
    let rows = [
        ("Piece", Some(format!("{} ({})", review.name, review.state.name()))),
        ("Branch", Some(review.branch.clone())),
        ("Base", Some(base)),
        ("Target", review.merge.as_ref().filter(adds_to_base_row).map(target)),
        ("Last gate", Some(gate)),
        ("Fresh clone", fresh_clone.map(str::to_owned)),
        ("Sent on", review.gate_skipped.then(|| "Without the gate".to_owned())),
        ("Sandbox", review.ran_unsandboxed.then(|| "Tasks ran without one".to_owned())),
        ("Cost", Some(format!("${:.2}, as an estimate", limits::in_cents(review.cost_usd)))),
        ("Pull request", review.pull_request.as_ref().and_then(|it| it.url.clone())),
    ];
    table(rows.into_iter().filter_map(|(name, value)| Some([dim(name), safe_text::line(&value?)])))
}

fn files(lead: &str, files: &[DiffFile]) -> Vec<String> {
    let total = |count: fn(&DiffFile) -> u32| files.iter().map(count).fold(0, u32::saturating_add);
    let totals = counts(total(|file| file.added), total(|file| file.removed));
    let uncounted = match files
        .iter()
        .filter(|file| file.content == reprise_core::diff::FileContent::TooLarge)
        .count()
    {
        0 => String::new(),
        count => dim(&format!(", without {} too large to count", counted(count, "file"))),
    };
    let title =
        format!("{} {} {totals}{uncounted}", safe_text::line(lead), counted(files.len(), "file"));
    let row = |file: &DiffFile| {
        let letter = match file.status {
            FileStatus::Added => 'A',
            FileStatus::Modified => 'M',
            FileStatus::Deleted => 'D',
            FileStatus::Renamed => 'R',
        };
        let size = file.content.label().map_or_else(|| counts(file.added, file.removed), dim);
        [format!("  {letter}"), path(file), size]
    };
    [vec![title.trim_end().to_owned()], table(files.iter().map(row))].concat()
}

fn counts(added: u32, removed: u32) -> String {
    let added = (added > 0).then(|| style(format!("+{added}")).green().to_string());
    let removed = (removed > 0).then(|| style(format!("-{removed}")).red().to_string());
    added.into_iter().chain(removed).collect::<Vec<_>>().join(" ")
}

fn path(file: &DiffFile) -> String {
    let from = file.old_path.as_ref().map(|old| format!("{old} → ")).unwrap_or_default();
    visible(&format!("{from}{}", file.path))
}

/// Escapes control characters. In code under review they must be shown, not dropped.
fn visible(text: &str) -> String {
    escaped(text, |c| if c == '\t' { c.into() } else { c.escape_debug().to_string() })
}

fn list(title: &str, items: impl Iterator<Item = (String, String)>) -> Vec<String> {
    let item = |(task, text): (String, String)| task_item(&task, &text);
    let lines: Vec<_> = items.flat_map(item).collect();
    (!lines.is_empty()).then(|| format!("{title}:")).into_iter().chain(lines).collect()
}

fn next_steps(review: &ReviewView, commands: &Commands<'_>) -> Vec<String> {
    let (is_due, has_files) = (review.state == PieceState::Review, !review.files.is_empty());
    let finding = review.follow_ups.iter().position(Option::is_none);
    let follow_up = format!(" --finding {}", finding.unwrap_or_default() + 1);
    let merge = review.merge.as_ref();
    let other = merge.map(|it| &*it.into).filter(|into| Some(*into) != review.target.as_deref());
    let other = other.filter(|into| *into != review.base);
    let extras = merge.and_then(|it| it.extras.as_ref()).filter(|it| !it.files.is_empty());
    let into = |verb, target: Option<&str>| {
        let option = target.map(|target| format!(" --into {}", quote(target)));
        commands.build(verb, &[], &option.unwrap_or_default())
    };
    let drop_for = merge.map(|it| &*it.into).filter(|_| extras.is_some_and(|it| !it.lost));
    let is_local = other.is_none_or(|other| review.branches.iter().any(|it| it == other));
    let is_behind = review.behind > 0 && other.is_none() && extras.is_none();
    let merging = match merge.map(|it| it.method) {
        Some(MergeMethod::Squash) => "Squash it",
        _ => "Merge it",
    };
    let sending = if review.pull_request.as_ref().is_some_and(|it| it.opened) {
        "Update its pull request"
    } else {
        "Open a pull request"
    };
    let patch = other.map(|it| format!(" --into {}", quote(it))).unwrap_or_default() + " --patch";
    let patch = commands.build("review", &[], &patch);
    let steps = [
        (has_files, "Read the diff", patch),
        (is_due && has_files, "Try it", commands.on_piece("try")),
        (finding.is_some(), "Follow up a finding", commands.build("follow-up", &[], &follow_up)),
        (is_due && extras.is_some(), "Drop those changes", into("sync", drop_for.or(other))),
        (is_due && is_behind, "Update from Base", commands.on_piece("sync")),
        (is_due && has_files && is_local, merging, into("merge", other)),
        (is_due && has_files, sending, into("pr", other.filter(|_| is_local))),
        (is_due, "Close it", commands.on_piece("close")),
    ];
    command_list(
        "",
        steps.into_iter().filter(|step| step.0).map(|(_, label, command)| (label, command)),
    )
}

pub fn patch(file: &DiffFile, patch: &Patch) -> Vec<String> {
    let modes = file.old.as_ref().zip(file.new.as_ref()).filter(|(old, new)| old.mode != new.mode);
    let mode = modes.map(|(old, new)| format!("{}: mode {} → {}", path(file), old.mode, new.mode));
    let unshown = file.content.label().map(|label| format!("{}: {label}", path(file)));
    let paint = |(at, line): (usize, String)| {
        let text_style = match line.as_bytes().first() {
            _ if at < 2 => Style::new().bold(),
            Some(b'+') => Style::new().green(),
            Some(b'-') => Style::new().red(),
            Some(b'@') => Style::new().cyan(),
            _ => Style::new(),
        };
        text_style.apply_to(visible(&line)).to_string()
    };
    let lines = patch.unified(file).enumerate().map(paint);
    mode.into_iter().chain(lines).chain(unshown).collect()
}

pub fn merged(Merged { into, method, commit, piece }: &Merged) -> Vec<String> {
    sentence(&match commit {
        Some(commit) => {
            let verb = if *method == MergeMethod::Squash { "Squashed" } else { "Merged" };
            format!("{verb} {} into {into}, which is now at {commit:.8}.", piece.branch)
        }
        None => format!("{into} has all of {} already.", piece.branch),
    })
}

pub fn draft(draft: &PullRequestDraft) -> Vec<String> {
    paragraphs([vec![safe_text::line(&draft.title)], safe_text::lines(&draft.body).collect()])
}

pub fn sent(
    PullRequestResult { pull_request, updated, piece, .. }: &PullRequestResult,
) -> Vec<String> {
    let rest = match (pull_request.opened, &pull_request.url) {
        (true, _) if *updated => ", which updates its pull request.",
        (true, _) => ", and opened its pull request.",
        (false, Some(_)) => ". Open its pull request on this page:",
        (false, None) => ", which has no page for a pull request.",
    };
    let pushed = sentence(&format!("Pushed {} to {}{rest}", piece.branch, pull_request.remote));
    pushed.into_iter().chain(pull_request.url.as_deref().map(safe_text::line)).collect()
}
