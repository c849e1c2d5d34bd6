//! Starts a keeper's child, which is the launch's command or the sandbox around it.

use std::fs::File;
use std::io;
use std::process::{Command, Stdio};

use reprise_core::ExitStatus;

use super::ports::PORT_VARIABLE;
use super::{CHILD, LAUNCH_VARIABLE, Launch, LaunchSpec};
use crate::os::{self, Nursery, Ward};

pub struct Streams {
    pub stdin: Stdio,
    pub stdout: File,
    pub stderr: File,
}

pub struct Child {
    pub ward: Ward,
    #[cfg(target_os = "linux")]
    channel: Option<crate::sandbox::linux::channel::Channel>,
}

impl Child {
    /// The error is the launch's status.
    pub fn start(
        launch: &Launch,
        spec: &LaunchSpec,
        nursery: Nursery,
        streams: Streams,
        port: Option<u16>,
    ) -> Result<Self, ExitStatus> {
        let complete = |mut command: Command| {
            command.env("PWD", &spec.cwd).env(LAUNCH_VARIABLE, &launch.folder);
            command.envs(port.map(|port| (PORT_VARIABLE, port.to_string())));
            command.stdin(streams.stdin).stdout(streams.stdout).stderr(streams.stderr);
            command
        };
        #[cfg(target_os = "linux")]
        if let Some(sandbox) = &spec.sandbox {
            return sandboxed::start(launch, spec, sandbox, nursery, complete);
        }
        let command = os::launch_command(&spec.program, &spec.args, &spec.cwd).map(complete);
        let ward = command.and_then(|command| nursery.spawn(command, launch.file(CHILD)));
        Ok(Self {
            ward: ward.map_err(|error| not_spawned(spec, &error))?,
            #[cfg(target_os = "linux")]
            channel: None,
        })
    }

    /// How the command ended, given how the child did.
    pub fn ending(&self, status: ExitStatus) -> ExitStatus {
        #[cfg(target_os = "linux")]
        if let Some(status) = self.channel.as_ref().and_then(|channel| channel.ending()) {
            return status;
        }
        status
    }
}

/// The OS gives the same error for a missing program and a missing folder.
fn not_spawned(spec: &LaunchSpec, error: &io::Error) -> ExitStatus {
    ExitStatus::NotSpawned(if spec.cwd.is_dir() {
        format!("{}: {error}", spec.program.display())
    } else {
        format!("the folder {} does not exist", spec.cwd.display())
    })
}

#[cfg(target_os = "linux")]
mod sandboxed {
    use std::os::fd::AsRawFd;
    use std::time::Duration;
    use std::{env, fs};

    use super::*;
    use crate::files;
    use crate::identity::Identity;
    use crate::launch::{COMMAND, SANDBOX_FAULT};
    use crate::os::Force;
    use crate::sandbox::Sandbox;
    use crate::sandbox::linux::channel::{Channel, Start};

    const EXIT_LOOKS: u32 = 50;
    const EXIT_INTERVAL: Duration = Duration::from_millis(100);

    pub fn start(
        launch: &Launch,
        spec: &LaunchSpec,
        sandbox: &Sandbox,
        nursery: Nursery,
        complete: impl FnOnce(Command) -> Command,
    ) -> Result<Child, ExitStatus> {
        let spawn = || {
            let prefix = sandbox.prefix(&env::current_exe()?)?;
            let mut command = complete(os::launch_command(prefix[0].as_ref(), &[], &spec.cwd)?);
            command.args(&prefix[1..]).arg(&spec.program).args(&spec.args);
            let (channel, inherited) = Channel::open(&mut command)?;
            let keep_open =
                |command: &mut Command| Channel::keep_open(command, inherited.as_raw_fd());
            Ok((nursery.spawn_with(command, launch.file(CHILD), keep_open)?, channel))
        };
        let (mut ward, channel) = spawn().map_err(|error| not_spawned(spec, &error))?;
        let status = match channel.await_start() {
            Start::Running { pid } => {
                // One that has ended already still gets its id on record.
                let command =
                    Identity::of(pid).unwrap_or(Identity { pid, started: 0, boot: String::new() });
                let _ = files::write_volatile_record(&launch.file(COMMAND), &command);
                return Ok(Child { ward, channel: Some(channel) });
            }
            Start::NotSpawned(status) => status,
            Start::SandboxFailed => {
                let log =
                    if spec.merge_output { launch.stdout_path() } else { launch.stderr_path() };
                let said = fs::read_to_string(log).unwrap_or_default().trim().to_owned();
                let is_kill =
                    |it: &ExitStatus| matches!(it, ExitStatus::Signal(_) | ExitStatus::Code(129..));
                match (0..EXIT_LOOKS).find_map(|_| ward.wait(Some(EXIT_INTERVAL))).filter(is_kill) {
                    // A kill from outside says nothing of the host.
                    Some(status) => status,
                    None => {
                        let _ = fs::write(launch.file(SANDBOX_FAULT), &said);
                        ExitStatus::NotSpawned(said)
                    }
                }
            }
        };
        launch.child().iter().for_each(|child| _ = os::signal(child, Force::Kill));
        ward.end_leftovers(&launch.folder);
        Err(status)
    }
}
