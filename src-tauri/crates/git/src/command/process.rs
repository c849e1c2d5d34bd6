//! Starts one git process, waits for it, and reads its output.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus, Stdio};

use std::thread;
use std::time::{Duration, Instant};

use super::{Call, Git};
use crate::error::Cause;
use crate::os;
use crate::settings::{REMOVED_VARIABLES, SETTINGS, VARIABLES};

const GRACE: Duration = Duration::from_secs(2);
const INTERRUPT_POLL: Duration = Duration::from_millis(200);
const SHORTEST_POLL: Duration = Duration::from_millis(1);
const LONGEST_POLL: Duration = Duration::from_millis(10);
const KEPT_STDERR_BYTES: u64 = 16 * 1024;

impl Call<'_> {
    /// Runs the command once. Output goes to files, since a hook's child could keep a pipe open.
    pub(super) fn attempt(&self) -> io::Result<Result<Vec<u8>, Cause>> {
        let (mut stdout, mut stderr) = (self.scratch_file()?, self.scratch_file()?);
        let mut command = self.command()?;
        let output = self.output_file.as_ref().unwrap_or(&stdout).try_clone()?;
        command.stdin(self.stdin()?).stdout(output).stderr(stderr.try_clone()?);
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
            return read_tail(&mut stdout, u64::MAX).map(Ok);
        }
        let stderr = String::from_utf8_lossy(&read_tail(&mut stderr, KEPT_STDERR_BYTES)?).into();
        Ok(Err(match status {
            Some(status) => Cause::Failed { code: status.code(), stderr },
            None if self.git.interrupt.is_raised() => Cause::Stopped,
            None => Cause::TimedOut { after: self.git.timeout, stderr },
        }))
    }

    fn command(&self) -> io::Result<Command> {
        let program = os::program(self.helper.unwrap_or("git"), &self.git.env);
        let (mut command, drivers) = self.git.confined_command(program.as_ref())?;
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command.envs(VARIABLES.iter().copied()).envs(self.variables.iter().cloned());
        let no_hooks = (!self.hooks).then(|| format!("core.hooksPath={}", os::no_folder()).into());
        let settings = SETTINGS.iter().map(OsString::from).chain(self.settings.iter().cloned());
        for setting in settings.chain(drivers).chain(no_hooks).filter(|_| self.helper.is_none()) {
            command.arg("-c").arg(setting);
        }
        os::isolate(command.args(&self.args));
        Ok(command)
    }

    /// Opens a temporary file, in memory unless hooks run, since a hook may print without limit.
    fn scratch_file(&self) -> io::Result<File> {
        let may_be_large = self.hooks && self.args[0] != "config";
        os::memory_file().filter(|_| !may_be_large).map_or_else(tempfile::tempfile, Ok)
    }

    fn stdin(&self) -> io::Result<Stdio> {
        if let Some(mut file) = self.input_file.as_ref() {
            file.rewind()?;
            return Ok(file.try_clone()?.into());
        }
        match (&self.input, &self.git.lock) {
            (Some(input), _) => {
                let mut file = self.scratch_file()?;
                file.write_all(input)?;
                file.rewind()?;
                Ok(file.into())
            }
            (None, Some(lock)) => Ok(lock.try_clone()?.into()),
            (None, None) => Ok(Stdio::null()),
        }
    }
}

/// Returns `None` after a timeout or a stop, in which case git and its hooks have been killed.
fn wait(mut child: Child, git: &Git) -> io::Result<Option<ExitStatus>> {
    let pid = child.id();
    if os::exits_within(&child, INTERRUPT_POLL) {
        return child.wait().map(Some);
    }
    let (started, mut stopped) = (Instant::now(), None);
    while started.elapsed() < git.timeout && !stopped.is_some_and(|at| git.should_stop(at)) {
        if let Some(status) = exit_within(&mut child, INTERRUPT_POLL)? {
            return Ok(Some(status));
        }
        stopped = stopped.or(git.interrupt.is_raised().then(Instant::now));
    }
    os::terminate(pid);
    let _ = exit_within(&mut child, GRACE);
    os::kill(pid);
    let _ = exit_within(&mut child, GRACE);
    Ok(None)
}

/// This needs no thread, which a host that is out of processes would refuse while git runs on.
fn exit_within(child: &mut Child, patience: Duration) -> io::Result<Option<ExitStatus>> {
    let began = Instant::now();
    loop {
        match child.try_wait()? {
            None if began.elapsed() < patience => {
                thread::sleep((began.elapsed() / 8).clamp(SHORTEST_POLL, LONGEST_POLL))
            }
            status => return Ok(status),
        }
    }
}

fn read_tail(file: &mut File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(max_bytes)))?;
    let mut bytes = Vec::new();
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
