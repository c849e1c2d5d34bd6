//! A task's jobs in its worktree, from `setup` to removal.

use std::time::Duration;

use reprise_core::{Failure, FailureKind, LandOrder, Next, RebaseResult, Sealed, Stacked, Work};
use reprise_git::{Repo, Worktree};

use super::last_seen::Seen;
use super::runner::Runner;
use crate::order::{JobOrder, TaskFacts};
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
    let saved = match next {
        Some(Next { fresh: true, .. }) => None,
        // A first launch has no such snapshot, and its worktree returns to the tip.
        Some(Next { undo: Some(launch), .. }) => Some(places.snapshot_before(&task.name, *launch))
            .filter(|it| repo.stored_snapshot(it).is_some()),
        _ => task.saved.clone(),
    };
    let spares = next.map(|_| workspace.spares.of(order.reference.piece));
    places.task_worktree(repo, &task.name).with_snapshot(saved).with_spares(spares)
}

pub fn seal(
    runner: &Runner,
    worktree: &Worktree,
    task: &TaskFacts,
    seen: Option<Seen>,
) -> Result<Sealed, Failure> {
    let status = if let Some(Seen::AfterLaunch(status)) = seen { Some(status) } else { None };
    let subject = reprise_agents::as_subject(task.spec.title());
    let changed = match &task.merges {
        // What the merge has brought is not this task's change, so it needs no approval.
        Some(commit) => worktree.seal_merge(commit, &subject, task.leftovers)?,
        None => worktree.seal(&subject, task.leftovers, status)?,
    };
    let mut secrets = runner.sandboxes.secrets().clone();
    if runner.is_in_pod() {
        // The Secret's values are among those that this process has learnt.
        secrets.extend(&crate::concealing::known());
    }
    let suspects = worktree.screen(&secrets)?;
    runner.workspace.last_seen.keep(&runner.folder, Seen::Sealed);
    Ok(Sealed { changed, setup_overlaps: worktree.setup_overlaps()?, suspects })
}

pub fn rebase(worktree: &Worktree, seen: Option<Seen>) -> Result<RebaseResult, Failure> {
    let in_place = if let Some(Seen::Sealed) = seen { worktree.sealed_on_tip()? } else { None };
    match in_place.map_or_else(|| worktree.rebase(), Ok) {
        Ok(done) => Ok(RebaseResult::Rebased(LandOrder { tip: done.tip, commit: done.commit })),
        Err(failure) if failure.is(FailureKind::Conflict) => match worktree.overlap_with_tip() {
            Ok((base, paths)) => Ok(RebaseResult::Conflicted { failure, base, paths }),
            Err(_) => Err(failure),
        },
        Err(failure) => Err(failure),
    }
}

pub fn tidy(
    runner: &Runner,
    worktree: &Worktree,
    stacked: Option<&Stacked>,
) -> Result<(), Failure> {
    runner.yield_to_starting_tasks(TIDY_PATIENCE);
    stacked.map_or(Ok(()), |stacked| worktree.follow_landing(stacked))?;
    if worktree.remove_if_landed()? {
        return Ok(());
    }
    let reason = format!("{} holds something that has not landed.", runner.folder.display());
    Err(Failure::new(FailureKind::Unverifiable, reason))
}
