//! A task's jobs in its worktree, from `setup` to removal.

use std::time::Duration;

use reprise_core::{Failure, FailureKind, Report, Stacked, Work};
use reprise_git::{Repo, Worktree};

use super::agent::TaskLaunch;
use super::check::Check;
use super::prepare::WorktreeSetup;
use super::runner::Runner;
use super::{diagnosis, handoff, unsuited_order};
use crate::order::{Briefing, JobOrder, TaskFacts};
use crate::places::Places;
use crate::workspace::Workspace;

/// How long the removal of a worktree waits, to leave the processor to a task that is starting.
const TIDY_PATIENCE: Duration = Duration::from_millis(500);

/// Returns a handle on the task's worktree, which need not exist yet.
pub fn worktree(
    workspace: &Workspace,
    order: &JobOrder,
    task: &TaskFacts,
    places: &Places,
    repo: &Repo,
) -> Worktree {
    let next = if let Work::Prepare(next) = &order.job.work { Some(next) } else { None };
    let saved = task.saved.clone().filter(|_| !next.is_some_and(|next| next.fresh));
    let spares = next.map(|_| workspace.spares.of(order.reference.piece));
    places.task_worktree(repo, &task.name).saved_in(saved).drawing_on(spares)
}

pub fn run(
    mut runner: Runner,
    repo: &Repo,
    worktree: &Worktree,
    task: &TaskFacts,
) -> Result<Report, Failure> {
    runner.set_task(&task.spec.id, task.attempt_count);
    let work = &runner.order.job.work;
    // No launch is alive during these jobs, so commits left in a private git folder can be collected.
    if matches!(work, Work::Seal { .. } | Work::Clean | Work::Merge { .. })
        || (matches!(work, Work::Recover | Work::Prepare(_)) && runner.launch.label().is_none())
    {
        worktree.collect_git()?;
    }
    let report = carry_out(&mut runner, repo, worktree, task);
    if matches!(work, Work::Tidy(_) | Work::Clean | Work::Diagnose) && !runner.folder.exists() {
        runner.sandboxes.delete_own_folder(&runner.folder);
    }
    report
}

fn carry_out(
    runner: &mut Runner,
    repo: &Repo,
    worktree: &Worktree,
    task: &TaskFacts,
) -> Result<Report, Failure> {
    let JobOrder { job, flow, reference, .. } = runner.order;
    let snapshot = &runner.places.snapshot(&task.name, job.id);
    match (&job.work, &task.briefing) {
        (Work::Prepare(next), _) => {
            // The verdict only reads, so it needs no `setup`.
            let setup = Check::setup(flow).filter(|_| !task.is_verdict);
            WorktreeSetup { runner, worktree, setup, snapshot }.for_launch(next)
        }
        (Work::Recover, _) => {
            WorktreeSetup { runner, worktree, setup: Check::setup(flow), snapshot }.recover()
        }
        (Work::Clean, _) => {
            // If the task has had work, even an empty snapshot counts. It replaces the older one,
            // which the worktree would otherwise be rebuilt from.
            let taken = worktree.clean(snapshot)?;
            let taken = taken.filter(|taken| task.has_work || taken.commits + taken.edits > 0);
            Ok(Report::Cleaned { snapshot: taken.map(|taken| taken.reference) })
        }
        (Work::Launch(order), Briefing::Launch(briefing)) => {
            TaskLaunch { task, briefing, order, repo, worktree }.run(runner, snapshot)
        }
        (Work::Seal { .. }, _) => seal(runner, worktree, task),
        (Work::Merge { commit, .. }, _) => {
            Ok(Report::Merged { conflicts: worktree.merge_base(commit, task.spec.title())? })
        }
        (Work::Handoff(order), Briefing::Handoff(attempt)) => {
            handoff::run(runner, worktree, order, attempt.as_deref())
        }
        (Work::Diagnose, Briefing::Diagnosis(briefing)) => {
            diagnosis::run(runner, worktree, &task.spec, briefing)
        }
        (Work::Rebase, _) => rebase(worktree),
        (Work::Tidy(stacked), _) => tidy(runner, worktree, stacked.as_ref()),
        (Work::Launch(_) | Work::Handoff(_) | Work::Diagnose | Work::Land { .. }, _)
        | (Work::CheckOut | Work::Setup | Work::Gate | Work::RemoveCheckout, _) => {
            Err(unsuited_order(reference))
        }
    }
}

fn seal(runner: &Runner, worktree: &Worktree, task: &TaskFacts) -> Result<Report, Failure> {
    let changed = match &task.merges {
        // What the merge has brought is not this task's change, so it needs no approval.
        Some(commit) => worktree.seal_merge(commit, task.spec.title(), task.leftovers)?,
        None => worktree.seal(task.spec.title(), task.leftovers)?,
    };
    let suspects = worktree.screen(runner.sandboxes.secrets())?;
    Ok(Report::Sealed { changed, setup_overlaps: worktree.setup_overlaps()?, suspects })
}

fn rebase(worktree: &Worktree) -> Result<Report, Failure> {
    match worktree.rebase() {
        Ok(done) => Ok(Report::Rebased { tip: done.tip, commit: done.commit }),
        Err(failure) if failure.is(FailureKind::Conflict) => match worktree.overlap_with_tip() {
            Ok((base, paths)) => Ok(Report::Conflicted { failure, base, paths }),
            Err(_) => Err(failure),
        },
        Err(failure) => Err(failure),
    }
}

fn tidy(
    runner: &Runner,
    worktree: &Worktree,
    stacked: Option<&Stacked>,
) -> Result<Report, Failure> {
    runner.yield_to_starting_tasks(TIDY_PATIENCE);
    stacked.map_or(Ok(()), |stacked| worktree.follow_landing(stacked))?;
    if worktree.remove_if_landed()? {
        return Ok(Report::Succeeded);
    }
    let reason = format!("{} holds something that has not landed.", runner.folder.display());
    Err(Failure::new(FailureKind::Unverifiable, reason))
}
