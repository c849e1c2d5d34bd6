//! Free disk space, and a reserve file whose removal lets the engine store its last changes on a
//! full disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use fs4::FileExt;

use crate::DataFolder;

const MIB: u64 = 1 << 20;
/// A disk with less free space counts as full. The limit is above zero because a program that runs
/// out of space removes what it had half written.
const FULL_BELOW: u64 = 16 * MIB;
const LOW_BELOW: u64 = 1024 * MIB;
const RESERVE_BYTES: u64 = 8 * MIB;
const RESERVE_SLICE_BYTES: u64 = MIB / 2;

#[derive(Clone, Copy, Debug)]
pub struct DiskSpace {
    pub free_bytes: u64,
    pub total_bytes: u64,
}

impl DiskSpace {
    /// Returns `None` if the file system does not report its size.
    pub fn at(path: &Path) -> Option<Self> {
        let stats = fs4::statvfs(path).ok().filter(|stats| stats.total_space() > 0)?;
        Some(Self { free_bytes: stats.available_space(), total_bytes: stats.total_space() })
    }

    pub fn is_full(self) -> bool {
        self.free_bytes < FULL_BELOW
    }

    /// Whether little space is left. The limit is lower on a small disk, which would otherwise
    /// always count as low.
    pub fn is_low(self) -> bool {
        self.is_full() || self.free_bytes < LOW_BELOW.min(self.total_bytes / 4)
    }

    /// The free space for people: whole MiB below 1 GiB, and GiB with one decimal from there.
    /// `bytesize` rounds up and has other units, so it would change the messages.
    pub fn free_in_words(self) -> String {
        match self.free_bytes / MIB {
            mib @ ..1024 => format!("{mib} MiB"),
            mib => format!("{:.1} GiB", mib as f64 / 1024.0),
        }
    }
}

impl DataFolder {
    /// Whether the folder's disk is full. It also tries a write, since a quota or a lack of inodes
    /// does not show in the free bytes.
    pub fn is_full(&self) -> bool {
        let probe = || tempfile::tempfile_in(self.logs())?.write_all(&[1; 4096]);
        DiskSpace::at(self.root()).is_some_and(DiskSpace::is_full)
            || probe().is_err_and(|error| {
                matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
            })
    }

    /// Whether that much can be written without bringing the disk near full.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        DiskSpace::at(self.root()).is_none_or(|room| room.free_bytes >= bytes + 2 * FULL_BELOW)
    }

    /// Creates the reserve file, unless it exists or space is short.
    pub fn reserve_space(&self) {
        let path = self.reserve_file();
        let is_there = fs::metadata(&path).is_ok_and(|file| file.len() >= RESERVE_BYTES);
        if is_there || !self.has_room_for(RESERVE_BYTES) {
            return;
        }
        let create = || {
            let mut file = File::create(&path)?;
            file.allocate(RESERVE_BYTES)
                .or_else(|_| file.write_all(&vec![1; RESERVE_BYTES as usize]))
        };
        if let Err(error) = create() {
            tracing::warn!(%error, "no disk space could be reserved");
            self.free_reserved_space();
        }
    }

    /// Frees a part of the reserve, and returns whether any was left. Whatever fills the disk would
    /// take all that is freed, and leave nothing for a later stop.
    pub fn free_some_reserved_space(&self) -> bool {
        let shrink = || -> io::Result<bool> {
            let file = File::options().write(true).open(self.reserve_file())?;
            let length = file.metadata()?.len();
            file.set_len(length.saturating_sub(RESERVE_SLICE_BYTES)).map(|()| length > 0)
        };
        shrink().unwrap_or(false)
    }

    pub fn free_reserved_space(&self) {
        let _ = fs::remove_file(self.reserve_file());
    }

    fn reserve_file(&self) -> PathBuf {
        self.run().join("ballast")
    }
}
