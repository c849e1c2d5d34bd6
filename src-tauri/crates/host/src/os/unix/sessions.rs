//! Starting a process that shares nothing with its starter.

use std::os::fd::RawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{fs, io};

use nix::libc;
use nix::sys::signal::{self, SigSet, SigmaskHow, Signal};
use nix::unistd::{ForkResult, fork, setsid};
use reprise_core::Environment;

use super::{os_pid, system};

pub fn shell(_: &Environment) -> PathBuf {
    PathBuf::from("/bin/sh")
}

pub fn launch_command(program: &Path, args: &[String], folder: &Path) -> io::Result<Command> {
    let mut command = Command::new(program);
    command.args(args).current_dir(folder);
    Ok(command)
}

pub fn spawn_in_own_session(mut command: Command) -> io::Result<Child> {
    start_clean(&mut command);
    // SAFETY: `setsid` is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
    command.spawn()
}

/// Starts a process that is not the caller's child, and so can never be its zombie.
pub fn spawn_orphan(mut command: Command) -> io::Result<()> {
    // SAFETY: the process has one thread by now, and `_exit` is async-signal-safe.
    unsafe {
        command.pre_exec(|| match fork()? {
            ForkResult::Parent { .. } => libc::_exit(0),
            ForkResult::Child => Ok(()),
        })
    };
    match spawn_in_own_session(command)?.wait() {
        // A caller that ignores SIGCHLD has nothing to reap.
        Err(error) if error.raw_os_error() != Some(libc::ECHILD) => Err(error),
        _ => Ok(()),
    }
}

/// The leader is not reaped yet, so its pid still names its group.
pub fn kill_session(leader: &mut Child) {
    let _ = signal::killpg(os_pid(leader.id()), Signal::SIGKILL);
}

/// Undoes what `exec` would keep: ignored and blocked signals, and descriptors beyond the first
/// three. A shell's `&` ignores SIGINT, for one, and an inherited pipe keeps its reader waiting.
pub(super) fn start_clean(command: &mut Command) {
    let entries = fs::read_dir(system::OPEN_DESCRIPTORS).into_iter().flatten().flatten();
    let descriptors: Vec<RawFd> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    // SAFETY: these calls are async-signal-safe, and a descriptor or signal that is not valid
    // only makes its call fail.
    unsafe {
        command.pre_exec(move || {
            for &descriptor in descriptors.iter().filter(|&&descriptor| descriptor > 2) {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            for signal in Signal::iterator() {
                libc::signal(signal as libc::c_int, libc::SIG_DFL);
            }
            Ok(signal::sigprocmask(SigmaskHow::SIG_SETMASK, Some(&SigSet::empty()), None)?)
        })
    };
}
