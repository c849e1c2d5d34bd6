//! Starts the programs that have no keeper, and chooses the shell.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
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
    let (mut command, mut output) =
        (bare_command(program, environment).ok()?, tempfile::tempfile().ok()?);
    command.args(args).stdout(output.try_clone().ok()?).stderr(output.try_clone().ok()?);
    let (mut child, began) = (os::spawn_in_own_session(command).ok()?, Instant::now());
    while child.try_wait().ok()?.is_none() {
        if began.elapsed() > timeout {
            os::kill_session(&mut child);
            return child.wait().ok().and(None);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    output.rewind().ok()?;
    io::read_to_string(output).ok()
}
