//! Keeps a launch's output from filling the disk.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use super::Launch;
use crate::DiskSpace;

/// Real runs write a few megabytes.
const MOST_BYTES: u64 = 256 << 20;
const LEAST_BYTES: u64 = 16 << 20;
/// Output that has grown by this much since the last look is looked at again soon.
const BURST_BYTES: u64 = 1 << 20;
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// An engine that follows the launch wakes the keeper as the output grows, and so does its going away.
/// This look is only for an engine that hangs.
const MONITORED_PAUSE: Duration = Duration::from_secs(120);

pub struct OutputLimit<'a> {
    launch: &'a Launch,
    most_bytes: u64,
    seen_bytes: u64,
    pause: Duration,
    /// Set while a thread waits for the monitor to go away.
    is_monitored: Arc<AtomicBool>,
}

impl<'a> OutputLimit<'a> {
    /// On a disk with little room the limit is half of that room.
    pub fn of(launch: &'a Launch) -> Self {
        let seen_bytes = launch.output_stamp().bytes;
        let room = DiskSpace::at(launch.folder()).map_or(u64::MAX, |it| it.free_bytes + seen_bytes);
        Self {
            launch,
            most_bytes: (room / 2).clamp(LEAST_BYTES, MOST_BYTES),
            seen_bytes,
            pause: SHORTEST_PAUSE,
            is_monitored: Arc::default(),
        }
    }

    pub fn next_look(&self) -> Instant {
        Instant::now() + self.pause
    }

    pub fn is_exceeded(&mut self) -> bool {
        let bytes = self.launch.output_stamp().bytes;
        let is_burst = bytes
            > std::mem::replace(&mut self.seen_bytes, bytes).min(self.most_bytes) + BURST_BYTES;
        self.pause = match is_burst {
            true => SHORTEST_PAUSE,
            false if self.can_rely_on_monitor() => MONITORED_PAUSE,
            false => LONGEST_PAUSE.min(self.pause * 2),
        };
        bytes > self.most_bytes
    }

    /// Returns whether there is a monitor, and a thread that will wake the keeper when there is none.
    fn can_rely_on_monitor(&self) -> bool {
        if !self.is_monitored.load(SeqCst) && self.launch.is_monitored() {
            let (launch, is_monitored) = (self.launch.clone(), self.is_monitored.clone());
            self.is_monitored.store(true, SeqCst);
            let waiter = thread::Builder::new().spawn(move || {
                drop(launch.lock_for_monitor());
                is_monitored.store(false, SeqCst);
                launch.wake_keeper()
            });
            self.is_monitored.fetch_and(waiter.is_ok(), SeqCst);
        }
        self.is_monitored.load(SeqCst)
    }

    /// Gives back the room of what was written past the limit.
    pub fn cut_excess(&self) {
        for path in [self.launch.stdout_path(), self.launch.stderr_path()] {
            if path.metadata().is_ok_and(|log| log.len() > self.most_bytes) {
                let _ = File::options()
                    .write(true)
                    .open(path)
                    .and_then(|log| log.set_len(self.most_bytes));
            }
        }
    }
}

impl super::OutputStamp {
    /// Whether the output has passed another megabyte, at which the keeper should look at its size.
    pub fn has_grown_much_since(&self, earlier: &Self) -> bool {
        self.bytes / BURST_BYTES > earlier.bytes / BURST_BYTES
    }
}
