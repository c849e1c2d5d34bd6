//! Runs git so that it cannot prompt, hang, or be led astray by the user's settings.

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
use crate::interrupt::{Interrupt, Patience};
use crate::objects::Objects;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const FEW_OBJECTS: usize = 4;

/// The pauses before each new try while another git process is in the way: five seconds in all.
pub const LOCK_PAUSES_MS: [u64; 12] = [5, 10, 20, 40, 75, 150, 300, 400, 1000, 1000, 1000, 1000];

/// Git, in one folder.
#[derive(Clone, Debug)]
pub struct Git {
    pub folder: PathBuf,
    pub env: Arc<Environment>,
    pub timeout: Duration,
    pub interrupt: Interrupt,
    pub patience: Patience,
    /// A locked file that git gets as its stdin, so the lock lasts as long as git does even if
    /// Reprise dies. Git gives its hooks another stdin, so nothing they leave behind holds it.
    pub claim: Option<Arc<File>>,
    /// Only for the length of a step, since Windows cannot repack while a pack is open.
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
            patience: Patience::Short,
            claim: None,
            objects: None,
            confinement: None,
        }
    }

    pub fn patient(&self) -> Self {
        Self { patience: Patience::Long, ..self.clone() }
    }

    pub fn unstoppable(&self) -> Self {
        Self { patience: Patience::Endless, ..self.clone() }
    }

    /// Whether a wait that began then is to be given up for a stop.
    pub fn gives_up(&self, since: Instant) -> bool {
        self.interrupt.is_raised() && since.elapsed() > self.patience.duration()
    }

    pub fn within(&self, folder: &Path) -> Self {
        Self { folder: folder.into(), claim: None, objects: None, ..self.clone() }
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

    /// Runs one of the programs that git relies on instead, under the same guard.
    pub fn by(self, helper: &'static str) -> Self {
        Self { helper: Some(helper), ..self }
    }

    pub fn env(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().into()));
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    /// For more than fits in memory. The file is read from its start.
    pub fn input_from(self, file: File) -> Self {
        Self { input_file: Some(file), ..self }
    }

    pub fn output_to(self, file: File) -> Self {
        Self { output_file: Some(file), ..self.once() }
    }

    /// Git syncs many objects fastest as a batch, but a batch takes a folder of its own.
    pub fn writing(self, objects: usize) -> Self {
        if objects <= FEW_OBJECTS { self.setting("core.fsyncMethod=fsync") } else { self }
    }

    pub fn with_hooks(self) -> Self {
        Self { hooks: true, ..self }
    }

    /// For a command that cannot simply be run again once it has begun.
    pub fn once(self) -> Self {
        Self { pauses_ms: &[], ..self }
    }

    /// For a commit that only keeps work, and must not depend on the user's identity.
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
                Some(&ms) if error.is_contention() && !self.git.gives_up(started) => {
                    thread::sleep(Duration::from_millis(ms))
                }
                _ => return Err(error),
            }
        }
    }

    pub fn line(self) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run()?).trim_end_matches('\n').to_owned())
    }

    /// The output, or `None` if git says no with status 1.
    pub fn answer(self) -> Result<Option<String>, GitError> {
        match self.line() {
            Err(error) if error.is_no() => Ok(None),
            other => other.map(Some),
        }
    }
}
