//! Starts a keeper's child, which is the launch's command or the sandbox around it.

use std::fs::File;
use std::io;
use std::process::{Command, Stdio};

use reprise_core::ExitStatus;

use super::ports::PORT_VARIABLE;
use super::{CHILD, LAUNCH_VARIABLE, Launch, LaunchSpec};
use crate::os::{self, ChildHandle, Spawner};

pub struct Streams {
    pub stdin: Stdio,
    pub stdout: File,
    pub stderr: File,
}

pub struct Child {
    pub handle: ChildHandle,
    #[cfg(target_os = "linux")]
    channel: Option<crate::sandbox::linux::channel::Channel>,
}

impl Child {
    /// Starts the child. On failure it returns the status to record for the launch.
    pub fn start(
        launch: &Launch,
        spec: &LaunchSpec,
        spawner: Spawner,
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
            return sandboxed::start(launch, spec, sandbox, spawner, complete);
        }
        let command = os::launch_command(&spec.program, &spec.args, &spec.cwd).map(complete);
        let handle = command.and_then(|command| spawner.spawn(command, launch.file(CHILD)));
        Ok(Self {
            handle: handle.map_err(|error| not_spawned(spec, &error))?,
            #[cfg(target_os = "linux")]
            channel: None,
        })
    }

    /// The command's exit status, given the child's. They can differ if the child is a sandbox.
    pub fn exit_status(&self, status: ExitStatus) -> ExitStatus {
        #[cfg(target_os = "linux")]
        if let Some(status) = self.channel.as_ref().and_then(|channel| channel.exit_status()) {
            return status;
        }
        status
    }
}

/// Says why the spawn failed. It checks the folder, because the OS gives the same error for a
/// missing program and a missing folder.
fn not_spawned(spec: &LaunchSpec, error: &io::Error) -> ExitStatus {
    if spec.cwd.is_dir() {
        ExitStatus::NotSpawned(format!("{}: {error}", spec.program.display()))
    } else {
        ExitStatus::NoFolder(format!("the folder {} does not exist", spec.cwd.display()))
    }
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
    use crate::os::StopSignal;
    use crate::sandbox::Sandbox;
    use crate::sandbox::linux::channel::{Channel, Start};

    const EXIT_POLLS: u32 = 50;
    const EXIT_INTERVAL: Duration = Duration::from_millis(100);

    pub fn start(
        launch: &Launch,
        spec: &LaunchSpec,
        sandbox: &Sandbox,
        spawner: Spawner,
        complete: impl FnOnce(Command) -> Command,
    ) -> Result<Child, ExitStatus> {
        let spawn = || {
            let prefix = sandbox.prefix(&env::current_exe()?)?;
            let mut command = complete(os::launch_command(prefix[0].as_ref(), &[], &spec.cwd)?);
            command.args(&prefix[1..]).arg(&spec.program).args(&spec.args);
            let (channel, inherited) = Channel::open(&mut command)?;
            let keep_open =
                |command: &mut Command| Channel::keep_open(command, inherited.as_raw_fd());
            Ok((spawner.spawn_with(command, launch.file(CHILD), keep_open)?, channel))
        };
        let (mut handle, channel) = spawn().map_err(|error| not_spawned(spec, &error))?;
        let status = match channel.await_start() {
            Start::Running { pid } => {
                // A command that has already ended still has its pid recorded.
                let command =
                    Identity::of(pid).unwrap_or(Identity { pid, started: 0, boot: String::new() });
                let _ = files::write_volatile_record(&launch.file(COMMAND), &command);
                return Ok(Child { handle, channel: Some(channel) });
            }
            Start::NotSpawned(status) => status,
            Start::SandboxFailed => {
                let log =
                    if spec.merge_output { launch.stdout_path() } else { launch.stderr_path() };
                let said = fs::read_to_string(log).unwrap_or_default().trim().to_owned();
                let is_kill =
                    |it: &ExitStatus| matches!(it, ExitStatus::Signal(_) | ExitStatus::Code(129..));
                match (0..EXIT_POLLS).find_map(|_| handle.wait(Some(EXIT_INTERVAL))).filter(is_kill)
                {
                    // A kill from outside does not mean that sandboxes are broken on this host.
                    Some(status) => status,
                    None => {
                        let _ = fs::write(launch.file(SANDBOX_FAULT), &said);
                        ExitStatus::NotSpawned(said)
                    }
                }
            }
        };
        launch.child().iter().for_each(|child| _ = os::signal(child, StopSignal::Kill));
        handle.end_leftovers(&launch.folder);
        Err(status)
    }
}
