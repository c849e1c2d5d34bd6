//! One launch of a shell command in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reprise_core::{Environment, Exit, ExitStatus, StopReason};
use reprise_host::{Launch, LaunchSpec, is_running, shell_command};
use tempfile::TempDir;

/// Shell code that tells the keeper's pid, and then runs until the file `go` exists.
pub const HOLD: &str = "echo $PPID > keeper; until [ -e go ]; do sleep 0.05; done";

pub struct Bench {
    pub launch: Launch,
    pub spec: LaunchSpec,
    pub environment: Environment,
    folder: TempDir,
}

impl Bench {
    pub fn new(command: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut environment = Environment::default();
        environment.set("PATH", std::env::var("PATH").unwrap());
        let (program, args) = shell_command(command, &environment);
        let spec = LaunchSpec {
            program,
            args,
            cwd: folder.path().to_owned(),
            stdin: String::new(),
            open_until: None,
            merge_output: false,
            timeout: None,
            may_kill: false,
            label: command.to_owned(),
        };
        Self { launch: Launch::at(folder.path().join("launch")), spec, environment, folder }
    }

    pub fn started(command: &str) -> Self {
        let bench = Self::new(command);
        bench.start();
        bench
    }

    pub fn start(&self) {
        let keeper = std::env::current_exe().unwrap();
        self.launch.start(&self.spec, &self.environment, &keeper).unwrap();
    }

    #[track_caller]
    pub fn expect(&self, status: ExitStatus, stopped_for: Option<StopReason>) {
        let exit = Exit { status, stopped_for };
        assert_eq!(self.launch.wait().unwrap(), exit, "{}", self.read("launch/stderr"));
        assert_eq!(self.launch.exit(), Some(exit));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap_or_default()).into_owned()
    }

    pub fn release(&self) {
        fs::write(self.path("go"), "").unwrap();
    }

    /// Waits for the command to write a pid to this file.
    pub fn pid_in(&self, name: &str) -> u32 {
        wait_until(name, || self.read(name).ends_with('\n'));
        self.read(name).trim().parse().unwrap()
    }

    pub fn kill_keeper(&self) {
        let keeper = self.pid_in("keeper");
        send(keeper, Signal::SIGKILL);
        wait_until("the keeper is gone", || !is_running(keeper));
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        let _ = self.launch.force_quit().and_then(|()| self.launch.wait());
    }
}

pub fn send(pid: u32, signal: Signal) {
    kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

pub fn signalled(signal: Signal) -> ExitStatus {
    ExitStatus::Signal(signal as i32)
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(90), "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
