//! Keeping the machine from an idle sleep, through the system's own program for that.

use std::io;
use std::process::{Child, Stdio};

use reprise_core::Environment;

use super::{sessions, system};
use crate::environment::find_program;
use crate::spawn;

/// The machine does not go to sleep by itself while this lives.
pub struct Awake(Option<Child>);

impl Awake {
    pub fn keep(environment: &Environment) -> io::Result<Self> {
        let (name, options) = system::SLEEP_INHIBITOR;
        let program = find_program(name, environment).ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, format!("`{name}` is not on PATH"))
        })?;
        let mut command = spawn::bare_command(&program, environment)?;
        // It lasts as long as its command, which ends with this process's end of the pipe.
        command.args(options).args(["/bin/sh", "-c", "read _"]).stdin(Stdio::piped());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        sessions::spawn_in_own_session(command).map(|child| Self(Some(child)))
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            // Waiting closes the pipe first.
            std::thread::spawn(move || child.wait());
        }
    }
}
