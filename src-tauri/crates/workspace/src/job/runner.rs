//! Runs a job's launch under a keeper, in its sandbox or its Pod, or adopts the one that runs already.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use reprise_agents::bridge::COMMAND as BRIDGE;
use reprise_agents::{LaunchFolders, Templates};
use reprise_core::flow::Agent;
use reprise_core::{Environment, Exit, ExitStatus, Failure, FailureKind, JobUpdate, Work, reach};
use reprise_git::{GateCheckout, PrivateGit, Repo, Worktree};
use reprise_host::sandbox::Sandbox;
use reprise_host::{Launch, LaunchSpec, environment};

use crate::masking::mask_file;
use crate::monitor::{self, MonitorOrder, Monitored};
use crate::order::{Briefing, JobOrder, JobOwner};
use crate::places::Places;
use crate::pod::PodLaunch;
use crate::relocation::Relocation;
use crate::sandbox::{Location, Sandboxes, Workload, refused_in, unavailable};
use crate::update::Update;
use crate::workspace::{Workspace, lock};

pub struct Runner<'a> {
    pub workspace: &'a Workspace,
    pub order: &'a JobOrder,
    pub places: &'a Places,
    pub sandboxes: &'a Sandboxes,
    /// The path of the job's worktree.
    pub folder: PathBuf,
    /// A job has at most one launch, in a folder that is named after the job.
    pub launch: Launch,
    /// The client's variables, with Reprise's own added. The launch gets a copy in which paths lead
    /// to the worktree instead of the user's checkout.
    pub environment: Environment,
    checkout: Checkout<'a>,
    /// A stop does not interrupt the git commands of this handle.
    repo: Repo,
    answers: Mutex<Receiver<bool>>,
}

/// The worktree that a job runs in.
#[derive(Clone, Copy)]
pub enum Checkout<'a> {
    Task(&'a Worktree),
    Gate(&'a GateCheckout),
}

impl Checkout<'_> {
    fn fingerprint(self) -> Option<(u64, bool)> {
        if let Self::Task(worktree) = self { worktree.fingerprint() } else { None }
    }
}

#[derive(Clone, Copy)]
pub enum LaunchKind {
    Agent(Agent),
    Setup,
    /// A command task or the gate.
    Command,
}

impl<'a> Runner<'a> {
    pub fn new(
        workspace: &'a Workspace,
        order: &'a JobOrder,
        places: &'a Places,
        sandboxes: &'a Arc<Sandboxes>,
        answers: Receiver<bool>,
        checkout: Checkout<'a>,
        folder: PathBuf,
    ) -> Self {
        let mut environment = order.sandbox.environment.clone();
        if order.flow.cluster().is_some() {
            // No adapter may find a key of this machine, and pass it on to the cluster under another name.
            let is_a_profiles = |name: &&str| {
                order
                    .flow
                    .profiles
                    .values()
                    .flat_map(|it| &it.env)
                    .any(|it| it.ends_with(&format!("=${name}")))
            };
            let withheld = reach::withheld(&order.sandbox.environment, &order.flow.allow);
            withheld.filter(|name| !is_a_profiles(name)).for_each(|name| environment.remove(name));
        }
        environment.set("REPRISE_PIECE", &order.names.name);
        // The client's value may be a path that is relative to the client's own folder.
        if environment.get("REPRISE_HOME").is_some() {
            environment.set("REPRISE_HOME", workspace.data.root().display().to_string());
        }
        if let Some(programs) = workspace.program.parent() {
            environment::prepend_path(&mut environment, programs);
        }
        let (launch, repo) = (places.launch(order.job.id), sandboxes.repo());
        Self {
            workspace,
            order,
            places,
            sandboxes,
            folder,
            launch,
            environment,
            checkout,
            repo,
            answers: Mutex::new(answers),
        }
    }

    /// Tells the launch which task and attempt it runs for.
    pub fn set_task(&mut self, id: &str, attempt: usize) {
        self.environment.set("REPRISE_TASK", id);
        self.environment.set("REPRISE_ATTEMPT", attempt.to_string());
    }

    /// Reads the project's prompt templates, as its checkout has them now. A faulty one keeps a
    /// piece from starting. One that breaks later must not stop unattended work, so the built-in
    /// template is used instead, and an update says so.
    pub fn templates(&self) -> Templates {
        let (templates, faults) = Templates::of_project(&self.order.sandbox.checkout);
        let piece = self.order.reference.piece;
        for fault in faults {
            self.workspace.outbox.send(Update::PromptIgnored { piece, fault });
        }
        templates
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
            port_locks: Some(self.workspace.data.port_locks()),
        }
    }

    /// Starts the launch, unless it has started already. An agent first waits for its turn among
    /// those that start at the same moment. A task's launch is left unstarted if its piece has been
    /// paused, or has come to a checkpoint, since it was ordered.
    pub fn start(&self, mut spec: LaunchSpec, kind: LaunchKind) -> Result<(), Failure> {
        let launch = &self.launch;
        if self.is_in_pod() {
            // A start goes deep into its stack, and a thread keeps those pages for as long as it lives.
            return thread::scope(|scope| {
                let started = thread::Builder::new()
                    .spawn_scoped(scope, || PodLaunch::of(self).start(spec, kind));
                let started = started.map_err(|error| {
                    Failure::new(
                        FailureKind::NeverStarted,
                        format!("It could not be started: {error}."),
                    )
                })?;
                started.join().unwrap_or_else(|_| Err(super::internal_fault()))
            });
        }
        if let LaunchKind::Agent(agent) = kind {
            self.workspace.start_limiter.wait(agent, || launch.is_started() || !self.may_launch());
        }
        // A launch with a label was requested before a restart, and its keeper may be starting now.
        if launch.is_started() || (launch.label().is_none() && !self.may_launch()) {
            return Ok(());
        }
        let mut environment = match self.relocation(&spec.cwd) {
            Some(relocation) => relocation.environment(&spec.label)?,
            None => self.environment.clone(),
        };
        spec.sandbox = self.sandbox(&spec, kind, &mut environment)?;
        launch.start(&spec, &environment, &self.workspace.program).map_err(|error| {
            Failure::new(
                FailureKind::NeverStarted,
                format!("Its keeper could not be started: {error}."),
            )
        })
    }

    /// Monitors the launch until it has ended.
    pub fn wait(&self, monitored: Monitored) -> Result<Exit, Failure> {
        if let Some(pid) = self.launch.pid() {
            self.workspace
                .outbox
                .update(&self.order.reference, JobUpdate::Spawned { pid: Some(pid) });
        }
        let is_agent = matches!(monitored, Monitored::Agent { .. });
        // The secrets must be known before any of the launch's output is passed on.
        self.sandboxes.secrets();
        let (Workspace { outbox, file_watcher, .. }, order) =
            (self.workspace, MonitorOrder::new(self.order, monitored));
        let checkout = self.checkout;
        let exit = match self.launch.is_remote() {
            true => PodLaunch::of(self).wait(order),
            false => monitor::wait(outbox, file_watcher, &order, &self.launch, &move || {
                checkout.fingerprint()
            }),
        };
        let exit = exit.map_err(|error| {
            Failure::new(
                FailureKind::Unverifiable,
                format!("Reprise lost track of its process: {error}."),
            )
        })?;
        for log in [self.launch.stdout_path(), self.launch.stderr_path()] {
            if let Err(error) = mask_file(&log, self.sandboxes.secrets()) {
                tracing::warn!(%error, log = %log.display(), "secrets may remain in a launch's output");
            }
        }
        self.leave_sandbox(&exit, is_agent);
        self.launch.sandbox_fault().map_or(Ok(exit), |cause| Err(unavailable(&cause)))
    }

    /// Waits until no task of the piece is about to start, but no longer than `patience`.
    pub fn yield_to_starting_tasks(&self, patience: Duration) {
        self.workspace.outbox.send(Update::MayTidy(self.order.reference.clone()));
        let _ = lock(&self.answers).recv_timeout(patience);
    }

    pub fn is_in_pod(&self) -> bool {
        self.order.flow.cluster().is_some()
    }

    pub fn own_folder(&self) -> PathBuf {
        self.sandboxes.own_folder(&self.folder)
    }

    pub fn private_git(&self) -> Option<PrivateGit> {
        match self.checkout {
            Checkout::Task(worktree) => worktree.private_git(),
            Checkout::Gate(checkout) => checkout.private_git(),
        }
    }

    pub fn fingerprint(&self) -> Option<(u64, bool)> {
        self.checkout.fingerprint()
    }

    /// Whether the launch runs the project's code, and so needs what `setup` has installed.
    pub fn relies_on_setup(&self) -> bool {
        match &self.order.owner {
            JobOwner::Task(task) => {
                matches!(&task.briefing, Briefing::Launch(it) if !it.duty.only_reads())
            }
            JobOwner::Gate(_) => self.order.job.work == Work::Gate,
        }
    }

    /// Returns `None` if the launch has started already, or if `cwd` is no worktree. A Pod needs none
    /// either, since it has no checkout that a path could lead to.
    pub fn relocation<'b>(&'b self, cwd: &'b Path) -> Option<Relocation<'b>> {
        let sandboxes =
            Some(self.sandboxes).filter(|_| !self.launch.is_started() && !self.is_in_pod())?;
        Relocation::new(&self.repo, cwd, self.workspace.data.root(), &self.environment, sandboxes)
    }

    /// A pause holds back only a task's agent or command, so no other job asks.
    pub fn may_launch(&self) -> bool {
        if !matches!(self.order.job.work, Work::Launch(_)) {
            return true;
        }
        self.workspace.outbox.send(Update::MayLaunch(self.order.reference.clone()));
        lock(&self.answers).recv().unwrap_or(false)
    }

    fn sandbox(
        &self,
        spec: &LaunchSpec,
        kind: LaunchKind,
        environment: &mut Environment,
    ) -> Result<Option<Sandbox>, Failure> {
        let (git, launch) =
            (self.private_git().filter(|_| self.sandboxes.confines()), &self.launch);
        // A keeper that was requested before a restart may be about to use the existing git folder.
        let is_ready = |git: &&PrivateGit| launch.label().is_some() && git.folder().exists();
        git.iter().filter(|git| !is_ready(git)).try_for_each(PrivateGit::create)?;

        let own = self.own_folder();
        let folders =
            LaunchFolders { folder: &spec.cwd, launch_folder: launch.folder(), own_folder: &own };
        let mut needs;
        let workload = match kind {
            LaunchKind::Agent(agent) => {
                needs = reprise_agents::needs(
                    agent,
                    &self.order.flow,
                    environment,
                    self.repo.root(),
                    Some(folders),
                );
                let is_bridged = spec.args.first().is_some_and(|verb| verb == BRIDGE);
                needs.reads.push(
                    spec.args
                        .get(1)
                        .filter(|_| is_bridged)
                        .map_or(spec.program.clone(), PathBuf::from),
                );
                Workload::Agent(&needs)
            }
            LaunchKind::Setup => Workload::Setup,
            LaunchKind::Command => Workload::Other,
        };
        let location = Location {
            folder: &spec.cwd,
            own: Some(&own),
            git: git.as_ref(),
            launch: Some(launch),
        };
        self.sandboxes.for_launch(location, workload, environment)
    }

    /// Collects the launch's commits from its private git folder, and reports what the sandbox
    /// refused it. A failure to collect is only logged, because the next seal or launch tries again
    /// and reports it.
    fn leave_sandbox(&self, exit: &Exit, is_agent: bool) {
        let collected = match self.checkout {
            Checkout::Task(worktree) => worktree.collect_git(),
            Checkout::Gate(checkout) => {
                checkout.private_git().map_or(Ok(()), |git| git.collect().map(drop))
            }
        };
        if let Err(failure) = collected {
            tracing::warn!(%failure, "a launch's commits are still in its own git folder");
        }
        let may_have_failed = is_agent || exit.status != ExitStatus::Code(0);
        if may_have_failed && let Some(item) = refused_in(&self.launch, self.sandboxes) {
            self.workspace.outbox.update(&self.order.reference, JobUpdate::Refused(item));
        }
    }
}
