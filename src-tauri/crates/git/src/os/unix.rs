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

/// Gives git no terminal to prompt on, and its own process group, so that it can be killed with its
/// hooks.
///
/// A new session needs a fork, whose cost grows with the engine's memory. An engine in the
/// background has no terminal anyway, so it skips the new session.
pub fn isolate(command: &mut Command) {
    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| File::open("/dev/tty").is_ok());
    if *HAS_TERMINAL {
        // SAFETY: `setsid` is async-signal-safe, and the closure allocates nothing.
        unsafe { command.pre_exec(|| setsid().map(drop).map_err(io::Error::from)) };
    } else {
        command.process_group(0);
    }
}

/// Looks a program up on the environment's PATH, since the standard library would fork to search a
/// PATH other than its own. Returns the bare name if the lookup is not straightforward.
pub fn program(name: &str, environment: &Environment) -> PathBuf {
    let folders = std::env::split_paths(environment.get("PATH").unwrap_or_default());
    let mut paths = folders.take_while(|folder| folder.is_absolute()).map(|found| found.join(name));
    let may_run = |path: &PathBuf| access(path, AccessFlags::X_OK).is_ok() && path.is_file();
    paths.find(may_run).unwrap_or_else(|| name.into())
}

/// Waits for the child to exit, without a thread. Where the system cannot, it returns false at
/// once.
#[cfg(target_os = "linux")]
pub fn exits_within(child: &Child, timeout: Duration) -> bool {
    use nix::libc;
    let timeout_ms = timeout.as_millis() as libc::c_int;
    // SAFETY: the descriptor is this function's own, and `poll` is given one valid entry.
    unsafe {
        let fd = libc::syscall(libc::SYS_pidfd_open, child.id(), 0) as libc::c_int;
        if fd < 0 {
            return false;
        }
        let ready =
            libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, timeout_ms);
        libc::close(fd);
        ready == 1
    }
}

#[cfg(not(target_os = "linux"))]
pub fn exits_within(_: &Child, _: Duration) -> bool {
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

/// Sends SIGTERM to the process group, which lets git remove its lock files.
pub fn terminate(pid: u32) {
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
