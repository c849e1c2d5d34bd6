//! Processes and links on Unix.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, setsid};

/// In a session of its own git has no terminal to prompt on, and can be ended with its hooks.
pub fn isolate(command: &mut Command) {
    // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
    unsafe { command.pre_exec(|| setsid().map(drop).map_err(io::Error::from)) };
}

/// A path that is no folder, and cannot be made one.
pub fn no_folder() -> String {
    "/dev/null".to_owned()
}

/// Lets git remove its lock files on the way out.
pub fn ask_to_end(pid: u32) {
    let _ = killpg(Pid::from_raw(pid.cast_signed()), Signal::SIGTERM);
}

pub fn kill(pid: u32) {
    let _ = killpg(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
}

pub fn link(target: &Path, link: &Path, _original: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}
