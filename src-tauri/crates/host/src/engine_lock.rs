//! One engine per data folder.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::DataFolder;
use crate::files::{self, Lock};

const PROBE_INTERVAL: Duration = Duration::from_millis(10);

/// Held for an engine's life. Dropped without [`release`](Self::release), it counts as a death.
#[derive(Debug)]
pub struct EngineLock {
    _lock: Lock,
    pid_file: PathBuf,
    predecessor_died: bool,
}

impl EngineLock {
    /// `None` if another engine holds it.
    pub fn acquire(folder: &DataFolder) -> io::Result<Option<Self>> {
        let _turn = take_turn(folder)?;
        let Some(lock) = try_lock(folder)? else { return Ok(None) };
        let pid_file = pid_file(folder);
        let predecessor_died = pid_file.exists();
        files::write_record(&pid_file, &std::process::id())?;
        Ok(Some(Self { _lock: lock, pid_file, predecessor_died }))
    }

    pub fn predecessor_died(&self) -> bool {
        self.predecessor_died
    }

    /// Records a clean exit.
    pub fn release(self) {
        if let Err(error) = std::fs::remove_file(&self.pid_file) {
            tracing::warn!(%error, "the engine's clean exit could not be recorded");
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
    Lock::wait_for(&folder.root().join("engine.turn"))
}

fn try_lock(folder: &DataFolder) -> io::Result<Option<Lock>> {
    Lock::take_if_free(&folder.root().join("engine.lock"))
}

fn is_locked(folder: &DataFolder) -> bool {
    matches!(try_lock(folder), Ok(None))
}

fn pid_file(folder: &DataFolder) -> PathBuf {
    folder.root().join("engine.pid")
}
