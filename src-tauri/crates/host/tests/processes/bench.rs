//! One launch of a shell command in a temporary folder.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use reprise_core::{Environment, Exit, ExitStatus, StopReason};
use reprise_host::{Launch, LaunchSpec, shell_command};
use tempfile::TempDir;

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
        // Programs on Windows need the last two.
        for name in ["PATH", "PATHEXT", "SystemRoot"] {
            std::env::var(name).into_iter().for_each(|value| environment.set(name, value));
        }
        let (program, args) = shell_command(command, &environment);
        let spec = LaunchSpec {
            sandbox: None,
            port_locks: None,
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
}

impl Drop for Bench {
    fn drop(&mut self) {
        let _ = self.launch.force_quit().and_then(|()| self.launch.wait());
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(90), "gave up waiting: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
