//! Starts processes that share nothing with their parent.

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

/// Starts a program that calls [`become_orphan`], and so is never the caller's zombie. The program
/// does the forking, since a fork costs more the more memory a process has.
pub fn spawn_orphan(mut command: Command) -> io::Result<()> {
    match command.process_group(0).spawn()?.wait() {
        // A caller that ignores SIGCHLD has nothing to reap.
        Err(error) if error.raw_os_error() != Some(libc::ECHILD) => Err(error),
        _ => Ok(()),
    }
}

/// Forks and continues as the child, in a session of its own, without inherited descriptors or
/// signal settings.
///
/// # Safety
/// The process has one thread, and owns no descriptor but the first three.
pub(super) unsafe fn become_orphan() -> io::Result<()> {
    // SAFETY: as the caller promises.
    unsafe {
        if let ForkResult::Parent { .. } = fork()? {
            libc::_exit(0);
        }
        further_descriptors().into_iter().for_each(|descriptor| _ = libc::close(descriptor));
        reset_signals()?;
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
    Ok(setsid().map(drop)?)
}

/// Kills the leader's process group. The leader is not reaped yet, so its pid still names the
/// group.
pub fn kill_session(leader: &mut Child) {
    let _ = signal::killpg(os_pid(leader.id()), Signal::SIGKILL);
}

/// Resets what `exec` would keep: ignored and blocked signals, and descriptors beyond the first
/// three. For example, a shell's `&` ignores SIGINT, and an inherited pipe keeps its reader
/// waiting.
pub fn start_clean(command: &mut Command) {
    let descriptors = further_descriptors();
    // SAFETY: these calls are async-signal-safe, and a descriptor that is not valid only makes its
    // call fail.
    unsafe {
        command.pre_exec(move || {
            for &descriptor in &descriptors {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            reset_signals()
        })
    };
}

fn further_descriptors() -> Vec<RawFd> {
    let entries = fs::read_dir(system::OPEN_DESCRIPTORS).into_iter().flatten().flatten();
    let descriptors = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    descriptors.filter(|descriptor| *descriptor > 2).collect()
}

fn reset_signals() -> io::Result<()> {
    for signal in Signal::iterator() {
        // SAFETY: no handler is installed, and a signal that cannot be reset only makes this fail.
        unsafe { libc::signal(signal as libc::c_int, libc::SIG_DFL) };
    }
    Ok(signal::sigprocmask(SigmaskHow::SIG_SETMASK, Some(&SigSet::empty()), None)?)
}
