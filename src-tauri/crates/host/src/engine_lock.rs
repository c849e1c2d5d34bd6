//! One engine per data folder.
//!
//! Every release reads these files, so it can replace an engine that it cannot talk to.
//!
//! | File | Holds |
//! |---|---|
//! | `run/engine.lock` | Locked for the engine's life |
//! | `engine.pid` | Its pid. Left behind only by an engine that died |
//! | `run/engine.interrupted` | What that file becomes on SIGTERM or SIGINT |
//! | `run/engine.build` | Its version and build time |

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::files::{self, Lock};
use crate::identity::Identity;
use crate::os::{self, Force};
use crate::{Build, DataFolder};

const PROBE_INTERVAL: Duration = Duration::from_millis(10);

/// How an engine ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Departure {
    /// It was idle, asked to stop, or never ran.
    Orderly,
    Interrupted,
    Died,
}

/// Held for an engine's life. Dropped without [`release`](Self::release), it counts as a death.
#[derive(Debug)]
pub struct EngineLock {
    _lock: Lock,
    folder: DataFolder,
    predecessor: Departure,
    predecessor_build: Option<Build>,
}

/// Held by the one client that is starting or replacing the engine.
pub struct Handover {
    _lock: Lock,
}

impl Handover {
    pub fn take_if_free(folder: &DataFolder) -> io::Result<Option<Self>> {
        let lock = Lock::take_if_free(&folder.run().join("handover.lock"))?;
        Ok(lock.map(|lock| Self { _lock: lock }))
    }
}

impl EngineLock {
    /// `None` if another engine holds it.
    pub fn acquire(folder: &DataFolder) -> io::Result<Option<Self>> {
        let _turn = take_turn(folder)?;
        let Some(lock) = try_lock(folder)? else { return Ok(None) };
        let predecessor = match (pid_file(folder).exists(), interruption_file(folder).exists()) {
            (true, _) => Departure::Died,
            (false, true) => Departure::Interrupted,
            (false, false) => Departure::Orderly,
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

    pub fn predecessor(&self) -> Departure {
        self.predecessor
    }

    pub fn predecessor_died(&self) -> bool {
        self.predecessor == Departure::Died
    }

    pub fn predecessor_build(&self) -> Option<&Build> {
        self.predecessor_build.as_ref()
    }

    /// Records a clean exit.
    pub fn release(self) {
        self.leave(Departure::Orderly);
    }

    /// For a holder that never served: the next engine still hears how the last one ended.
    pub fn hand_back(self) {
        let predecessor = self.predecessor;
        self.leave(predecessor);
    }

    /// Writes nothing, so it works on a full disk.
    pub fn leave(self, departure: Departure) {
        let pid_file = pid_file(&self.folder);
        let recorded = match departure {
            Departure::Orderly => fs::remove_file(pid_file),
            Departure::Interrupted => fs::rename(pid_file, interruption_file(&self.folder)),
            Departure::Died => Ok(()),
        };
        if let Err(error) = recorded {
            tracing::warn!(%error, "the engine's exit could not be recorded");
        }
    }

    pub fn is_held(folder: &DataFolder) -> bool {
        let Ok(_turn) = take_turn(folder) else { return false };
        is_locked(folder)
    }

    /// The pid of the engine that holds the lock.
    pub fn holder(folder: &DataFolder) -> Option<u32> {
        let _turn = take_turn(folder).ok()?;
        is_locked(folder).then(|| files::read_record(&pid_file(folder)).ok())?
    }

    pub fn holder_build(folder: &DataFolder) -> Option<Build> {
        let _turn = take_turn(folder).ok()?;
        is_locked(folder).then(|| files::read_record(&build_file(folder)).ok())?
    }

    /// For an engine that does not understand a request to stop. The lock proves whose pid it is.
    pub fn interrupt_holder(folder: &DataFolder) -> io::Result<()> {
        let _turn = take_turn(folder)?;
        let Ok(pid) = files::read_record(&pid_file(folder)) else { return Ok(()) };
        let Some(started) = os::start_time(pid).filter(|_| is_locked(folder)) else {
            return Ok(());
        };
        // Windows has no signal for it. An engine loses nothing by being killed.
        let force = if cfg!(windows) { Force::Kill } else { Force::Terminate };
        os::signal(&Identity { pid, started, boot: os::boot_id() }, force)
    }

    /// False if it is still held after `patience`.
    pub fn wait_until_free(folder: &DataFolder, patience: Duration) -> bool {
        let began = Instant::now();
        while Self::is_held(folder) {
            if began.elapsed() >= patience {
                return false;
            }
            std::thread::sleep(PROBE_INTERVAL);
        }
        true
    }
}

/// A probe holds the lock for an instant. Taking turns keeps an engine from seeing it as a rival.
fn take_turn(folder: &DataFolder) -> io::Result<Lock> {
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
