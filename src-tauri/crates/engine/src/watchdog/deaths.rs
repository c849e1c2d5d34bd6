//! How often the engine has died in a row. The count outlasts each watchdog.

use std::time::Duration;

use reprise_core::attention::{NoticeItem, NoticeKind};
use reprise_host::{DataFolder, read_record, write_record};

pub const TOLD_AFTER: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(60);

pub fn count(folder: &DataFolder) -> u32 {
    read_record(&folder.engine_deaths()).unwrap_or(0)
}

pub fn record(folder: &DataFolder, count: u32) {
    let _ = write_record(&folder.engine_deaths(), &count);
}

pub fn forget(folder: &DataFolder) {
    let _ = std::fs::remove_file(folder.engine_deaths());
}

pub fn backoff(count: u32) -> Duration {
    (FIRST_DELAY * (1 << count.saturating_sub(1).min(16))).min(LONGEST_DELAY)
}

pub fn notice(folder: &DataFolder, count: u32) -> NoticeItem {
    let reason = format!(
        "It has died {count} times in a row, and is started again ever more slowly. Agents go on, but nothing \
         lands or starts without it. Its log is in {}.",
        folder.logs().display()
    );
    NoticeItem::new(NoticeKind::Engine, "Reprise's engine keeps dying", &reason)
}
