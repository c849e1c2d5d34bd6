//! Diagnose: a read-only agent studies the evidence and recommends an action.

use std::path::PathBuf;

use reprise_agents::{Case, transcript};
use reprise_core::flow::{Agent, Flow};
use reprise_core::{Action, Failure, Outcome, Piece, Report, Task};
use reprise_git::Worktree;
use reprise_host::LaunchSpec;

use super::accounts::EarlierAccount;
use super::agent;
use super::process::{Runner, Watched};
use super::prompts::Prompts;
use crate::engine::Engine;
use crate::places::Places;
use crate::transcripts;

pub struct DiagnosisJob {
    agent: Agent,
    task: Task,
    actions: Vec<Action>,
    flow: Flow,
    checkout: PathBuf,
    places: Places,
    prompts: Prompts,
    earlier_account: EarlierAccount,
}

impl DiagnosisJob {
    pub fn new(engine: &Engine, piece: &Piece, at: usize) -> Option<Self> {
        let agent = piece.diagnoser(at);
        let mut actions = piece.phase_actions(at, engine.world.holds());
        actions.retain(|action| *action != Action::Diagnose);
        Some(Self {
            agent,
            task: piece.tasks()[at].clone(),
            actions,
            flow: engine.world.launch_flow(piece),
            checkout: engine.world.project(piece.record().project).ok()?.path.clone().into(),
            places: Places::of(piece, &engine.folder),
            prompts: Prompts::of(engine, piece),
            earlier_account: EarlierAccount::of(engine, piece, Some(agent)),
        })
    }

    pub fn run(self, mut runner: Runner, worktree: Worktree) -> Result<Report, Failure> {
        let (agent, launch) = (self.agent, self.places.launch(runner.job.id));
        if !launch.is_started() {
            let spec = self.launch_spec(&mut runner).map_err(Failure::unexplained)?;
            runner.start(&launch, spec, super::process::Runs::Agent(agent))?;
        }
        let stall_after = self.flow.stall_after.0;
        let watched = Watched {
            agent,
            worktree,
            expects_changes: false,
            is_capped: false,
            stall_after,
            allows_overage: self.flow.overage,
        };
        let exit = runner.follow(&launch, Some(watched))?;
        let stdout = launch.stdout_path();
        let ending = reprise_agents::classify(agent, &exit, &stdout, &launch.stderr_path());
        let advice = match ending.outcome {
            Outcome::Finished { .. } => reprise_agents::diagnosis(ending.answer, &self.actions),
            Outcome::Failed(Failure { reason, .. }) | Outcome::Unavailable { reason } => {
                Err(reason)
            }
            Outcome::Stopped | Outcome::TimedOut | Outcome::ConversationUnknown => {
                Err("It was stopped.".into())
            }
        };
        Ok(Report::Diagnosed { advice, cost_usd: ending.cost_usd.unwrap_or(ending.estimated_usd) })
    }

    fn launch_spec(&self, runner: &mut Runner) -> Result<LaunchSpec, String> {
        let Self { agent, task, flow, places, .. } = self;
        self.earlier_account.change(flow, &runner.environment).map_or(Ok(()), Err)?;
        super::accounts::check_billing(*agent, flow, &runner.environment)?;
        let worktree = Some(places.worktree(task)).filter(|path| path.is_dir());
        let parts = task.attempts.last().map(|attempt| transcripts::parts(attempt, places, &[]));
        let recap = transcript::recap(&parts.unwrap_or_default()).unwrap_or_default();
        let gate_output = agent::gate_output(task, places);
        let gate_output = gate_output.as_deref().and_then(reprise_agents::evidence);
        let model = if task.runs_command() { flow.model.clone() } else { task.model(flow) };
        let launch = places.launch(runner.job.id);
        let case = Case {
            task: &task.spec,
            failure: task.failure(),
            attempts: &task.attempts,
            transcript: &recap.text,
            gate_output: gate_output.as_deref(),
            in_worktree: worktree.is_some(),
            launch_folder: launch.folder(),
            actions: &self.actions,
            model: model.as_deref(),
            flow,
            templates: &self.prompts.read(),
        };
        let invocation =
            reprise_agents::diagnosis_invocation(*agent, &case, &mut runner.environment)?;
        agent::spec_of(*agent, invocation, runner, worktree.as_ref().unwrap_or(&self.checkout))
    }
}
