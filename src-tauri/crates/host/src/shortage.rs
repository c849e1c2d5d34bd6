//! Living within the limits on processes, threads and file descriptors.

use std::io;
use std::sync::{Arc, Mutex, RwLock};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How the OS and common programs say that no process, thread or file descriptor is left.
pub const MESSAGES: [&str; 8] = [
    "resource temporarily unavailable",
    "too many open files",
    "cannot fork",
    "can't fork",
    "unable to create thread",
    "failed to create new os thread",
    "eagain",
    "failed to spawn thread",
];
pub const RETRY_INTERVAL: Duration = Duration::from_millis(100);
/// A host with room for fewer threads than this is short of them.
const HEADROOM: usize = 48;

/// Whether the error means that a limit was reached, so that the same call may work later.
pub fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(nix::libc::EMFILE | nix::libc::ENFILE)) {
        return true;
    }
    error.kind() == io::ErrorKind::WouldBlock
}

/// Starts a thread, and waits for the OS to allow one if it must. `thread::spawn` would panic.
pub fn spawn_when_possible<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    // A start that fails drops its closure, so the work is kept outside.
    let work = Arc::new(Mutex::new(Some(work)));
    loop {
        let work = work.clone();
        let take = move || work.lock().ok().and_then(|mut work| work.take());
        match thread::Builder::new().spawn(move || take().expect("only one thread starts")()) {
            Ok(started) => return started,
            Err(_) => thread::sleep(RETRY_INTERVAL),
        }
    }
}

/// Whether the host is near its limit on processes. Only trying tells, since the limit may be the
/// user's, a cgroup's or the kernel's.
pub fn is_short_of_processes() -> bool {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        let waiter = || {
            thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, || drop(gate.read()))
        };
        (0..HEADROOM).any(|_| waiter().is_err())
    })
}

/// Raises this process's limit on open files, and returns how many tasks its limits leave room for.
#[cfg(unix)]
pub fn task_capacity() -> usize {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};

    /// This is the most that macOS allows, or else enough for 1,000 tasks. Children inherit it, and
    /// some close every descriptor up to it.
    const WANTED_FILES: u64 = if cfg!(target_os = "macos") { 10_240 } else { 24_576 };
    /// What the engine needs for itself, and what each task adds.
    const FILES: (u64, u64) = (40, 24);
    #[cfg(target_os = "linux")]
    const PROCESSES: (u64, u64) = (16, 12);

    if let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(WANTED_FILES)), hard);
    }
    let room = |resource, (own, each): (u64, u64)| {
        getrlimit(resource).map_or(u64::MAX, |(soft, _)| soft.saturating_sub(own) / each)
    };
    let tasks = room(Resource::RLIMIT_NOFILE, FILES);
    // `nix` cannot read the limit on processes on macOS.
    #[cfg(target_os = "linux")]
    let tasks = tasks.min(room(Resource::RLIMIT_NPROC, PROCESSES));
    usize::try_from(tasks).unwrap_or(usize::MAX)
}

/// Windows has no such limits.
#[cfg(windows)]
pub fn task_capacity() -> usize {
    usize::MAX
}
