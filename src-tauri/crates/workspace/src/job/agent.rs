//! One launch of a task's agent or command, from its prompt to the reading of how it ended.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_agents::bridge;
use reprise_agents::{Assignment, Background, Invocation, RedBase};
use reprise_core::flow::Agent;
use reprise_core::{
    Cue, Exit, Failure, FailureKind, JobId, LaunchEnding, LaunchOrder, LaunchResult, Outcome,
    StopReason,
};
use reprise_git::{Repo, Worktree};
use reprise_host::{Launch, LaunchSpec, environment};

use super::handoff;
use super::last_seen::Seen;
use super::runner::{LaunchKind, Runner};
use crate::accounts;
use crate::monitor::Monitored;
use crate::order::{LaunchBriefing, TaskFacts};

/// How long another process may take to save a login that it has refreshed.
const LOGIN_PATIENCE: Duration = Duration::from_secs(2);
/// The most of a diff that goes into a prompt. It leaves most of a model's context for the files
/// that the model reads.
const DIFF_BYTES: usize = 200 << 10;

pub struct TaskLaunch<'a> {
    pub task: &'a TaskFacts,
    pub briefing: &'a LaunchBriefing,
    pub order: &'a LaunchOrder,
    pub repo: &'a Repo,
    pub worktree: &'a Worktree,
}

impl TaskLaunch<'_> {
    /// `snapshot` is the name for the snapshot of what the launch leaves.
    pub fn run(&self, runner: &mut Runner, snapshot: &str) -> Result<LaunchResult, Failure> {
        let LaunchBriefing { agent, duty, earlier_account, .. } = self.briefing;
        let flow = &runner.order.flow;
        if !runner.launch.is_started() {
            if let Some(reason) = agent.and_then(|agent| {
                accounts::change_since(earlier_account.as_ref()?, agent, flow, &runner.environment)
            }) {
                return Ok(LaunchResult::AccountChanged { reason });
            }
            if agent.is_none() && (self.task.has_work || self.task.attempt_count > 1) {
                self.worktree.snapshot(
                    &runner.places.snapshot_before(&self.task.name, runner.order.job.id),
                )?;
            }
            let background = self.background(runner)?;
            match self.launch_spec(runner, &background) {
                Ok(spec) => {
                    runner.start(spec, agent.map_or(LaunchKind::Command, LaunchKind::Agent))?
                }
                Err(reason) => {
                    let outcome = Outcome::Unavailable { reason };
                    let ending = LaunchEnding { wrote_nothing: true, ..LaunchEnding::of(outcome) };
                    return Ok(LaunchResult::Ended { ending, snapshot: None });
                }
            }
            if !runner.launch.is_started() {
                return Ok(LaunchResult::HeldBack);
            }
        }
        let exit = runner.wait(agent.map_or(Monitored::Command, |agent| Monitored::Agent {
            agent,
            expects_changes: !self.task.spec.may_be_empty() && !duty.only_reads(),
            is_capped: flow.caps_spending(),
        }))?;
        let taken = if duty.only_reads() { None } else { self.worktree.after_launch(snapshot) };
        let ((snapshot, status), ending) =
            (taken.unzip(), ending_of(&runner.launch, *agent, &exit));
        if let (Some(Some(status)), Outcome::Finished { .. }) = (status, &ending.outcome) {
            runner.workspace.last_seen.keep(&runner.folder, Seen::AfterLaunch(status));
        }
        if let Some(Err(error)) =
            agent.map(|agent| reprise_agents::after_launch(agent, runner.launch.folder()))
        {
            tracing::warn!(%error, "a conversation stays in its sandbox");
        }
        Ok(LaunchResult::Ended {
            ending: LaunchEnding {
                reports: runner.launch.reports(),
                lost_worktree: snapshot.is_none() && !runner.folder.exists(),
                ..ending
            },
            snapshot,
        })
    }

    /// Completes the order's context for the prompt with what has to be read from disk.
    fn background(&self, runner: &Runner) -> Result<Background, Failure> {
        let context = &self.briefing.context;
        let patch = |(from, to): &(String, String)| {
            self.repo.patch_text(from, to, &context.resolution, DIFF_BYTES).map_err(|refusal| {
                Failure::unexplained(format!("The change cannot be read. {}", refusal.message))
            })
        };
        let mut background = Background {
            spec_file: context.spec_file.clone(),
            leaves_out_work: context.leaves_out_work,
            ancestors: context.ancestors.clone(),
            closing_words: context.closing_words.clone(),
            proposal: context.proposal.clone(),
            resolution: context.resolution.clone(),
            tasks: context.tasks.clone(),
            holes: context.holes.clone(),
            diff: context.diff_range.as_ref().map(patch).transpose()?.unwrap_or_default(),
            handoff_note: (self.briefing.takes_over_from.as_ref()).and_then(|earlier| {
                handoff::written_note(runner, self.worktree, Some(earlier)).ok()
            }),
            ..Background::default()
        };
        // A gate can fail for causes outside the task's commits, so the prompt names those too.
        if self.briefing.last_gate.is_some() {
            background.ignored_files = self.worktree.ignored_work().unwrap_or_default();
            background.red_base = context.red_tip.clone().map(|(name, job)| RedBase {
                name,
                output: gate_output(runner, job).unwrap_or_default(),
            });
        }
        Ok(background)
    }

    /// The error says why no task of this agent can start.
    fn launch_spec(
        &self,
        runner: &mut Runner,
        background: &Background,
    ) -> Result<LaunchSpec, String> {
        let (Self { task, briefing, order, .. }, flow) = (self, &runner.order.flow);
        let timeout = Some(briefing.timeout);
        let Some(agent) = briefing.agent else {
            let stdin = match &order.cue {
                Cue::Continue { message: Some(message), .. } => format!("{message}\n"),
                _ => String::new(),
            };
            let command = task.spec.command.as_deref().unwrap_or_default();
            return Ok(LaunchSpec { stdin, timeout, ..runner.shell(command, &runner.folder) });
        };
        let gate_output = briefing.last_gate.and_then(|job| gate_output(runner, job));
        accounts::check_billing(agent, flow, &runner.environment)?;
        let sandboxes = runner.sandboxes;
        let own_folder = (sandboxes.confines() || runner.is_in_pod()).then(|| runner.own_folder());
        let assignment = Assignment {
            agent,
            own_folder: own_folder.as_deref(),
            job: runner.order.job.id,
            duty: briefing.duty,
            folder: &runner.folder,
            launch_folder: runner.launch.folder(),
            background,
            goal: briefing.context.goal.as_deref(),
            task: &task.spec,
            needs: &briefing.context.needs,
            piece_branch: &runner.order.names.branch,
            gate: briefing.gate.as_deref(),
            gate_output: gate_output.as_deref(),
            cue: &order.cue,
            has_earlier_work: task.has_work,
            notes: &order.notes,
            allowance_usd: order.allowance.map(|allowance| allowance.usd),
            resume: order.resume.as_deref(),
            model: briefing.model.as_deref(),
            flow,
            templates: &runner.templates(),
        };
        let invocation = reprise_agents::invocation(&assignment, &mut runner.environment)?;

        Ok(LaunchSpec { timeout, ..spec_of(agent, invocation, runner, &runner.folder)? })
    }
}

fn ending_of(launch: &Launch, agent: Option<Agent>, exit: &Exit) -> LaunchEnding {
    let (stdout, stderr) = (launch.stdout_path(), launch.stderr_path());
    let mut ending = match agent {
        Some(agent) => reprise_agents::classify(agent, exit, &stdout, &stderr),
        None => reprise_agents::classify_command(exit, &stdout, &stderr),
    };
    match (&ending.outcome, exit.stopped_for) {
        (Outcome::Stopped, Some(StopReason::Timeout)) => ending.outcome = Outcome::TimedOut,
        (Outcome::Stopped, Some(StopReason::OutputLimit)) => {
            let who = &agent.map_or("The command".into(), Agent::label);
            ending.outcome =
                Outcome::Failed(reprise_agents::output_limit(who, &[&stdout, &stderr]));
        }
        _ => {}
    }
    // Even an agent that gave its result has not finished, if its last files never left its Pod.
    if let Some(end) = crate::pod::pod_end(launch) {
        ending.outcome = Outcome::Failed(end.failure());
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
    ending
}

/// When two processes refresh one login at once, one of them is refused. The other's new token takes
/// a moment to be saved, so this looks twice.
fn was_login_refreshed(launch: &Launch) -> bool {
    let Some(login) = launch.sandbox().and_then(|sandbox| sandbox.login) else { return false };
    let has_changed =
        || login.file.metadata().and_then(|it| it.modified()).ok() > launch.requested_at();
    has_changed() || {
        std::thread::sleep(LOGIN_PATIENCE);
        has_changed()
    }
}

/// Finds the agent's CLI and describes its launch. The error says that the CLI is missing.
pub fn spec_of(
    agent: Agent,
    Invocation { program, args, stdin, open_until, is_bridged }: Invocation,
    runner: &Runner,
    folder: &Path,
) -> Result<LaunchSpec, String> {
    // A Pod finds its programs on its own PATH.
    let (found, reprise) = match runner.is_in_pod() {
        true => (Path::new(&program).file_name().map(PathBuf::from), "reprise".into()),
        false => (
            environment::find_program(&program, &runner.environment),
            runner.workspace.program.clone(),
        ),
    };
    let found = found.ok_or_else(|| reprise_agents::cli_not_found(agent, &program))?;
    let (program, args) = match is_bridged {
        true => {
            (reprise, [vec![bridge::COMMAND.into(), found.display().to_string()], args].concat())
        }
        false => (found, args),
    };
    // A profile may have put a key under a name that shows it to be one.
    crate::concealing::learn_from(&runner.environment);
    Ok(LaunchSpec { program, args, stdin, open_until, ..runner.shell(&agent.label(), folder) })
}

/// Returns the lines that matter of what the gate printed in this job.
pub fn gate_output(runner: &Runner, job: JobId) -> Option<String> {
    reprise_agents::output_excerpt(&runner.places.launch(job).stdout_path())
}
