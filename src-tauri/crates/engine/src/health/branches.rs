//! Checks a piece's repository and branch, and detects work that was merged by hand.

use reprise_core::transcript::Level;
use reprise_core::{Action, Failure, Observation, PieceState, Start};

use super::finding::{Problem, Repair, key};
use super::mode::CheckMode;
use super::world_info::{PieceInfo, TaskInfo};

/// A routine patrol checks a random sample of this many tasks, because each costs several git
/// commands.
const TASKS_PER_PATROL: usize = 32;
pub const REPOSITORY_MISSING: &str = "repository_missing";
const MERGED_INTO_BASE: &str = "merged_into_base";

pub fn repository_missing(piece: &PieceInfo) -> Problem {
    let text = format!(
        "Its repository is no longer at {}. Move it back, or run this command in its new place.",
        piece.subject.repo
    );
    let problem = Problem::new(REPOSITORY_MISSING, Level::Error, text).about(&piece.subject, None);
    problem.resolved_by("reprise status", None)
}

pub fn check(piece: &PieceInfo, mode: CheckMode) -> Result<Vec<Problem>, Failure> {
    let (record, repo) = (&piece.record, &piece.repo);
    let Some(start) = record.start.as_ref().filter(|_| record.state != PieceState::Done) else {
        return Ok(Vec::new());
    };
    let tip = repo.commit_named(&format!("refs/heads/{}", record.branch))?;
    let mut tasks = candidates(piece, mode);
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
        let problem = Problem::new(
            "piece_merged",
            Level::Info,
            format!("Its branch was merged into {into} by hand."),
        );
        return Ok(vec![
            problem
                .about(&piece.subject, None)
                .repaired_by(Repair::Observe(Observation::Merged { into })),
        ]);
    }
    let Some(tip) = tip else {
        let text = format!("Its branch {} is gone.", record.branch);
        let command = piece
            .subject
            .git("branch", &[&record.branch, head.as_ref().unwrap_or(&start.base_commit)]);
        let level = if piece.is_finished() { Level::Warning } else { Level::Error };
        return Ok(vec![
            Problem::new("branch_missing", level, text)
                .about(&piece.subject, None)
                .resolved_by(command, None),
        ]);
    };

    let mut problems = Vec::new();
    if let Some(landed) = record.landed_tip.as_ref().filter(|_| lacks_work) {
        let text =
            format!("Its branch {} was moved, and lacks work that had landed.", record.branch);
        // If the branch was only rewound, moving it forward loses nothing. Otherwise the work has
        // to be merged.
        let command = match repo.descends_from(landed, &tip)? {
            true => piece.subject.git("branch --force", &[&record.branch, landed]),
            false => piece.subject.command("resume", &[]),
        };
        let found = Problem::new("branch_rewound", Level::Error, text);
        problems.push(found.about(&piece.subject, None).resolved_by(command, None));
    }
    tasks.retain(|task| base.is_some() || task.base.as_ref() != Some(&tip));
    for task in tasks {
        match merged_task(piece, task, start, &tip, base.as_deref()) {
            Ok(found) => problems.extend(found),
            Err(failure) => tracing::debug!(%failure, "a task's work could not be looked at"),
        }
    }
    Ok(problems)
}

fn candidates(piece: &PieceInfo, mode: CheckMode) -> Vec<&TaskInfo> {
    let may_hold_work = |task: &&TaskInfo| task.progress.is_parked() && task.progress.has_work();
    let mut tasks: Vec<_> = piece.tasks.iter().filter(may_hold_work).collect();
    if mode == CheckMode::Routine {
        // A task that was reported is always in the sample. Otherwise its finding would be cleared,
        // and later reported again.
        let is_reported = |task: &TaskInfo| {
            piece.record.reported.contains(&key(MERGED_INTO_BASE, Some(&task.id)))
        };
        fastrand::shuffle(&mut tasks);
        tasks.sort_by_cached_key(|task| !is_reported(task));
        tasks.truncate(tasks.partition_point(|task| is_reported(task)) + TASKS_PER_PATROL);
    }
    tasks
}

fn merged_task(
    piece: &PieceInfo,
    task: &TaskInfo,
    start: &Start,
    tip: &str,
    base: Option<&str>,
) -> Result<Option<Problem>, Failure> {
    let (repo, subject) = (&piece.repo, &piece.subject);
    let Some(saved) = task.progress.saved() else { return Ok(None) };
    let Some(work) = task.worktree.committed_work(saved)? else { return Ok(None) };
    let is_other_tasks = piece.landed.iter().any(|landed| landed.commit == work.head);
    if is_other_tasks || task.worktree.bypassed_gate() {
        return Ok(None);
    }
    if repo.has_merged(tip, &work.base, &work.head)? {
        let commit = if repo.descends_from(tip, &work.head)? { work.head } else { tip.to_owned() };
        let merged = Observation::TaskMerged { task: task.id.clone(), commit };
        let problem =
            Problem::new("task_merged", Level::Info, "Its work was merged by hand, so it is done.");
        return Ok(Some(
            problem.about(subject, Some(&task.id)).repaired_by(Repair::Observe(merged)),
        ));
    }
    let Some(base) = base else { return Ok(None) };
    let text = format!(
        "Its work was merged into {} by hand, but not into {}, so the tasks that need it would lack it.",
        start.base_name, piece.record.branch
    );
    let problem = Problem::new(MERGED_INTO_BASE, Level::Warning, text).task_action(
        subject,
        &task.id,
        Action::Land,
    );
    Ok(repo.has_merged(base, &work.base, &work.head)?.then_some(problem))
}
