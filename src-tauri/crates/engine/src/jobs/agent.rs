//! One launch of an agent or a command, up to the reading of how it ended.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reprise_agents::{Assignment, Invocation};
use reprise_core::flow::{Agent, Flow};
use reprise_core::spec::TaskSpec;
use reprise_core::{
    Cue, Duty, Ending, Failure, FailureKind, LaunchOrder, Outcome, Piece, Report, Snapshot, Step,
    StopReason, Task,
};
use reprise_git::{Repo, Worktree};
use reprise_host::{Launch, LaunchSpec, environment};

use super::accounts::EarlierAccount;
use super::background::Gathered;
use super::process::{Runner, Runs, Watched};
use super::prompts::Prompts;
use crate::engine::Engine;
use crate::places::Places;

const LOGIN_PATIENCE: std::time::Duration = std::time::Duration::from_secs(2);

pub struct AgentJob {
    agent: Option<Agent>,
    duty: Duty,
    gathered: Gathered,
    repo: Repo,
    model: Option<String>,
    spec: Arc<TaskSpec>,
    goal: Option<String>,
    needs: Vec<(String, String)>,
    piece_branch: String,
    gate: Option<String>,
    gate_output: Option<PathBuf>,
    has_earlier_work: bool,
    flow: Flow,
    order: LaunchOrder,
    prompts: Prompts,
    earlier_account: EarlierAccount,
}

impl AgentJob {
    pub fn new(engine: &Engine, piece: &Piece, at: usize, order: LaunchOrder, repo: Repo) -> Self {
        let (record, task) = (piece.record(), &piece.tasks()[at]);
        let agent = task.agent(piece.flow());
        let places = Places::of(piece, &engine.folder);
        let closing_words =
            |need: &Task| (need.spec.title().to_owned(), need.closing_words().to_owned());
        Self {
            agent,
            duty: piece.duty(at),
            gathered: Gathered::of(piece, at, &places),
            repo,
            model: task.present_model().map(str::to_owned),
            spec: task.spec.clone(),
            goal: record.goal.clone(),
            needs: piece.needs(at).map(closing_words).collect(),
            piece_branch: record.branch.clone(),
            gate: task.gate(piece.flow()).map(str::to_owned),
            gate_output: gate_output(task, &places),
            has_earlier_work: task.progress.has_work,
            flow: engine.world.launch_flow(piece),
            order,
            prompts: Prompts::of(engine, piece),
            earlier_account: EarlierAccount::of(engine, piece, agent),
        }
    }

    pub fn run(
        mut self,
        mut runner: Runner,
        launch: &Launch,
        folder: &Path,
        worktree: &Worktree,
        snapshot: impl FnOnce() -> Option<Snapshot>,
    ) -> Result<Report, Failure> {
        if !launch.is_started() {
            if let Some(reason) = self.earlier_account.change(&self.flow, &runner.environment) {
                return Ok(Report::AccountChanged { reason });
            }
            self.gathered.add_diff(&self.repo)?;
            if self.gate_output.is_some() {
                self.gathered.add_other_causes(worktree);
            }
            match self.launch_spec(&mut runner, launch, folder) {
                Ok(spec) => {
                    runner.start(launch, spec, self.agent.map_or(Runs::Command, Runs::Agent))?
                }
                Err(reason) => {
                    let outcome = Outcome::Unavailable { reason };
                    let ending = Ending { wrote_nothing: true, ..Ending::of(outcome) };
                    return Ok(Report::Ended { ending, snapshot: None });
                }
            }
            if !launch.is_started() {
                return Ok(Report::Interrupted);
            }
        }
        let watched = self.agent.map(|agent| Watched {
            agent,
            worktree: worktree.clone(),
            expects_changes: !self.spec.may_be_empty() && !self.duty.only_reads(),
            is_capped: self.flow.caps_spending(),
            stall_after: self.flow.stall_after.0,
            allows_overage: self.flow.overage,
        });
        let exit = runner.follow(launch, watched)?;
        let snapshot = if self.duty.only_reads() { None } else { snapshot() };
        let (stdout, stderr) = (launch.stdout_path(), launch.stderr_path());
        let mut ending = match self.agent {
            Some(agent) => reprise_agents::classify(agent, &exit, &stdout, &stderr),
            None => reprise_agents::classify_command(&exit, &stdout, &stderr),
        };
        if ending.outcome == Outcome::Stopped && exit.stopped_for == Some(StopReason::Timeout) {
            ending.outcome = Outcome::TimedOut;
        }
        if let Outcome::Failed(failure) = &mut ending.outcome
            && failure.is(FailureKind::TurnAuth)
            && was_login_refreshed(launch)
        {
            *failure = Failure::new(
                FailureKind::TurnTemporary,
                "Its login was refreshed by another process at the same moment.",
            );
        }
        if let Some(Err(error)) =
            self.agent.map(|agent| reprise_agents::after_launch(agent, launch.folder()))
        {
            tracing::warn!(%error, "a conversation stays in its sandbox");
        }
        Ok(Report::Ended { ending: Ending { reports: launch.reports(), ..ending }, snapshot })
    }

    fn launch_spec(
        &self,
        runner: &mut Runner,
        launch: &Launch,
        folder: &Path,
    ) -> Result<LaunchSpec, String> {
        let Some(agent) = self.agent else {
            let stdin = match &self.order.cue {
                Cue::Continue { message: Some(message), .. } => format!("{message}\n"),
                _ => String::new(),
            };
            let command = self.spec.command.as_deref().unwrap_or_default();
            return Ok(LaunchSpec { stdin, ..runner.shell(command, folder) });
        };
        let gate_output = self.gate_output.as_deref().and_then(reprise_agents::evidence);
        super::accounts::check_billing(agent, &self.flow, &runner.environment)?;
        let own_folder = runner.sandboxes.confines().then(|| runner.sandboxes.own_folder(folder));
        let assignment = Assignment {
            own_folder: own_folder.as_deref(),
            job: runner.job.id,
            duty: self.duty,
            folder,
            launch_folder: launch.folder(),
            background: &self.gathered.background,
            goal: self.goal.as_deref(),
            task: &self.spec,
            needs: &self.needs,
            piece_branch: &self.piece_branch,
            gate: self.gate.as_deref(),
            gate_output: gate_output.as_deref(),
            cue: &self.order.cue,
            has_earlier_work: self.has_earlier_work,
            notes: &self.order.notes,
            allowance_usd: self.order.allowance.map(|allowance| allowance.usd),
            resume: self.order.resume.as_deref(),
            model: self.model.as_deref(),
            flow: &self.flow,
            templates: &self.prompts.read(),
        };
        let invocation = reprise_agents::invocation(agent, &assignment, &mut runner.environment)?;
        let timeout = self.duty.only_reads().then_some(self.flow.review_timeout.0);
        Ok(LaunchSpec { timeout, ..spec_of(agent, invocation, runner, folder)? })
    }
}

/// Of two that refresh at once, one is refused. The other's token takes a moment to be saved.
fn was_login_refreshed(launch: &Launch) -> bool {
    let Some(login) = launch.sandbox().and_then(|sandbox| sandbox.login) else { return false };
    let has_changed =
        || login.file.metadata().and_then(|it| it.modified()).ok() > launch.requested_at();
    has_changed() || {
        std::thread::sleep(LOGIN_PATIENCE);
        has_changed()
    }
}

/// The error says that the CLI is missing.
pub fn spec_of(
    agent: Agent,
    Invocation { program, args, stdin, open_until }: Invocation,
    runner: &Runner,
    folder: &Path,
) -> Result<LaunchSpec, String> {
    let found = environment::find_program(&program, &runner.environment);
    Ok(LaunchSpec {
        program: found.ok_or_else(|| reprise_agents::cli_not_found(agent, &program))?,
        args,
        stdin,
        open_until,
        ..runner.shell(agent.label(), folder)
    })
}

/// Only if no agent has been at work since, so that it tells of the work as it stands.
pub fn gate_output(task: &Task, places: &Places) -> Option<PathBuf> {
    let mut steps = task.attempts.iter().flat_map(|attempt| &attempt.steps).rev();
    match steps
        .find(|step| matches!(step, Step::Gate(_) | Step::GateSetup(_) | Step::Launch { .. }))?
    {
        Step::Gate(job) | Step::GateSetup(job) => Some(places.launch(*job).stdout_path()),
        _ => None,
    }
}
