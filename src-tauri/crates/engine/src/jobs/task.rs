//! A task's jobs in its worktree, from `setup` to removal.

use std::time::Duration;

use reprise_core::{Failure, FailureKind, Input, JobRef, Observation, Piece, Report, Work};
use reprise_git::{Landing, Repo, Worktree};

use super::Order;
use super::agent::AgentJob;
use super::diagnosis::DiagnosisJob;
use super::prepare::Preparation;
use super::process::{Check, Runner, Workplace};
use crate::engine::Engine;
use crate::handle::Handle;
use crate::places::Places;

/// How long the removal of a worktree leaves the processor to a task that is starting.
const TIDY_PATIENCE: Duration = Duration::from_millis(500);

pub fn worktree(engine: &Engine, piece: &Piece, at: usize, work: &Work, repo: &Repo) -> Worktree {
    let (task, next) =
        (&piece.tasks()[at], if let Work::Prepare(next) = work { Some(next) } else { None });
    let saved = task.progress.saved.clone().filter(|_| !next.is_some_and(|next| next.fresh));
    let spares = next.and_then(|_| engine.shelves.of(piece.record().id));
    Places::of(piece, &engine.folder).task_worktree(repo, task).saved_in(saved).drawing_on(spares)
}

pub fn order(
    engine: &Engine,
    piece: &Piece,
    at: usize,
    work: Work,
    repo: Repo,
    worktree: Worktree,
    mut runner: Runner,
) -> Option<Order> {
    let (task, flow, places) =
        (&piece.tasks()[at], piece.flow(), Places::of(piece, &engine.folder));
    let (branch, path) = (piece.record().branch.clone(), places.worktree(task));
    let (launch, snapshot) = (places.launch(runner.job.id), places.snapshot(task, runner.job.id));
    runner.environment.set("REPRISE_TASK", &task.spec.id);
    runner.environment.set("REPRISE_ATTEMPT", task.attempts.len().to_string());
    runner.workplace = Some(Workplace::Task(worktree.clone(), path.clone()));
    let (sandboxes, own, place) = (runner.sandboxes.clone(), worktree.clone(), path.clone());
    // No launch is alive in these, so whatever one has left uncollected is taken in first.
    let collects = matches!(work, Work::Seal { .. } | Work::Clean | Work::Merge { .. })
        || (matches!(work, Work::Recover | Work::Prepare(_)) && launch.label().is_none());
    let may_end_worktree = matches!(work, Work::Tidy(_) | Work::Clean | Work::Diagnose);
    let secrets = sandboxes.clone();
    let order: Order = match work {
        Work::Prepare(next) => {
            // The verdict only reads.
            let setup = Check::setup(flow).filter(|_| !task.is_judge());
            let preparation = Preparation { worktree, path, runner, launch, setup, snapshot };
            Box::new(move || preparation.for_launch(&next))
        }
        Work::Recover => {
            let setup = Check::setup(flow);
            Box::new(|| Preparation { worktree, path, runner, launch, setup, snapshot }.recover())
        }
        Work::Clean => {
            // Even an empty snapshot replaces an older one as what the worktree is rebuilt from.
            let has_work = task.progress.has_work;
            Box::new(move || {
                let taken = worktree.clean(&snapshot)?;
                let taken = taken.filter(|taken| has_work || taken.commits + taken.edits > 0);
                Ok(Report::Cleaned { snapshot: taken.map(|taken| taken.reference) })
            })
        }
        Work::Launch(order) => {
            let job = AgentJob::new(engine, piece, at, order, repo);
            Box::new(move || {
                job.run(runner, &launch, &path, &worktree, || worktree.after_launch(&snapshot))
            })
        }
        Work::Seal { .. } => {
            let (message, leftovers) = (task.spec.title().to_owned(), piece.leftovers(at));
            let merges = task.merges().map(str::to_owned);
            Box::new(move || {
                let changed = match merges {
                    // What the merge has brought is not this task's change, so it needs no approval.
                    Some(commit) => worktree.seal_merge(&commit, &message, leftovers)?,
                    None => worktree.seal(&message, leftovers)?,
                };
                let suspects = worktree.screen(secrets.secrets())?;
                Ok(Report::Sealed { changed, setup_overlaps: worktree.setup_overlaps()?, suspects })
            })
        }
        Work::Merge { commit, .. } => {
            let message = task.spec.title().to_owned();
            Box::new(move || {
                Ok(Report::Merged { conflicts: worktree.merge_base(&commit, &message)? })
            })
        }
        Work::Handoff(order) => super::handoff::order(engine, piece, at, order, worktree),
        Work::Diagnose => {
            let job = DiagnosisJob::new(engine, piece, at)?;
            Box::new(move || job.run(runner, worktree))
        }
        Work::Rebase => Box::new(move || match worktree.rebase() {
            Ok(done) => Ok(Report::Rebased { tip: done.tip, commit: done.commit }),
            Err(failure) if failure.is(FailureKind::Conflict) => {
                match worktree.overlap_with_tip() {
                    Ok((base, paths)) => Ok(Report::Conflicted { failure, base, paths }),
                    Err(_) => Err(failure),
                }
            }
            Err(failure) => Err(failure),
        }),
        Work::Land { tip, commit } => {
            let receipt =
                |(at, end): (usize, &str)| (places.landed(&piece.tasks()[at]), end.to_owned());
            let receipts: Vec<_> =
                piece.landing_with(at, &commit).into_iter().map(receipt).collect();
            Box::new(move || match repo.land(&branch, &tip, &commit, &receipts)? {
                Landing::Landed => Ok(Report::Succeeded),
                Landing::TipMoved => Ok(Report::TipMoved),
            })
        }
        Work::Tidy(stacked) => Box::new(move || {
            runner.wait_for_starts(TIDY_PATIENCE);
            stacked.iter().try_for_each(|stacked| worktree.follow_landing(stacked))?;
            let kept = || {
                Failure::new(
                    FailureKind::Unverifiable,
                    format!("{} holds something that has not landed.", path.display()),
                )
            };
            worktree.remove_if_landed()?.then_some(Report::Succeeded).ok_or_else(kept)
        }),
        Work::CheckOut | Work::Setup | Work::Gate | Work::RemoveCheckout => return None,
    };
    Some(Box::new(move || {
        if collects {
            own.collect_git()?;
        }
        let report = order();
        if may_end_worktree && !place.exists() {
            sandboxes.forget(&place);
        }
        report
    }))
}

pub fn remark(handle: &Handle, job: &JobRef, text: &str) {
    let text = format!("Task `{}`: {text}", job.task.as_deref().unwrap_or_default());
    tracing::info!(text, "a remark on a worktree");
    let observation = Observation::Remark { kind: "worktree_remark", text };
    let input = Input::Observe { piece: job.piece, observation };
    handle.tell(move |engine| drop(engine.apply(input, None)));
}
