//! The worktree in which a person tries a piece's result, and the two launches that run there.
//!
//! The rules know nothing of it, so that nothing there can hold up a landing. All its state is on disk.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use reprise_core::flow::Flow;
use reprise_core::{Exit, Failure, FailureKind, StopReason};
use reprise_git::Worktree;
use reprise_host::{Launch, LaunchSpec, Liveness};

use crate::places::{Places, TRY_CHECKOUT};
use crate::relocation::Relocation;
use crate::sandbox::{Location, Sandboxes, Workload};

const COMMIT: &str = "commit";
const JUST_NOW: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TryStep {
    Setup,
    Command,
}

pub struct Tryout {
    pub folder: PathBuf,
    /// Holds the launches' folders, and the commit once its checkout is whole.
    records: PathBuf,
}

impl Tryout {
    pub fn of(places: &Places) -> Self {
        Self { folder: places.try_checkout(), records: places.launches().join(TRY_CHECKOUT) }
    }

    /// `None` if there is no worktree.
    pub fn commit(&self) -> Option<String> {
        fs::read_to_string(self.records.join(COMMIT)).ok().filter(|_| self.folder.is_dir())
    }

    pub fn launch(&self, step: TryStep) -> Launch {
        Launch::at(self.records.join(if step == TryStep::Setup { "setup" } else { "command" }))
    }

    /// The step whose process is alive.
    pub fn running(&self) -> Option<TryStep> {
        [TryStep::Setup, TryStep::Command]
            .into_iter()
            .find(|step| matches!(self.launch(*step).liveness(), Liveness::Alive { .. }))
    }

    /// `None` if the step has not started or not ended.
    pub fn exit(&self, step: TryStep) -> Option<Exit> {
        (self.running() != Some(step)).then(|| self.launch(step).wait().ok()).flatten()
    }

    /// Returns once nothing runs there.
    pub fn stop(&self) {
        if let Some(launch) = self.running().map(|step| self.launch(step)) {
            let _ = launch.stop(StopReason::Operator).and_then(|()| launch.wait());
        }
    }

    /// Makes the worktree. An earlier one must have been removed.
    pub fn check_out(&self, sandboxes: &Arc<Sandboxes>, commit: &str) -> Result<(), Failure> {
        let _ = reprise_git::delete_all(&self.records);
        self.worktree(sandboxes).create_detached(commit)?;
        fs::create_dir_all(&self.records)
            .and_then(|()| fs::write(self.records.join(COMMIT), commit))
            .map_err(not_started)
    }

    /// Starts the step anew. It is confined like a gate, since agents wrote what it runs.
    pub fn start(
        &self,
        sandboxes: &Arc<Sandboxes>,
        flow: &Flow,
        step: TryStep,
        command: &str,
    ) -> Result<(), Failure> {
        let (launch, repo, given) = (self.launch(step), sandboxes.repo(), sandboxes.environment());
        reprise_git::delete_all(launch.folder()).map_err(not_started)?;
        let (mut environment, script) =
            match Relocation::new(&repo, &self.folder, sandboxes.data().root(), given, sandboxes) {
                Some(relocation) => {
                    (relocation.environment(command)?, relocation.command(command)?)
                }
                None => (given.clone(), command.to_owned()),
            };
        let git = self.worktree(sandboxes).private_git().filter(|_| sandboxes.confines());
        git.iter().try_for_each(|git| git.create())?;
        let own = sandboxes.own_folder(&self.folder);
        let location = Location {
            folder: &self.folder,
            own: Some(&own),
            git: git.as_ref(),
            launch: Some(&launch),
        };
        let (workload, timeout) = match step {
            TryStep::Setup => (Workload::Setup, flow.setup_timeout),
            TryStep::Command => (Workload::Other, flow.task_timeout),
        };
        let mut sandbox = sandboxes.for_launch(location, workload, &mut environment)?;
        // A person's browser must reach the ports that the command opens.
        sandbox
            .iter_mut()
            .filter(|_| step == TryStep::Command)
            .for_each(|sandbox| sandbox.pasta = None);
        let (program, args) = reprise_host::shell_command(&script, &environment);
        let spec = LaunchSpec {
            program,
            args,
            cwd: self.folder.clone(),
            stdin: String::new(),
            // Some development servers end when their stdin does.
            open_until: (step == TryStep::Command).then(|| launch.folder().display().to_string()),
            merge_output: true,
            timeout: Some(timeout.0),
            may_kill: true,
            label: command.to_owned(),
            sandbox,
            port_locks: None,
        };
        launch.start(&spec, &environment, sandboxes.program()).map_err(not_started)
    }

    /// Records what setup has made, so that only a person's edits go into a snapshot.
    pub fn record_setup(&self, sandboxes: &Arc<Sandboxes>) -> Result<(), Failure> {
        let worktree = self.worktree(sandboxes);
        // Later, a person may have edited files, and those edits must not pass for setup's.
        let ended = fs::metadata(self.launch(TryStep::Setup).folder()).and_then(|it| it.modified());
        let is_fresh = ended.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < JUST_NOW));
        if is_fresh && worktree.ensure()? { worktree.record_setup() } else { Ok(()) }
    }

    fn worktree(&self, sandboxes: &Arc<Sandboxes>) -> Worktree {
        sandboxes.repo().worktree_without_task(&self.folder)
    }
}

fn not_started(error: std::io::Error) -> Failure {
    Failure::new(FailureKind::NeverStarted, format!("It could not be started: {error}."))
}
