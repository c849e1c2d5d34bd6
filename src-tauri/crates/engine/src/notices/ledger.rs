//! What a channel has told, and its last error. These are files, so that the watchdog and `doctor`
//! can read them without an engine.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reprise_core::attention::NoticeChannel;
use reprise_host::{DataFolder, read_record, write_record};

pub struct Ledger {
    told: PathBuf,
    error: PathBuf,
}

impl Ledger {
    pub fn of(folder: &DataFolder, channel: NoticeChannel) -> Self {
        let file = |kind| folder.notices().join(format!("{}.{kind}.json", channel.key()));
        Self { told: file("told"), error: file("error") }
    }

    /// The keys of the items that have been told, and still last.
    pub fn told(&self) -> BTreeSet<String> {
        read_record(&self.told).unwrap_or_default()
    }

    /// A failed write is only logged, because a full disk is just what a person must be told of.
    pub fn set_told(&self, keys: &BTreeSet<String>) {
        if let Err(error) = write_record(&self.told, keys) {
            tracing::warn!(%error, "a notice may be sent again after a restart");
        }
    }

    /// Why the last notice did not arrive.
    pub fn error(&self) -> Option<String> {
        read_record(&self.error).ok()
    }

    pub fn set_error(&self, error: Option<&str>) {
        let _ = match error {
            Some(error) => write_record(&self.error, &error),
            None => std::fs::remove_file(&self.error),
        };
    }
}
