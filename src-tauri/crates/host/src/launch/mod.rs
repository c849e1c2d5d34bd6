//! A launch and its folder. The folder is the whole contract between an engine and a keeper.
//!
//! | File | Holds |
//! |---|---|
//! | `launch.json`, `stdin` | The format's version, and what to run |
//! | `claim.lock` | Locked while anyone decides whether the launch starts |
//! | `keeper.lock` | Locked for the keeper's life |
//! | `monitor.lock` | Locked by an engine that follows the output, and may still send a note |
//! | `keeper.json` | The keeper's identity. It is the start marker: nothing is spawned twice |
//! | `child.json` | The child's identity |
//! | `command.json` | The command's identity, where the child is a sandbox around it |
//! | `sandbox-fault` | Why the sandbox could not be entered |
//! | `task/` | What a sandbox shows in place of this folder. The reports go there |
//! | `stdout`, `stderr` | What the child writes |
//! | `posts.json` | Notes for the child's stdin |
//! | `reports.json`, `reports.lock` | What the child said through `reprise report` |
//! | `stall.json` | A request to stop the child if it is still idle |
//! | `stop.json` | The first reason given for a stop |
//! | `ignored` | Exists once the child has outlived every signal of that stop |
//! | `remote.json` | Where the launch runs, if its keeper is in a Pod. It is then the start marker |
//! | `kill` | Exists once a person has forced such a launch to quit |
//! | `exit.json` | How it ended. Written last |

mod child;
mod keeper;
pub mod liveness;
mod notes;
mod output_limit;
mod ports;
mod remote;
mod reports;
mod stall;
mod watch;

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use reprise_core::{Environment, Exit, ExitStatus, StopReason};
use serde::{Deserialize, Serialize};

pub use self::keeper::run_keeper;
pub use self::notes::MonitorLock;
pub use self::remote::LaunchRequests;
pub use self::reports::report;
pub use self::stall::OutputStamp;
use crate::files::{self, Lock};
use crate::identity::Identity;
use crate::os::{self, StopSignal};
use crate::sandbox::Sandbox;
use crate::spawn;

/// The variable that holds the launch's folder in the child's environment. The child's descendants
/// inherit it, so it marks them as the launch's.
pub const LAUNCH_VARIABLE: &str = "REPRISE_LAUNCH";

const VERSION: u32 = 1;

const LAUNCH_FILE: &str = "launch.json";
const CLAIM_LOCK: &str = "claim.lock";
const KEEPER_LOCK: &str = "keeper.lock";
const MONITOR_LOCK: &str = "monitor.lock";
const KEEPER: &str = "keeper.json";
const CHILD: &str = "child.json";
const COMMAND: &str = "command.json";
const SANDBOX_FAULT: &str = "sandbox-fault";
const TASK_FOLDER: &str = "task";
const NOTES: &str = "posts.json";
const REPORTS: &str = "reports.json";
const REPORTS_LOCK: &str = "reports.lock";
const STALL: &str = "stall.json";
const STOP: &str = "stop.json";
const IGNORED: &str = "ignored";
const REMOTE: &str = "remote.json";
const KILL: &str = "kill";
const EXIT: &str = "exit.json";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchSpec {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub cwd: PathBuf,
    #[serde(skip)]
    pub stdin: String,
    /// Keeps stdin open for [notes](Launch::send_note) until this text has appeared on stdout,
    /// and no [`MonitorLock`] is held.
    pub open_until: Option<String>,
    /// Sends stderr to stdout's file.
    pub merge_output: bool,
    pub timeout: Option<Duration>,
    /// Whether a child that ignores a stop gets SIGKILL. It is set for a gate or `setup`, and never
    /// for an agent.
    pub may_kill: bool,
    /// The shell command as the user wrote it, or the agent's name.
    pub label: String,
    pub sandbox: Option<Sandbox>,
    /// The folder with a lock for each block of ports. Without it, the child is given none.
    pub port_locks: Option<PathBuf>,
}

/// The content of `launch.json`.
#[derive(Serialize, Deserialize)]
struct LaunchFile<Spec> {
    version: u32,
    requested_at: SystemTime,
    spec: Spec,
}

#[derive(Clone, Debug)]
pub struct Launch {
    folder: PathBuf,
}

impl Launch {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder: std::path::absolute(&folder).unwrap_or(folder) }
    }

    /// Whether [`start`](Self::start) would do nothing. That includes a launch that was stopped
    /// before it started.
    pub fn is_started(&self) -> bool {
        self.file(KEEPER).exists() || self.file(EXIT).exists() || self.is_remote()
    }

    /// Runs `keeper keeper FOLDER`, and returns once the child is spawned or has failed to be.
    /// `environment` reaches the child through the keeper's own, and never touches the disk.
    pub fn start(
        &self,
        spec: &LaunchSpec,
        environment: &Environment,
        keeper: &Path,
    ) -> io::Result<()> {
        {
            let _claim = self.claim()?;
            if self.is_started() {
                return Ok(());
            }
            self.write_request(spec)?;
        }
        let failed = |kind, cause: &str| {
            io::Error::new(kind, format!("the keeper {} did not start: {cause}", keeper.display()))
        };
        let (report, writer) = io::pipe()?;
        let mut command = spawn::bare_command(keeper, environment)?;
        command.arg("keeper").arg(&self.folder).stdout(writer.try_clone()?).stderr(writer);
        os::spawn_orphan(command).map_err(|error| failed(error.kind(), &error.to_string()))?;

        let mut errors = Vec::new();
        for line in BufReader::new(report).split(b'\n') {
            match String::from_utf8_lossy(&line?).trim() {
                keeper::READY => break,
                other => errors.push(other.to_owned()),
            }
        }
        match (self.is_started(), errors.join(" ").trim()) {
            (true, _) => Ok(()),
            (false, "") => Err(failed(io::ErrorKind::Other, "it ended without a word")),
            (false, cause) => Err(failed(io::ErrorKind::Other, cause)),
        }
    }

    /// The start marker is written next, which syncs the folder for both.
    fn write_request(&self, spec: &LaunchSpec) -> io::Result<()> {
        fs::write(self.stdin_path(), &spec.stdin)?;
        if spec.sandbox.is_some() {
            os::create_private_folder(&self.task_folder())?;
            // `reprise report` knows a launch's folder by this name.
            fs::write(self.task_folder().join(LAUNCH_FILE), "")?;
        }
        let launch_file = LaunchFile { version: VERSION, requested_at: SystemTime::now(), spec };
        files::write_record_without_folder_sync(&self.file(LAUNCH_FILE), &launch_file)
    }

    /// The command's pid, which stays on record after it has ended.
    pub fn pid(&self) -> Option<u32> {
        self.command().or_else(|| self.child()).map(|process| process.pid)
    }

    pub fn sandbox(&self) -> Option<Sandbox> {
        self.launch_file().ok()?.spec.sandbox
    }

    pub fn sandbox_fault(&self) -> Option<String> {
        fs::read_to_string(self.file(SANDBOX_FAULT)).ok()
    }

    /// The part of the folder that a sandbox may write to.
    pub fn task_folder(&self) -> PathBuf {
        self.file(TASK_FOLDER)
    }

    /// When the launch was requested.
    pub fn requested_at(&self) -> Option<SystemTime> {
        self.launch_file().ok().map(|launch_file| launch_file.requested_at)
    }

    /// Blocks until the launch has ended. Any process may wait, and any number of them.
    pub fn wait(&self) -> io::Result<Exit> {
        if !self.is_started() {
            let message = format!("the launch in {} was never started", self.folder.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        let _keeper = Lock::wait_for(&self.file(KEEPER_LOCK))?;
        match files::read_record(&self.file(EXIT)) {
            // The record may well be there, and must not be replaced.
            Err(error) if crate::shortage::is_shortage(&error) => Err(error),
            exit => Ok(exit.unwrap_or_else(|_| keeper::replace_dead_keeper(self))),
        }
    }

    /// Asks for a graceful stop, and returns once the request is on disk. Only the first reason is
    /// kept.
    pub fn stop(&self, reason: StopReason) -> io::Result<()> {
        let _claim = self.claim()?;
        if self.file(EXIT).exists() {
            return Ok(());
        }
        if !self.is_started() {
            self.create_logs()?;
            let status = ExitStatus::NotSpawned("it was stopped before it started".to_owned());
            return self.record_exit(&Exit { status, stopped_for: Some(reason) });
        }
        // On a full disk the keeper cannot be told, so the child is signalled from here.
        self.record_stop(reason).inspect_err(|_| {
            self.child().inspect(|child| _ = os::signal(child, StopSignal::Terminate));
        })?;
        // If the keeper is gone, the process that waits for the launch takes over and finds the
        // request.
        self.wake_keeper()
    }

    /// Whether the child has outlived every signal of a graceful stop.
    pub fn ignores_stop(&self) -> bool {
        self.file(IGNORED).exists()
    }

    /// Kills the launch, even an agent's. Only a user's request may lead to this call.
    pub fn force_quit(&self) -> io::Result<()> {
        let recorded = self.stop(StopReason::Operator);
        if self.is_remote() {
            fs::write(self.file(KILL), "")?;
        }
        self.child().map_or(Ok(()), |child| os::signal(&child, StopSignal::Kill)).and(recorded)
    }

    pub fn exit(&self) -> Option<Exit> {
        files::read_record(&self.file(EXIT)).ok()
    }

    pub fn label(&self) -> Option<String> {
        self.launch_file().ok().map(|launch_file| launch_file.spec.label)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn stdin_path(&self) -> PathBuf {
        self.file("stdin")
    }

    pub fn stdout_path(&self) -> PathBuf {
        self.file("stdout")
    }

    pub fn stderr_path(&self) -> PathBuf {
        self.file("stderr")
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn claim(&self) -> io::Result<Lock> {
        os::create_private_folder(&self.folder)?;
        Lock::wait_for(&self.file(CLAIM_LOCK))
    }

    fn launch_file(&self) -> io::Result<LaunchFile<LaunchSpec>> {
        let LaunchFile { version, requested_at, spec } =
            files::read_record(&self.file(LAUNCH_FILE))?;
        if version != VERSION {
            let message = format!("the launch has format {version}, and this build has {VERSION}");
            return Err(io::Error::new(io::ErrorKind::Unsupported, message));
        }
        Ok(LaunchFile { version, requested_at, spec: serde_json::from_value(spec)? })
    }

    fn child(&self) -> Option<Identity> {
        files::read_record(&self.file(CHILD)).ok()
    }

    fn command(&self) -> Option<Identity> {
        files::read_record(&self.file(COMMAND)).ok()
    }

    fn live_keeper(&self) -> Option<Identity> {
        files::read_record(&self.file(KEEPER)).ok().filter(Identity::is_alive)
    }

    fn wake_keeper(&self) -> io::Result<()> {
        self.live_keeper().map_or(Ok(()), |keeper| os::wake(&keeper))
    }

    fn create_logs(&self) -> io::Result<(File, File)> {
        let open = |path| os::log_options().create(true).open(path);
        Ok((open(self.stdout_path())?, open(self.stderr_path())?))
    }

    fn stop_reason(&self) -> Option<StopReason> {
        files::read_record(&self.file(STOP)).ok()
    }

    fn record_stop(&self, reason: StopReason) -> io::Result<()> {
        match self.stop_reason() {
            Some(_) => Ok(()),
            None => files::write_record(&self.file(STOP), &reason),
        }
    }

    fn record_exit(&self, exit: &Exit) -> io::Result<()> {
        files::write_record(&self.file(EXIT), exit)
    }
}
