//! Diagnose: a read-only agent studies the evidence and recommends an action.

use reprise_agents::{DiagnosisRequest, transcript};
use reprise_core::spec::TaskSpec;
use reprise_core::{Diagnosed, Failure, Outcome};
use reprise_host::LaunchSpec;

use super::agent::{gate_output, spec_of};
use super::runner::{LaunchKind, Runner};
use crate::accounts;
use crate::monitor::Monitored;
use crate::order::DiagnosisBriefing;
use crate::transcript::transcript_parts;

pub fn run(
    runner: &mut Runner,
    task: &TaskSpec,
    briefing: &DiagnosisBriefing,
) -> Result<Diagnosed, Failure> {
    let agent = briefing.agent;
    if !runner.launch.is_started() {
        let spec = launch_spec(runner, task, briefing).map_err(Failure::unexplained)?;
        runner.start(spec, LaunchKind::Agent(agent))?;
    }
    let exit = runner.wait(Monitored::Agent { agent, expects_changes: false, is_capped: false })?;
    let (stdout, stderr) = (runner.launch.stdout_path(), runner.launch.stderr_path());
    let ending = reprise_agents::classify(agent, &exit, &stdout, &stderr);
    let advice = match ending.outcome {
        Outcome::Finished { .. } => reprise_agents::diagnosis(ending.answer, &briefing.actions),
        Outcome::Failed(failure) => Err(failure.reason()),
        Outcome::Unavailable { reason } => Err(reason),
        Outcome::Stopped | Outcome::TimedOut | Outcome::ConversationUnknown => {
            Err("It was stopped.".into())
        }
    };
    Ok(Diagnosed { advice, cost_usd: ending.cost_usd.unwrap_or(ending.estimated_usd) })
}

fn launch_spec(
    runner: &mut Runner,
    task: &TaskSpec,
    briefing: &DiagnosisBriefing,
) -> Result<LaunchSpec, String> {
    let (agent, flow) = (briefing.agent, &runner.order.flow);
    if let Some(earlier) = &briefing.earlier_account {
        accounts::change_since(earlier, agent, flow, &runner.environment).map_or(Ok(()), Err)?;
    }
    accounts::check_billing(agent, flow, &runner.environment)?;
    let in_worktree = runner.folder.is_dir();
    let parts = briefing.attempts.last().map(|it| transcript_parts(it, runner.places, &[]));
    let recap = transcript::recap(&parts.unwrap_or_default()).unwrap_or_default();
    let gate_output = briefing.last_gate.and_then(|job| gate_output(runner, job));
    let case = DiagnosisRequest {
        agent,
        task,
        failure: briefing.failure.as_ref(),
        attempts: &briefing.attempts,
        transcript: &recap.text,
        gate_output: gate_output.as_deref(),
        in_worktree,
        launch_folder: runner.launch.folder(),
        actions: &briefing.actions,
        model: briefing.model.as_deref(),
        flow,
        templates: &runner.templates(),
    };
    let invocation = reprise_agents::diagnosis_invocation(&case, &mut runner.environment)?;
    let folder = if in_worktree { &runner.folder } else { &runner.order.sandbox.checkout };
    Ok(LaunchSpec {
        timeout: Some(flow.review_timeout.0),
        ..spec_of(agent, invocation, runner, folder)?
    })
}
