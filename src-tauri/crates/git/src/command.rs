//! Runs git so that it cannot prompt, hang, or be led astray by the user's settings.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use reprise_core::Environment;

use crate::error::{Cause, GitError};
use crate::interrupt::{Interrupt, Patience};
use crate::objects::{Objects, Reader};
use crate::os;
use crate::settings::{SETTINGS, VARIABLES, WITHHELD};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const GRACE: Duration = Duration::from_secs(2);
const INTERRUPT_POLL: Duration = Duration::from_millis(200);
const FEW_OBJECTS: usize = 4;
const KEPT_STDERR_BYTES: u64 = 16 * 1024;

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

    /// For several questions in a row, which then share one open repository.
    pub fn reading(&self) -> Self {
        Self { objects: Some(self.objects.clone().unwrap_or_default()), ..self.clone() }
    }

    /// `None` if git itself has to be asked.
    pub fn read<T>(&self, question: impl FnOnce(Reader) -> Option<T>) -> Option<T> {
        self.objects.clone().unwrap_or_default().ask(&self.folder, question)
    }

    pub fn call(&self, args: &[&str]) -> Call<'_> {
        Call {
            git: self,
            helper: None,
            args: args.iter().map(OsString::from).collect(),
            settings: Vec::new(),
            variables: Vec::new(),
            input: None,
            hooks: false,
            pauses_ms: &LOCK_PAUSES_MS,
        }
    }

    pub fn commit_of(&self, revision: &str) -> Result<Option<String>, GitError> {
        if let Some(commit) = self.read(|objects| objects.commit_of(revision)) {
            return Ok(commit);
        }
        let commit = format!("{revision}^{{commit}}");
        self.call(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit]).answer()
    }

    pub fn tree_of(&self, commit: &str) -> Result<String, GitError> {
        self.call(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).line()
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<Option<String>, GitError> {
        if self.is_just_before(one, other) {
            return Ok(Some(one.to_owned()));
        }
        self.call(&["merge-base", "--end-of-options", one, other]).answer()
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, GitError> {
        Ok(older == newer
            || self.is_just_before(older, newer)
            || self.call(&["merge-base", "--is-ancestor", older, newer]).answer()?.is_some())
    }

    fn is_just_before(&self, older: &str, newer: &str) -> bool {
        self.read(|objects| objects.line_between(older, newer)).is_some()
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
        let verb = self.args[0].to_string_lossy().into_owned();
        let (started, mut pauses_ms) = (Instant::now(), self.pauses_ms.iter());
        loop {
            tracing::trace!(folder = %self.git.folder.display(), args = ?self.args, "git");
            let error = match self.attempt().unwrap_or_else(|error| Err(Cause::Io(error))) {
                Ok(stdout) => return Ok(stdout),
                Err(cause) => GitError { verb: verb.clone(), cause },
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

    /// Output goes to files, since a pipe would stay open for as long as a hook's child lives.
    fn attempt(&self) -> io::Result<Result<Vec<u8>, Cause>> {
        let (mut stdout, mut stderr) = (self.scratch_file()?, self.scratch_file()?);
        let mut command = self.command();
        command.stdin(self.stdin()?).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let child = match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                if self.git.folder.is_dir() {
                    return Ok(Err(Cause::NotInstalled));
                }
                return Err(io::Error::other(format!("{} is gone", self.git.folder.display())));
            }
            spawned => spawned?,
        };
        let status = wait(child, self.git)?;
        if status.is_some_and(|status| status.success()) {
            return read_end(&mut stdout, u64::MAX).map(Ok);
        }
        let stderr = String::from_utf8_lossy(&read_end(&mut stderr, KEPT_STDERR_BYTES)?).into();
        Ok(Err(match status {
            Some(status) => Cause::Failed { code: status.code(), stderr },
            None if self.git.interrupt.is_raised() => Cause::Stopped,
            None => Cause::TimedOut { after: self.git.timeout, stderr },
        }))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(os::program(self.helper.unwrap_or("git"), &self.git.env));
        command.current_dir(&self.git.folder).env_clear().envs(&self.git.env.0);
        for name in WITHHELD {
            command.env_remove(name);
        }
        command.envs(VARIABLES.iter().copied()).envs(self.variables.iter().cloned());
        let no_hooks = (!self.hooks).then(|| format!("core.hooksPath={}", os::no_folder()).into());
        let settings = SETTINGS.iter().map(OsString::from).chain(self.settings.iter().cloned());
        for setting in settings.chain(no_hooks).filter(|_| self.helper.is_none()) {
            command.arg("-c").arg(setting);
        }
        os::isolate(command.args(&self.args));
        command
    }

    /// A hook may print without end, so that goes to the disk.
    fn scratch_file(&self) -> io::Result<File> {
        let may_be_large = self.hooks && self.args[0] != "config";
        os::memory_file().filter(|_| !may_be_large).map_or_else(tempfile::tempfile, Ok)
    }

    fn stdin(&self) -> io::Result<Stdio> {
        match (&self.input, &self.git.claim) {
            (Some(input), _) => {
                let mut file = self.scratch_file()?;
                file.write_all(input)?;
                file.rewind()?;
                Ok(file.into())
            }
            (None, Some(claim)) => Ok(claim.try_clone()?.into()),
            (None, None) => Ok(Stdio::null()),
        }
    }
}

/// `None` if the time ran out, in which case git and its hooks have been ended.
fn wait(mut child: Child, git: &Git) -> io::Result<Option<ExitStatus>> {
    let pid = child.id();
    if os::ends_within(&child, INTERRUPT_POLL) {
        return child.wait().map(Some);
    }
    let (sender, exit) = mpsc::channel();
    thread::Builder::new().name("git".into()).spawn(move || sender.send(child.wait()))?;
    let (started, mut stopped) = (Instant::now(), None);
    while started.elapsed() < git.timeout && !stopped.is_some_and(|at| git.gives_up(at)) {
        if let Ok(status) = exit.recv_timeout(INTERRUPT_POLL) {
            return status.map(Some);
        }
        stopped = stopped.or(git.interrupt.is_raised().then(Instant::now));
    }
    os::ask_to_end(pid);
    let _ = exit.recv_timeout(GRACE);
    os::kill(pid);
    Ok(None)
}

fn read_end(file: &mut File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(max_bytes)))?;
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
