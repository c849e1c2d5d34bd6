//! Keeps a launch's output from filling the disk.

use std::fs::File;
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
/// An engine that follows the launch wakes the keeper at a burst, so the keeper can sleep longer.
const LONGEST_MONITORED_PAUSE: Duration = Duration::from_secs(40);

pub struct OutputLimit<'a> {
    launch: &'a Launch,
    most_bytes: u64,
    seen_bytes: u64,
    pause: Duration,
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
        }
    }

    pub fn next_look(&self) -> Instant {
        Instant::now() + self.pause
    }

    pub fn is_exceeded(&mut self) -> bool {
        let bytes = self.launch.output_stamp().bytes;
        let longest =
            if self.launch.is_monitored() { LONGEST_MONITORED_PAUSE } else { LONGEST_PAUSE };
        let is_burst = bytes
            > std::mem::replace(&mut self.seen_bytes, bytes).min(self.most_bytes) + BURST_BYTES;
        self.pause = if is_burst { SHORTEST_PAUSE } else { longest.min(self.pause * 2) };
        bytes > self.most_bytes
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
    pub fn is_burst_since(&self, earlier: &Self) -> bool {
        self.bytes > earlier.bytes + BURST_BYTES
    }
}
