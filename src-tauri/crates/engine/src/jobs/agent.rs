//! One launch of an agent or a command, up to the reading of how it ended.

use std::path::Path;
use std::sync::Arc;

use reprise_agents::Assignment;
use reprise_core::flow::{Agent, Flow};
use reprise_core::spec::TaskSpec;
use reprise_core::{Account, Cue, Ending, Failure, Outcome, Piece, Report, Snapshot, Task};
use reprise_host::{Launch, LaunchSpec, environment};

use super::process::{Runner, Watched};
use crate::engine::Engine;

pub struct AgentJob {
    agent: Option<Agent>,
    model: Option<String>,
    spec: Arc<TaskSpec>,
    goal: Option<String>,
    needs: Vec<(String, String)>,
    piece_branch: String,
    gate: Option<String>,
    flow: Flow,
    cue: Cue,
    resume: Option<String>,
    /// Who paid under the environment that an earlier engine took with it.
    earlier_account: Option<Account>,
}

impl AgentJob {
    pub fn new(
        engine: &Engine,
        piece: &Piece,
        at: usize,
        cue: Cue,
        resume: Option<String>,
    ) -> Self {
        let (record, task) = (piece.record(), &piece.tasks()[at]);
        let agent = task.agent(piece.flow());
        let closing_words = |need: &Task| {
            let summary = need.attempts.last().and_then(|attempt| attempt.summary.clone());
            (need.spec.title().to_owned(), summary.unwrap_or_default())
        };
        let lost_environment = !engine.environments.contains_key(&record.id);
        Self {
            agent,
            model: task.attempts.last().and_then(|attempt| attempt.model.clone()),
            spec: task.spec.clone(),
            goal: record.goal.clone(),
            needs: piece.needs(at).map(closing_words).collect(),
            piece_branch: record.branch.clone(),
            gate: task.gate(piece.flow()).map(str::to_owned),
            flow: engine.world.launch_flow(piece),
            cue,
            resume,
            earlier_account: agent
                .filter(|_| lost_environment)
                .and_then(|agent| record.accounts.get(&agent).cloned()),
        }
    }

    pub fn run(
        self,
        mut runner: Runner,
        launch: &Launch,
        worktree: &Path,
        watched_tree: &reprise_git::Worktree,
        snapshot: impl FnOnce() -> Option<Snapshot>,
    ) -> Result<Report, Failure> {
        if !launch.is_started() {
            if let Some(reason) = self.account_change(&runner) {
                return Ok(Report::AccountChanged { reason });
            }
            match self.launch_spec(&mut runner, worktree) {
                Ok(spec) => runner.start(launch, &spec)?,
                Err(reason) => {
                    return Ok(Report::Ended {
                        ending: Ending::of(Outcome::Unavailable { reason }),
                        snapshot: None,
                    });
                }
            }
        }
        let watched = self.agent.map(|agent| Watched {
            agent,
            worktree: watched_tree.clone(),
            expects_changes: !self.spec.may_be_empty(),
            stall_after: self.flow.stall_after.0,
        });
        let exit = runner.follow(launch, watched)?;
        let snapshot = snapshot();
        let (stdout, stderr) = (launch.stdout_path(), launch.stderr_path());
        let ending = match self.agent {
            Some(agent) => reprise_agents::classify(agent, &exit, &stdout, &stderr),
            None => reprise_agents::classify_command(&exit, &stdout, &stderr),
        };
        Ok(Report::Ended { ending, snapshot })
    }

    fn account_change(&self, runner: &Runner) -> Option<String> {
        let earlier = self.earlier_account.as_ref()?;
        let now = reprise_agents::account(self.agent?, self.flow.billing, &runner.environment)?;
        (now.fingerprint != earlier.fingerprint).then(|| {
            format!(
                "The engine was restarted in an environment with another account ({}) than the piece started with ({}).",
                now.label, earlier.label
            )
        })
    }

    fn launch_spec(&self, runner: &mut Runner, worktree: &Path) -> Result<LaunchSpec, String> {
        let Some(agent) = self.agent else {
            return Ok(runner.shell(self.spec.command.as_deref().unwrap_or_default(), worktree));
        };
        let assignment = Assignment {
            goal: self.goal.as_deref(),
            task: &self.spec,
            needs: &self.needs,
            piece_branch: &self.piece_branch,
            gate: self.gate.as_deref(),
            cue: &self.cue,
            resume: self.resume.as_deref(),
            model: self.model.as_deref(),
            flow: &self.flow,
        };
        let invocation = reprise_agents::invocation(agent, &assignment, &mut runner.environment)?;
        let program = environment::find_program(&invocation.program, &runner.environment);
        Ok(LaunchSpec {
            program: program
                .ok_or_else(|| reprise_agents::missing_cli(agent, &invocation.program))?,
            args: invocation.args,
            cwd: worktree.to_owned(),
            stdin: invocation.prompt,
            open_until: None,
            merge_output: false,
            timeout: None,
            may_kill: false,
            label: agent.label().to_owned(),
        })
    }
}

impl Engine {
    pub fn post_notes(&self, _job: &reprise_core::JobRef) {} // WIRE
}
