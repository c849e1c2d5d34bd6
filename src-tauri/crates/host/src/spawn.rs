//! Starts the programs that have no keeper, and chooses the shell.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use reprise_core::Environment;

use crate::os;

/// The program and arguments that run a shell command. It is a POSIX `sh` on every OS, whatever the
/// user's own shell, so that one piece file works everywhere.
pub fn shell_command(command: &str, environment: &Environment) -> (PathBuf, Vec<String>) {
    (os::shell(environment), vec!["-c".to_owned(), "--".to_owned(), command.to_owned()])
}

/// Starts a program that outlives the caller and its terminal. Its stderr is a pipe, so that an
/// error at start-up can be read.
pub fn spawn_detached(
    program: &Path,
    args: &[&str],
    environment: &Environment,
) -> io::Result<Child> {
    let mut command = bare_command(program, environment)?;
    command.args(args).stdout(Stdio::null()).stderr(Stdio::piped());
    os::spawn_in_own_session(command)
}

/// Starts a program that outlives the caller, with a pipe to its stdin.
pub fn spawn_with_pipe(
    program: &Path,
    args: &[&str],
    environment: &Environment,
) -> io::Result<Child> {
    let mut command = bare_command(program, environment)?;
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    os::spawn_in_own_session(command)
}

/// A command that inherits none of the caller's variables, stdin or current folder.
pub(crate) fn bare_command(program: &Path, environment: &Environment) -> io::Result<Command> {
    let is_bare_name = program.parent() == Some(Path::new(""));
    let program = if is_bare_name { program.to_owned() } else { std::path::absolute(program)? };
    let mut command = Command::new(program);
    command.env_clear().envs(&environment.0).stdin(Stdio::null());
    command.current_dir(std::path::MAIN_SEPARATOR_STR);
    Ok(command)
}

/// Runs a short command, and returns its stdout and stderr together. Returns `None` if it does not
/// end in time.
pub fn output_of(
    program: &Path,
    args: &[&str],
    environment: &Environment,
    timeout: Duration,
) -> Option<String> {
    run_with_input(program, args, environment, b"", timeout).ok().map(|(_, output)| output)
}

/// Runs a short command with `input` on its stdin. Returns how it ended, and the start of its stdout
/// and stderr together. One that does not end in time is killed, with all that it started.
pub fn run_with_input(
    program: &Path,
    args: &[&str],
    environment: &Environment,
    input: &[u8],
    timeout: Duration,
) -> io::Result<(ExitStatus, String)> {
    const KEPT_BYTES: u64 = 1 << 20;

    let (mut stdin, mut output) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    let mut command = bare_command(program, environment)?;
    command.args(args).stdin(stdin).stdout(output.try_clone()?).stderr(output.try_clone()?);
    let (mut child, began) = (os::spawn_in_own_session(command)?, Instant::now());
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if began.elapsed() > timeout {
            os::kill_session(&mut child);
            child.wait()?;
            return Err(io::Error::new(
                io::ErrorKind::TimedOut,
                format!("it did not end within {} s", timeout.as_secs()),
            ));
        }
        std::thread::sleep(Duration::from_millis(10));
    };
    let mut bytes = Vec::new();
    output.rewind()?;
    output.take(KEPT_BYTES).read_to_end(&mut bytes)?;
    Ok((status, String::from_utf8_lossy(&bytes).into_owned()))
}
