//! Runs git so that it cannot prompt, hang, or be affected by the user's settings.

mod process;

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use reprise_core::Environment;

use crate::confinement::Confinement;
use crate::error::{Cause, GitError};
use crate::interrupt::{Interrupt, StopGrace};
use crate::objects::Objects;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const FEW_OBJECTS: usize = 4;

/// The pauses between retries while another git process holds a lock. They add up to five seconds.
pub const LOCK_PAUSES_MS: [u64; 12] = [5, 10, 20, 40, 75, 150, 300, 400, 1000, 1000, 1000, 1000];

/// Runs git commands in one folder.
#[derive(Clone, Debug)]
pub struct Git {
    pub folder: PathBuf,
    pub env: Arc<Environment>,
    pub timeout: Duration,
    pub interrupt: Interrupt,
    pub stop_grace: StopGrace,
    /// A locked file that git gets as its stdin, so that the lock lasts as long as git runs, even
    /// if Reprise dies. Hooks get another stdin from git, so a process that they leave running does
    /// not hold it.
    pub lock: Option<Arc<File>>,
    /// The repository as libgit2 has opened it. It stays open for one step only, since Windows
    /// cannot repack while a pack is open.
    pub objects: Option<Objects>,
    pub confinement: Option<Confinement>,
}

impl Git {
    pub fn new(folder: &Path, env: Environment) -> Self {
        Self {
            folder: folder.into(),
            env: Arc::new(env),
            timeout: DEFAULT_TIMEOUT,
            interrupt: Interrupt::default(),
            stop_grace: StopGrace::Short,
            lock: None,
            objects: None,
            confinement: None,
        }
    }

    pub fn with_long_grace(&self) -> Self {
        Self { stop_grace: StopGrace::Long, ..self.clone() }
    }

    pub fn uninterruptible(&self) -> Self {
        Self { stop_grace: StopGrace::Unlimited, ..self.clone() }
    }

    /// Whether a stop was requested, and a wait that began at `since` has used up its grace period.
    pub fn should_stop(&self, since: Instant) -> bool {
        self.interrupt.is_raised() && since.elapsed() > self.stop_grace.duration()
    }

    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: folder.into(), lock: None, objects: None, ..self.clone() }
    }

    pub fn call(&self, args: &[&str]) -> Call<'_> {
        Call {
            git: self,
            helper: None,
            args: args.iter().map(OsString::from).collect(),
            settings: Vec::new(),
            variables: Vec::new(),
            input: None,
            input_file: None,
            output_file: None,
            hooks: false,
            pauses_ms: &LOCK_PAUSES_MS,
        }
    }
}

/// One git command, built up before it is run.
#[must_use]
pub struct Call<'a> {
    git: &'a Git,
    helper: Option<&'static str>,
    args: Vec<OsString>,
    settings: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    input: Option<Vec<u8>>,
    input_file: Option<File>,
    output_file: Option<File>,
    hooks: bool,
    pauses_ms: &'static [u64],
}

impl Call<'_> {
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().into());
        self
    }

    pub fn setting(mut self, setting: impl Into<OsString>) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Runs another program that git relies on, such as gpg, with the same environment and limits.
    pub fn with_program(self, helper: &'static str) -> Self {
        Self { helper: Some(helper), ..self }
    }

    pub fn env(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().into()));
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// Takes the input from the start of a file, for data that may not fit in memory.
    pub fn input_from(self, file: File) -> Self {
        Self { input_file: Some(file), ..self }
    }

    pub fn output_to(self, file: File) -> Self {
        Self { output_file: Some(file), ..self.no_retry() }
    }

    /// Chooses how to sync this many new objects. A batch is fastest for many, but needs a
    /// temporary folder, which does not pay for a few.
    pub fn writing_objects(self, objects: usize) -> Self {
        if objects <= FEW_OBJECTS { self.setting("core.fsyncMethod=fsync") } else { self }
    }

    pub fn with_hooks(self) -> Self {
        Self { hooks: true, ..self }
    }

    /// Turns off the retry on a lock, for a command that cannot be repeated once it has begun.
    pub fn no_retry(self) -> Self {
        Self { pauses_ms: &[], ..self }
    }

    /// Sets the committer of a commit that only saves work, which must not depend on the user's
    /// identity.
    pub fn committed_by_reprise(self) -> Self {
        self.env("GIT_COMMITTER_NAME", "Reprise").env("GIT_COMMITTER_EMAIL", "reprise@localhost")
    }

    pub fn authored_by_reprise(self) -> Self {
        self.env("GIT_AUTHOR_NAME", "Reprise").env("GIT_AUTHOR_EMAIL", "reprise@localhost")
    }

    pub fn run(self) -> Result<Vec<u8>, GitError> {
        let command = format!("git {}", self.args[0].to_string_lossy());
        let (started, mut pauses_ms) = (Instant::now(), self.pauses_ms.iter());
        loop {
            tracing::trace!(folder = %self.git.folder.display(), args = ?self.args, "git");
            let error = match self.attempt().unwrap_or_else(|error| Err(Cause::Io(error))) {
                Ok(stdout) => return Ok(stdout),
                Err(cause) => GitError { command: command.clone(), cause },
            };
            match pauses_ms.next() {
                Some(&ms)
                    if (error.is_contention() || error.found_no_process())
                        && !self.git.should_stop(started) =>
                {
                    thread::sleep(Duration::from_millis(ms))
                }
                _ => return Err(error),
            }
        }
    }

    /// Returns the output as text, without its final line breaks.
    pub fn text(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end_matches('\n').to_owned())
    }

    /// Returns the output, or `None` if git answers "no" by exiting with status 1.
    pub fn optional_text(self) -> Result<Option<String>, GitError> {
        match self.text() {
            Err(error) if error.exited_with_1() => Ok(None),
            other => other.map(Some),
        }
    }
}
