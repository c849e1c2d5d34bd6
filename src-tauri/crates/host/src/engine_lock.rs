//! One engine per data folder.
//!
//! Every release reads these files, so that it can replace an engine that it cannot talk to.
//!
//! | File | Holds |
//! |---|---|
//! | `run/engine.lock` | Locked for the engine's life |
//! | `engine.pid` | Its pid. Left behind only by an engine that died |
//! | `run/engine.interrupted` | What that file becomes on SIGTERM or SIGINT |
//! | `run/engine.build` | Its version and build time |
//! | `run/watchdog.json` | The identity of the process that replaces it if it dies |

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::files::{self, Lock};
use crate::identity::Identity;
use crate::os::{self, StopSignal};
use crate::{Build, DataFolder};

const PROBE_INTERVAL: Duration = Duration::from_millis(10);

/// How an engine ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineExit {
    /// It was idle, asked to stop, or never ran.
    Orderly,
    Interrupted,
    Died,
}

/// The lock that an engine holds while it runs. If it is dropped without
/// [`release`](Self::release), the next engine concludes that this one died.
#[derive(Debug)]
pub struct EngineLock {
    _lock: Lock,
    folder: DataFolder,
    predecessor: EngineExit,
    predecessor_build: Option<Build>,
}

/// The lock that a client holds while it starts or replaces the engine.
pub struct EngineStartLock {
    _lock: Lock,
}

impl EngineStartLock {
    pub fn take_if_free(folder: &DataFolder) -> io::Result<Option<Self>> {
        let lock = Lock::take_if_free(&folder.run().join("handover.lock"))?;
        Ok(lock.map(|lock| Self { _lock: lock }))
    }
}

impl EngineLock {
    /// Takes the lock. Returns `None` if another engine holds it.
    pub fn acquire(folder: &DataFolder) -> io::Result<Option<Self>> {
        let _guard = lock_probes(folder)?;
        let Some(lock) = try_lock(folder)? else { return Ok(None) };
        let predecessor = match (pid_file(folder).exists(), interruption_file(folder).exists()) {
            (true, _) => EngineExit::Died,
            (false, true) => EngineExit::Interrupted,
            (false, false) => EngineExit::Orderly,
        };
        let predecessor_build = files::read_record(&build_file(folder)).ok();
        match std::env::current_exe().and_then(|program| Build::of(&program)) {
            Ok(build) => files::write_volatile_record(&build_file(folder), &build)?,
            Err(_) => drop(fs::remove_file(build_file(folder))),
        }
        files::write_record(&pid_file(folder), &std::process::id())?;
        let _ = fs::remove_file(interruption_file(folder));
        Ok(Some(Self { _lock: lock, folder: folder.clone(), predecessor, predecessor_build }))
    }

    pub fn predecessor(&self) -> EngineExit {
        self.predecessor
    }

    pub fn predecessor_died(&self) -> bool {
        self.predecessor == EngineExit::Died
    }

    pub fn predecessor_build(&self) -> Option<&Build> {
        self.predecessor_build.as_ref()
    }

    /// Records a clean exit.
    pub fn release(self) {
        self.release_as(EngineExit::Orderly);
    }

    /// Releases a lock whose holder never served clients. The next engine still learns how the
    /// previous one ended.
    pub fn release_unused(self) {
        let predecessor = self.predecessor;
        self.release_as(predecessor);
    }

    /// Releases the lock and records how the engine ended. It only removes or renames a file, so it
    /// works on a full disk.
    pub fn release_as(self, exit: EngineExit) {
        let pid_file = pid_file(&self.folder);
        let recorded = match exit {
            EngineExit::Orderly => fs::remove_file(pid_file),
            EngineExit::Interrupted => fs::rename(pid_file, interruption_file(&self.folder)),
            EngineExit::Died => Ok(()),
        };
        if let Err(error) = recorded {
            tracing::warn!(%error, "the engine's exit could not be recorded");
        }
    }

    pub fn is_held(folder: &DataFolder) -> bool {
        let Ok(_guard) = lock_probes(folder) else { return false };
        is_locked(folder)
    }

    /// Whether the last engine died, and no other has taken its place.
    pub fn has_died(folder: &DataFolder) -> bool {
        let Ok(_guard) = lock_probes(folder) else { return false };
        pid_file(folder).exists() && !is_locked(folder)
    }

    pub fn record_watchdog(folder: &DataFolder, pid: u32) -> io::Result<()> {
        files::write_volatile_record(&watchdog_file(folder), &Identity::of(pid)?)
    }

    /// The pid of the latest engine's watchdog, if that is alive.
    pub fn watchdog(folder: &DataFolder) -> Option<u32> {
        files::read_record(&watchdog_file(folder)).ok().filter(Identity::is_alive).map(|it| it.pid)
    }

    /// The pid of the engine that holds the lock.
    pub fn holder(folder: &DataFolder) -> Option<u32> {
        let _guard = lock_probes(folder).ok()?;
        is_locked(folder).then(|| files::read_record(&pid_file(folder)).ok())?
    }

    pub fn holder_build(folder: &DataFolder) -> Option<Build> {
        let _guard = lock_probes(folder).ok()?;
        is_locked(folder).then(|| files::read_record(&build_file(folder)).ok())?
    }

    /// Signals an engine that does not understand a request to stop. The held lock proves that the
    /// recorded pid is still the engine's.
    pub fn interrupt_holder(folder: &DataFolder) -> io::Result<()> {
        let _guard = lock_probes(folder)?;
        let Ok(pid) = files::read_record(&pid_file(folder)) else { return Ok(()) };
        let Some(started) = os::start_time(pid).filter(|_| is_locked(folder)) else {
            return Ok(());
        };
        // Windows has no SIGTERM. An engine loses nothing by being killed.
        let stop_signal = if cfg!(windows) { StopSignal::Kill } else { StopSignal::Terminate };
        os::signal(&Identity { pid, started, boot: os::boot_id() }, stop_signal)
    }

    /// Returns false if the lock is still held after `timeout`.
    pub fn wait_until_free(folder: &DataFolder, timeout: Duration) -> bool {
        let began = Instant::now();
        while Self::is_held(folder) {
            if began.elapsed() >= timeout {
                return false;
            }
            std::thread::sleep(PROBE_INTERVAL);
        }
        true
    }
}

/// Lets one process at a time try the engine's lock. A probe holds that lock for an instant, and a
/// starting engine would otherwise mistake the probe for another engine.
fn lock_probes(folder: &DataFolder) -> io::Result<Lock> {
    Lock::wait_for(&folder.run().join("engine.turn"))
}

fn try_lock(folder: &DataFolder) -> io::Result<Option<Lock>> {
    Lock::take_if_free(&folder.run().join("engine.lock"))
}

fn is_locked(folder: &DataFolder) -> bool {
    matches!(try_lock(folder), Ok(None))
}

fn pid_file(folder: &DataFolder) -> PathBuf {
    folder.root().join("engine.pid")
}

fn interruption_file(folder: &DataFolder) -> PathBuf {
    folder.run().join("engine.interrupted")
}

fn build_file(folder: &DataFolder) -> PathBuf {
    folder.run().join("engine.build")
}

fn watchdog_file(folder: &DataFolder) -> PathBuf {
    folder.run().join("watchdog.json")
}
