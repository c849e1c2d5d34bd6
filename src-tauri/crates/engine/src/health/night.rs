//! Finds what would keep a person from being told: an engine that keeps dying, or a notice that failed.

use reprise_core::attention::NoticeChannel;
use reprise_core::transcript::Level;
use reprise_host::DataFolder;

use super::finding::Problem;
use super::mode::CheckMode;
use crate::notices::Ledger;
use crate::watchdog::deaths;

pub fn check(folder: &DataFolder, mode: CheckMode) -> Vec<Problem> {
    let failed = |channel: NoticeChannel| {
        let error = Ledger::of(folder, channel).error()?;
        let text = format!(
            "The last notice through `{}` did not arrive: {error}. Correct it in Settings, and send a test.",
            channel.key()
        );
        Some(
            Problem::new("notice_failed", Level::Warning, text).resolved_by("reprise notify", None),
        )
    };
    NoticeChannel::ALL.into_iter().filter_map(failed).chain(dying_engine(folder, mode)).collect()
}

/// `doctor --fix` only marks this as seen, since the cause is outside Reprise or a fault in it.
fn dying_engine(folder: &DataFolder, mode: CheckMode) -> Option<Problem> {
    let count = Some(deaths::count(folder)).filter(|count| *count >= deaths::TOLD_AFTER)?;
    if mode == CheckMode::Fix {
        deaths::forget(folder);
        return None;
    }
    let text = format!(
        "The engine has died {count} times in a row. Its log is in {}.",
        folder.logs().display()
    );
    Some(Problem::new("engine_dying", Level::Error, text))
}
