//! Room on a disk, and the ballast that leaves some for the last words on a full one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;

use crate::DataFolder;

const MIB: u64 = 1 << 20;
/// Not zero, since a program that ran out of room removes what it had half written.
const FULL_BELOW: u64 = 16 * MIB;
const LOW_BELOW: u64 = 1024 * MIB;
const BALLAST: u64 = 4 * MIB;

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub free_bytes: u64,
    pub total_bytes: u64,
}

impl Room {
    /// `None` where the file system does not tell.
    pub fn at(path: &Path) -> Option<Self> {
        let stats = fs4::statvfs(path).ok().filter(|stats| stats.total_space() > 0)?;
        Some(Self { free_bytes: stats.available_space(), total_bytes: stats.total_space() })
    }

    pub fn is_full(self) -> bool {
        self.free_bytes < FULL_BELOW
    }

    /// A small disk is not low merely for being small.
    pub fn is_low(self) -> bool {
        self.is_full() || self.free_bytes < LOW_BELOW.min(self.total_bytes / 4)
    }

    pub fn free_in_words(self) -> String {
        match self.free_bytes / MIB {
            mib @ ..1024 => format!("{mib} MiB"),
            mib => format!("{:.1} GiB", mib as f64 / 1024.0),
        }
    }
}

impl DataFolder {
    /// Writing is tried too, since a quota or a lack of inodes does not show in the free bytes.
    pub fn is_full(&self) -> bool {
        let probe = || tempfile::tempfile_in(self.logs())?.write_all(&[1; 4096]);
        Room::at(self.root()).is_some_and(Room::is_full)
            || probe().is_err_and(|error| {
                matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
            })
    }

    /// Whether that much can be written without bringing the disk near full.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        Room::at(self.root()).is_none_or(|room| room.free_bytes >= bytes + 2 * FULL_BELOW)
    }

    /// Does nothing if the ballast is there, or room is short.
    pub fn lay_ballast(&self) {
        let path = self.ballast();
        let is_there = fs::metadata(&path).is_ok_and(|file| file.len() >= BALLAST);
        if is_there || !self.has_room_for(BALLAST) {
            return;
        }
        let lay = || {
            let mut file = File::create(&path)?;
            file.allocate(BALLAST).or_else(|_| file.write_all(&vec![1; BALLAST as usize]))
        };
        if let Err(error) = lay() {
            tracing::warn!(%error, "no ballast could be laid");
            self.drop_ballast();
        }
    }

    pub fn drop_ballast(&self) {
        let _ = fs::remove_file(self.ballast());
    }

    fn ballast(&self) -> PathBuf {
        self.run().join("ballast")
    }
}
