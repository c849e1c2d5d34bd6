//! Processes and links on Unix.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{AccessFlags, Pid, access, setsid};
use reprise_core::Environment;

/// Git gets no terminal to prompt on, and a group of its own, so that it can be ended with its hooks.
///
/// A new session takes a fork, which costs more the more memory the engine has. An engine in the
/// background has no terminal to begin with, and does without.
pub fn isolate(command: &mut Command) {
    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| File::open("/dev/tty").is_ok());
    if *HAS_TERMINAL {
        // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
        unsafe { command.pre_exec(|| setsid().map(drop).map_err(io::Error::from)) };
    } else {
        command.process_group(0);
    }
}

/// Its path, if that is plain to see: the standard library would fork to search another PATH.
pub fn program(name: &str, environment: &Environment) -> PathBuf {
    let folders = std::env::split_paths(environment.get("PATH").unwrap_or_default());
    let mut paths = folders.take_while(|folder| folder.is_absolute()).map(|found| found.join(name));
    let may_run = |path: &PathBuf| access(path, AccessFlags::X_OK).is_ok() && path.is_file();
    paths.find(may_run).unwrap_or_else(|| name.into())
}

/// Waits without a thread, where the system can. Elsewhere it is false at once.
#[cfg(target_os = "linux")]
pub fn ends_within(child: &Child, patience: Duration) -> bool {
    use nix::libc;
    let patience_ms = patience.as_millis() as libc::c_int;
    // SAFETY: the descriptor is this function's own, and `poll` is given one valid entry.
    unsafe {
        let fd = libc::syscall(libc::SYS_pidfd_open, child.id(), 0) as libc::c_int;
        if fd < 0 {
            return false;
        }
        let ready =
            libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, patience_ms);
        libc::close(fd);
        ready == 1
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ends_within(_: &Child, _: Duration) -> bool {
    false
}

/// A file that never touches the disk, where the system has such a thing.
pub fn memory_file() -> Option<File> {
    #[cfg(target_os = "linux")]
    {
        use nix::sys::memfd::{MFdFlags, memfd_create};
        memfd_create("git", MFdFlags::MFD_CLOEXEC).ok().map(File::from)
    }
    #[cfg(not(target_os = "linux"))]
    None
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
