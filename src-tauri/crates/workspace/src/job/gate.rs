//! A piece's own jobs, in the gate's checkout.

use reprise_core::{CheckedOut, Completion, Failure, FailureKind, Preparation, Run};
use reprise_git::{CheckoutParams, GateCheckout, Repo};

use super::check::Check;
use super::runner::Runner;
use crate::places::TaskName;

pub fn remove(runner: &Runner, checkout: &GateCheckout) -> Result<(), Failure> {
    runner.sandboxes.delete_own_folder(&runner.folder);
    checkout.remove().inspect_err(|failure| tracing::warn!(%failure, "the gate's checkout stays"))
}

pub fn set_up(runner: &Runner, checkout: &GateCheckout, run: &Run) -> Result<Completion, Failure> {
    let Some(setup) = Check::setup(&runner.order.flow) else { return Ok(Completion::Done) };
    // A commit on which `setup` fails is as broken as one that fails the gate.
    let report =
        setup.run(runner).map_err(|failure| match failure.is(FailureKind::SetupFailed) {
            true => failure.with_kind(FailureKind::GateFailed),
            false => failure,
        })?;
    if report == Completion::Done {
        checkout.record_setup(setup.command, run.commit.as_deref().unwrap_or_default())?;
    }
    Ok(report)
}

pub fn check_out(
    runner: &Runner,
    repo: &Repo,
    checkout: &GateCheckout,
    run: &Run,
    stack: &[Option<TaskName>],
) -> Result<CheckedOut, Failure> {
    if run.preparation == Preparation::FromNothing {
        runner.sandboxes.delete_own_folder(&runner.folder);
    }
    let commit = run.commit.clone().map_or_else(|| repo.tip_of(&runner.order.names.branch), Ok)?;
    let worktree =
        |task: &Option<TaskName>| Some(runner.places.task_worktree(repo, task.as_ref()?));
    let done = checkout.check_out(&CheckoutParams {
        commit: &commit,
        stack: &Vec::from_iter(stack.iter().map(worktree)),
        setup: runner.order.flow.setup.as_deref(),
        preparation: run.preparation,
    })?;
    // A Pod that has run a gate holds build output that the checkout here does not show.
    let is_fresh = done.is_fresh && !crate::pod::has_job(&runner.own_folder());
    let (stacked, needs_setup) = (done.stacked, done.needs_setup);
    Ok(CheckedOut { commit, stacked, needs_setup, is_fresh })
}
