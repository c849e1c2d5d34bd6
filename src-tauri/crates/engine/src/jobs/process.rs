//! Runs one launch under a keeper, or takes up one that runs already.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reprise_agents::Whereabouts;
use reprise_core::flow::{Agent, Flow};
use reprise_core::{
    Environment, Exit, ExitStatus, Failure, FailureKind, Job, JobRef, LiveSigns, Piece, Report,
    Sign, Span, StopReason, Work,
};
use reprise_git::{GateCheckout, PrivateGit, Repo, Worktree};
use reprise_host::sandbox::Sandbox;
use reprise_host::{DataFolder, Launch, LaunchSpec, environment};

use super::Stagger;
use crate::engine::Engine;
use crate::handle::Handle;
use crate::relocation::Relocation;
use crate::sandbox::{Guest, Place, Sandboxes, refused_in, unavailable};
pub use crate::tails::Watched;
use crate::tails::{Subject, Tails};

pub struct Runner {
    pub job: JobRef,
    /// As the client gave it. Each launch gets a version that leads to its own worktree.
    pub environment: Environment,
    pub sandboxes: Arc<Sandboxes>,
    /// Set before anything is started.
    pub workplace: Option<Workplace>,
    repo: Repo,
    data: DataFolder,
    keeper: PathBuf,
    handle: Handle,
    tails: Tails,
    stagger: Stagger,
    stall_after: Duration,
    /// What an earlier engine saw of the job's launch.
    signs: LiveSigns,
}

/// The worktree that a job belongs to.
pub enum Workplace {
    Task(Worktree, PathBuf),
    Gate(GateCheckout, PathBuf),
}

#[derive(Clone, Copy)]
pub enum Runs {
    Agent(Agent),
    Setup,
    Command,
}

/// `setup` or the gate.
pub struct Check {
    name: &'static str,
    kind: FailureKind,
    pub command: String,
    timeout: Duration,
    timeout_key: &'static str,
}

impl Check {
    pub fn setup(flow: &Flow) -> Option<Self> {
        let command = flow.setup.clone()?;
        Some(Self {
            name: "Setup",
            kind: FailureKind::SetupFailed,
            command,
            timeout: flow.setup_timeout.0,
            timeout_key: "setup_timeout",
        })
    }

    pub fn gate(command: &str, flow: &Flow) -> Self {
        Self {
            name: "The gate",
            kind: FailureKind::GateFailed,
            command: command.to_owned(),
            timeout: flow.gate_timeout.0,
            timeout_key: "gate_timeout",
        }
    }
}

impl Runner {
    pub fn new(engine: &Engine, piece: &Piece, job: &JobRef) -> Option<Self> {
        let mut environment = engine.environment(job.piece).clone();
        environment.set("REPRISE_PIECE", &piece.record().name);
        // The client's may be relative to the client's folder.
        if environment.get("REPRISE_HOME").is_some() {
            environment.set("REPRISE_HOME", &engine.about.data_folder);
        }
        if let Some(folder) = engine.binary.parent() {
            environment::prepend_path(&mut environment, folder);
        }
        let sandboxes = engine.sandboxes(piece).ok()?;
        Some(Self {
            job: job.clone(),
            environment,
            repo: sandboxes.repo(),
            sandboxes,
            workplace: None,
            data: engine.folder.clone(),
            keeper: engine.binary.clone(),
            handle: engine.handle.clone(),
            tails: engine.tails.clone(),
            stagger: engine.stagger.clone(),
            stall_after: piece.flow().stall_after.0,
            signs: engine.world.job(job).map(|job| job.signs.clone()).unwrap_or_default(),
        })
    }

    pub fn shell(&self, command: &str, cwd: &Path) -> LaunchSpec {
        let (program, args) = reprise_host::shell_command(command, &self.environment);
        LaunchSpec {
            program,
            args,
            cwd: cwd.to_owned(),
            stdin: String::new(),
            open_until: None,
            merge_output: false,
            timeout: None,
            may_kill: false,
            label: command.to_owned(),
            sandbox: None,
            port_locks: Some(self.data.port_locks()),
        }
    }

    pub fn check(&self, launch: &Launch, check: &Check, cwd: &Path) -> Result<Report, Failure> {
        let command = match self.relocation(launch, cwd) {
            Some(relocation) if check.kind == FailureKind::GateFailed => {
                relocation.check_own_environment()?;
                relocation.command(&check.command)?
            }
            Some(relocation) => relocation.command(&check.command)?,
            None => check.command.clone(),
        };
        let spec = LaunchSpec {
            label: check.command.clone(),
            merge_output: true,
            timeout: Some(check.timeout),
            may_kill: true,
            ..self.shell(&command, cwd)
        };
        self.start(
            launch,
            spec,
            if check.kind == FailureKind::SetupFailed { Runs::Setup } else { Runs::Command },
        )?;
        let exit = self.follow_as(launch, Subject::Check)?;
        let (name, key, limit) = (check.name, check.timeout_key, Span(check.timeout).in_words());
        let subject = match exit.stopped_for {
            Some(StopReason::Timeout) => format!("{name}, which `{key}` limits to {limit},"),
            _ => name.to_owned(),
        };
        match reprise_agents::check_failure(&subject, &exit, &launch.stdout_path()) {
            _ if exit.status == ExitStatus::Unknown => Ok(Report::Interrupted),
            Some(reason) => Err(Failure::new(check.kind, reason)),
            None => Ok(Report::Succeeded),
        }
    }

    /// An agent waits for its turn among those that start at the same moment. A task's launch is
    /// left unstarted if its piece has been paused, or has come to a checkpoint, since it was ordered.
    pub fn start(&self, launch: &Launch, mut spec: LaunchSpec, runs: Runs) -> Result<(), Failure> {
        if let Runs::Agent(agent) = runs {
            self.stagger.wait(agent, || launch.is_started() || self.is_held_back());
        }
        // One that an earlier engine asked a keeper for may be starting at this moment.
        if launch.is_started() || (launch.label().is_none() && self.is_held_back()) {
            return Ok(());
        }
        let mut environment = match self.relocation(launch, &spec.cwd) {
            Some(relocation) => relocation.environment(&spec.label)?,
            None => self.environment.clone(),
        };
        spec.sandbox = self.sandbox(launch, &spec, runs, &mut environment)?;
        launch.start(&spec, &environment, &self.keeper).map_err(|error| {
            Failure::new(
                FailureKind::NeverStarted,
                format!("Its keeper could not be started: {error}."),
            )
        })
    }

    fn sandbox(
        &self,
        launch: &Launch,
        spec: &LaunchSpec,
        runs: Runs,
        environment: &mut Environment,
    ) -> Result<Option<Sandbox>, Failure> {
        let (git, worktree) = match &self.workplace {
            Some(Workplace::Task(worktree, path)) => (worktree.private_git(), path),
            Some(Workplace::Gate(checkout, path)) => (checkout.private_git(), path),
            None => (None, &spec.cwd),
        };
        let git = git.filter(|_| self.sandboxes.confines());
        // A keeper that an earlier engine asked for may be about to use the one that is there.
        let is_ready = |git: &&PrivateGit| launch.label().is_some() && git.folder().exists();
        git.iter().filter(|git| !is_ready(git)).try_for_each(PrivateGit::create)?;

        let whereabouts = Whereabouts { folder: &spec.cwd, launch_folder: launch.folder() };
        let mut needs;
        let guest = match runs {
            Runs::Agent(agent) => {
                needs = reprise_agents::needs_at(agent, environment, self.repo.root(), whereabouts);
                needs.reads.push(spec.program.clone());
                Guest::Agent(&needs)
            }
            Runs::Setup => Guest::Setup,
            Runs::Command => Guest::Other,
        };
        let own = self.sandboxes.own_folder(worktree);
        let place = Place { folder: &spec.cwd, own: Some(&own), git: git.as_ref(), launch: None };
        self.sandboxes.for_launch(place, launch, guest, environment)
    }

    /// What fails here is tried again, and named, before the work is sealed or launched on.
    fn leave_sandbox(&self, launch: &Launch, exit: &Exit, is_agent: bool) {
        let collected = match &self.workplace {
            Some(Workplace::Task(worktree, _)) => worktree.collect_git(),
            Some(Workplace::Gate(checkout, _)) => {
                checkout.private_git().map_or(Ok(()), |git| git.collect().map(drop))
            }
            None => Ok(()),
        };
        if let Err(failure) = collected {
            tracing::warn!(%failure, "a launch's commits are still in its own git folder");
        }
        let may_have_failed = is_agent || exit.status != ExitStatus::Code(0);
        if let Some(item) = may_have_failed.then(|| refused_in(launch, &self.sandboxes)).flatten() {
            super::deliver(&self.handle, &self.job, &Report::Sign(Sign::Refused(item)));
        }
    }

    /// There is none for a launch that runs already, or that runs in no worktree.
    fn relocation<'a>(&'a self, launch: &Launch, cwd: &'a Path) -> Option<Relocation<'a>> {
        let sandboxes = Some(&*self.sandboxes).filter(|_| !launch.is_started())?;
        Relocation::new(&self.repo, cwd, self.data.root(), &self.environment, sandboxes)
    }

    /// Until no task of the piece is about to start, or for that long.
    pub fn wait_for_starts(&self, patience: Duration) {
        let piece = self.job.piece;
        self.handle.wait_until(patience, move |world| {
            !world.piece(piece).is_ok_and(Piece::is_starting_task)
        });
    }

    fn is_held_back(&self) -> bool {
        let job = self.job.clone();
        let answer = self.handle.ask(move |engine| {
            let is_launch = |job: &Job| matches!(job.work, Work::Launch(_));
            let piece = engine.world.piece(job.piece)?;
            let at = job.task.as_ref().and_then(|id| piece.find(id).ok());
            Ok(at.is_some_and(|at| !piece.may_start(at))
                && engine.world.job(&job).is_some_and(is_launch))
        });
        answer.unwrap_or(false)
    }

    /// Follows a task's agent, or else its command, to the end.
    pub fn follow(&self, launch: &Launch, watched: Option<Watched>) -> Result<Exit, Failure> {
        let command = Subject::Command { stall_after: self.stall_after };
        self.follow_as(launch, watched.map(Box::new).map_or(command, Subject::Agent))
    }

    fn follow_as(&self, launch: &Launch, subject: Subject) -> Result<Exit, Failure> {
        if let Some(pid) = launch.pid() {
            super::deliver(
                &self.handle,
                &self.job,
                &Report::Sign(Sign::Spawned { pid: Some(pid) }),
            );
        }
        let is_agent = matches!(subject, Subject::Agent(_));
        self.sandboxes.secrets();
        let exit =
            self.tails.follow(&self.job, launch, subject, self.signs.clone()).map_err(|error| {
                Failure::new(
                    FailureKind::Unverifiable,
                    format!("Reprise lost track of its process: {error}."),
                )
            })?;
        self.leave_sandbox(launch, &exit, is_agent);
        launch.sandbox_fault().map_or(Ok(exit), |cause| Err(unavailable(&cause)))
    }
}
