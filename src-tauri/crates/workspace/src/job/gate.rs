//! A piece's own jobs, in the gate's checkout.

use reprise_core::{Failure, FailureKind, Preparation, Report, Run, Work};
use reprise_git::{CheckoutOrder, GateCheckout, Repo};

use super::check::Check;
use super::runner::Runner;
use super::unsuited_order;
use crate::order::GateFacts;
use crate::places::TaskName;

pub fn run(
    mut runner: Runner,
    repo: &Repo,
    checkout: &GateCheckout,
    gate: &GateFacts,
) -> Result<Report, Failure> {
    let Some(run) = &gate.run else {
        runner.sandboxes.delete_own_folder(&runner.folder);
        let removed = checkout.remove();
        removed.inspect_err(|failure| tracing::warn!(%failure, "the gate's checkout stays"))?;
        return Ok(Report::Succeeded);
    };
    if let Some((id, attempt)) = &gate.lone_task {
        runner.set_task(id, *attempt);
    }
    let order = runner.order;
    match order.job.work {
        Work::Setup => set_up(&runner, checkout, run),
        Work::Gate => {
            let command = run.gate.as_deref().ok_or_else(|| unsuited_order(&order.reference))?;
            Check::gate(command, &order.flow).run(&runner)
        }
        _ => check_out(&runner, repo, checkout, run, &gate.stack),
    }
}

fn set_up(runner: &Runner, checkout: &GateCheckout, run: &Run) -> Result<Report, Failure> {
    let Some(setup) = Check::setup(&runner.order.flow) else { return Ok(Report::Succeeded) };
    // A commit on which `setup` fails is as broken as one that fails the gate.
    let report =
        setup.run(runner).map_err(|failure| match failure.is(FailureKind::SetupFailed) {
            true => Failure { kind: Some(FailureKind::GateFailed), ..failure },
            false => failure,
        })?;
    if report == Report::Succeeded {
        checkout.record_setup(setup.command, run.commit.as_deref().unwrap_or_default())?;
    }
    Ok(report)
}

fn check_out(
    runner: &Runner,
    repo: &Repo,
    checkout: &GateCheckout,
    run: &Run,
    stack: &[Option<TaskName>],
) -> Result<Report, Failure> {
    if run.preparation == Preparation::FromNothing {
        runner.sandboxes.delete_own_folder(&runner.folder);
    }
    let commit = run.commit.clone().map_or_else(|| repo.tip_of(&runner.order.names.branch), Ok)?;
    let worktree =
        |task: &Option<TaskName>| Some(runner.places.task_worktree(repo, task.as_ref()?));
    let done = checkout.bring_to(&CheckoutOrder {
        commit: &commit,
        stack: &Vec::from_iter(stack.iter().map(worktree)),
        setup: runner.order.flow.setup.as_deref(),
        preparation: run.preparation,
    })?;
    let (stacked, needs_setup, is_fresh) = (done.stacked, done.needs_setup, done.is_fresh);
    Ok(Report::CheckedOut { commit, stacked, needs_setup, is_fresh })
}
