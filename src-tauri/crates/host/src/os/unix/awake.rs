//! Prevents idle sleep by running the system's own inhibitor programs. `keepawake` does not fit: on
//! Linux it calls D-Bus from this process, while these programs are found and run in the
//! environment that the caller gives.

use std::io;
use std::path::PathBuf;
use std::process::{ChildStdin, Stdio};

use reprise_core::Environment;

use super::sessions;
use super::system::SLEEP_INHIBITORS;
use crate::environment::find_program;
use crate::spawn;

/// Prevents idle sleep until it is dropped.
pub struct SleepInhibitor {
    _pipes: Vec<ChildStdin>,
}

impl SleepInhibitor {
    pub fn start(environment: &Environment) -> io::Result<Self> {
        let mut pipes = Vec::new();
        for (name, options) in SLEEP_INHIBITORS {
            if let Some(program) = find_program(name, environment) {
                pipes.extend(inhibit(program, options, environment)?);
            }
        }
        if pipes.is_empty() {
            let message = format!("`{}` is not on PATH", SLEEP_INHIBITORS[0].0);
            return Err(io::Error::new(io::ErrorKind::NotFound, message));
        }
        Ok(Self { _pipes: pipes })
    }
}

/// Starts one inhibitor. It runs until the returned pipe is closed.
fn inhibit(
    program: PathBuf,
    options: &[&str],
    environment: &Environment,
) -> io::Result<Option<ChildStdin>> {
    let mut command = spawn::bare_command(&program, environment)?;
    command.args(options).args(["/bin/sh", "-c", "read _; exit 0"]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = sessions::spawn_in_own_session(command)?;
    let pipe = child.stdin.take();
    std::thread::Builder::new().spawn(move || {
        if let Some(refusal) = child.wait_with_output().ok().filter(|end| !end.status.success()) {
            let said = String::from_utf8_lossy(&refusal.stderr);
            tracing::warn!(?program, said = said.trim(), "the machine may sleep");
        }
    })?;
    Ok(pipe)
}
