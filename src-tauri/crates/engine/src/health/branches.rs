//! Checks a piece's repository and branch, and detects work that was merged by hand.

use reprise_core::transcript::Level;
use reprise_core::{Action, Failure, Observation, PieceState, Start};

use super::finding::{Mend, Seen, key};
use super::mode::Round;
use super::sketch::{PieceSketch, TaskSketch};

/// A routine patrol checks a random sample of this many tasks, because each costs several git
/// commands.
const TASKS_A_ROUND: usize = 32;
pub const REPOSITORY_MISSING: &str = "repository_missing";
const MERGED_INTO_BASE: &str = "merged_into_base";

pub fn repository_missing(piece: &PieceSketch) -> Seen {
    let text = format!(
        "Its repository is no longer at {}. Move it back, or run this command in its new place.",
        piece.subject.repo
    );
    let seen = Seen::new(REPOSITORY_MISSING, Level::Error, text).about(&piece.subject, None);
    seen.resolved_by("reprise status", None)
}

pub fn check(piece: &PieceSketch, round: Round) -> Result<Vec<Seen>, Failure> {
    let (record, repo) = (&piece.record, &piece.repo);
    let Some(start) = record.start.as_ref().filter(|_| record.state != PieceState::Done) else {
        return Ok(Vec::new());
    };
    let tip = repo.commit_named(&format!("refs/heads/{}", record.branch))?;
    let mut tasks = candidates(piece, round);
    let may_be_merged = record.state == PieceState::Review && !piece.landed.is_empty();
    let base =
        if may_be_merged || !tasks.is_empty() { repo.base_commit(&start.base_name)? } else { None };
    let base = base.filter(|base| *base != start.base_commit);

    // The last landed commit stands in for a missing branch, which is often deleted after a merge.
    let head = tip.clone().or_else(|| record.landed_tip.clone());
    let lacks_work = match head.as_ref().zip(record.landed_tip.as_ref()) {
        Some((head, last)) if record.missing.is_some() || !repo.descends_from(head, last)? => {
            !repo.missing_work(head, last, &piece.landed)?.is_empty()
        }
        _ => false,
    };
    if let (true, Some(base), Some(head)) = (may_be_merged, &base, &head)
        && *head != start.base_commit
        && repo.has_merged(
            base,
            record.lifecycle.synced.as_ref().unwrap_or(&start.base_commit),
            head,
        )?
        && !lacks_work
    {
        let into = start.base_name.clone();
        let seen = Seen::new(
            "piece_merged",
            Level::Info,
            format!("Its branch was merged into {into} by hand."),
        );
        return Ok(vec![
            seen.about(&piece.subject, None).mended_by(Mend::Observe(Observation::Merged { into })),
        ]);
    }
    let Some(tip) = tip else {
        let text = format!("Its branch {} is gone.", record.branch);
        let command = piece
            .subject
            .git("branch", &[&record.branch, head.as_ref().unwrap_or(&start.base_commit)]);
        let level = if piece.is_finished() { Level::Warning } else { Level::Error };
        return Ok(vec![
            Seen::new("branch_missing", level, text)
                .about(&piece.subject, None)
                .resolved_by(command, None),
        ]);
    };

    let mut seen = Vec::new();
    if let Some(landed) = record.landed_tip.as_ref().filter(|_| lacks_work) {
        let text =
            format!("Its branch {} was moved, and lacks work that had landed.", record.branch);
        // If the branch was only rewound, moving it forward loses nothing. Otherwise the work has
        // to be merged.
        let command = match repo.descends_from(landed, &tip)? {
            true => piece.subject.git("branch --force", &[&record.branch, landed]),
            false => piece.subject.command("resume", &[]),
        };
        let found = Seen::new("branch_rewound", Level::Error, text);
        seen.push(found.about(&piece.subject, None).resolved_by(command, None));
    }
    tasks.retain(|task| base.is_some() || task.base.as_ref() != Some(&tip));
    for task in tasks {
        match merged_task(piece, task, start, &tip, base.as_deref()) {
            Ok(found) => seen.extend(found),
            Err(failure) => tracing::debug!(%failure, "a task's work could not be looked at"),
        }
    }
    Ok(seen)
}

fn candidates(piece: &PieceSketch, round: Round) -> Vec<&TaskSketch> {
    let may_hold_work = |task: &&TaskSketch| task.progress.is_parked() && task.progress.has_work();
    let mut tasks: Vec<_> = piece.tasks.iter().filter(may_hold_work).collect();
    if round == Round::Routine {
        // A task that was reported is always in the sample. Otherwise its finding would be cleared,
        // and later reported again.
        let is_reported = |task: &TaskSketch| {
            piece.record.reported.contains(&key(MERGED_INTO_BASE, Some(&task.id)))
        };
        fastrand::shuffle(&mut tasks);
        tasks.sort_by_cached_key(|task| !is_reported(task));
        tasks.truncate(tasks.partition_point(|task| is_reported(task)) + TASKS_A_ROUND);
    }
    tasks
}

fn merged_task(
    piece: &PieceSketch,
    task: &TaskSketch,
    start: &Start,
    tip: &str,
    base: Option<&str>,
) -> Result<Option<Seen>, Failure> {
    let (repo, subject) = (&piece.repo, &piece.subject);
    let Some(saved) = task.progress.saved() else { return Ok(None) };
    let Some(work) = task.worktree.committed_work(saved)? else { return Ok(None) };
    let is_anothers = piece.landed.iter().any(|landed| landed.commit == work.head);
    if is_anothers || task.worktree.bypassed_gate() {
        return Ok(None);
    }
    if repo.has_merged(tip, &work.base, &work.head)? {
        let commit = if repo.descends_from(tip, &work.head)? { work.head } else { tip.to_owned() };
        let merged = Observation::TaskMerged { task: task.id.clone(), commit };
        let seen =
            Seen::new("task_merged", Level::Info, "Its work was merged by hand, so it is done.");
        return Ok(Some(seen.about(subject, Some(&task.id)).mended_by(Mend::Observe(merged))));
    }
    let Some(base) = base else { return Ok(None) };
    let text = format!(
        "Its work was merged into {} by hand, but not into {}, so the tasks that need it would lack it.",
        start.base_name, piece.record.branch
    );
    let seen = Seen::new(MERGED_INTO_BASE, Level::Warning, text).task_action(
        subject,
        &task.id,
        Action::Land,
    );
    Ok(repo.has_merged(base, &work.base, &work.head)?.then_some(seen))
}
