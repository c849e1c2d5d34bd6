//! Process 1 of a sandbox. When it exits, the kernel kills whatever is left there.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::Instant;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use reprise_core::ExitStatus;

use super::channel::{Channel, Message};
use crate::os::{self, LEFTOVER_GRACE, SCAN_INTERVAL};

pub fn run(words: &[OsString]) -> io::Result<ExitCode> {
    // This must be process 1 of a namespace. Anywhere else, signalling every process would reach
    // all of the user's.
    let (1, [program, arguments @ ..]) = (std::process::id(), words) else {
        return Err(io::Error::other("only Reprise itself runs this command"));
    };
    let mut command = Command::new(program);
    let channel = Channel::inherited(&mut command);
    super::network::wait(&mut command)?;
    // A command that has begun goes on if the keeper dies.
    let tell = |message| channel.iter().for_each(|channel| _ = channel.sender()(&message));
    os::start_clean(command.args(arguments));
    if let Some(send) = channel.as_ref().map(Channel::sender) {
        // No command begins without a keeper, since the task's next attempt may have the worktree.
        // SAFETY: this process has one thread, so the fork may allocate.
        unsafe { command.pre_exec(move || send(&Message::Forked)) };
    }
    let child = command.spawn().inspect_err(|error| {
        tell(Message::Ended(ExitStatus::NotSpawned(format!("{}: {error}", program.display()))));
    });
    let child = child?.id();
    tell(Message::Started);
    let status = loop {
        if let Some((_, status)) = os::reap(true)?.filter(|(pid, _)| *pid == child) {
            break status;
        }
    };
    tell(Message::Ended(status.clone()));
    end_leftovers();
    Ok(match status {
        ExitStatus::Code(code) => ExitCode::from(code as u8),
        ExitStatus::Signal(signal) => ExitCode::from(128 + signal as u8),
        _ => ExitCode::FAILURE,
    })
}

fn end_leftovers() {
    let (everyone, began) = (Pid::from_raw(-1), Instant::now());
    let _ = kill(everyone, Signal::SIGTERM).and_then(|()| kill(everyone, Signal::SIGCONT));
    while let (Ok(ended), true) = (os::reap(false), began.elapsed() < LEFTOVER_GRACE) {
        if ended.is_none() {
            std::thread::sleep(SCAN_INTERVAL);
        }
    }
}
