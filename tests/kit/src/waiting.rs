//! Waiting on a condition, and saying what the world looked like if it never came.

use std::fmt::Write;
use std::fs;
use std::time::{Duration, Instant};

use crate::Sandbox;

/// Far more than any step needs, so that a loaded machine fails no test.
pub const PATIENCE: Duration = Duration::from_secs(90);

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
const LOG_LINES_SHOWN: usize = 30;

impl Sandbox {
    /// `what` completes "waiting until ...".
    #[track_caller]
    pub fn wait_until(&self, what: &str, mut condition: impl FnMut() -> bool) {
        self.wait_for(what, || condition().then_some(()));
    }

    /// Like [`wait_until`](Self::wait_until), for a condition that yields a value.
    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, look: impl FnMut() -> Option<T>) -> T {
        let Some(found) = poll(look) else {
            panic!("gave up waiting until {what}\n{}", self.evidence())
        };
        found
    }

    /// The pieces, if an engine runs, and the end of each log.
    pub fn evidence(&self) -> String {
        let mut evidence = String::new();
        if self.engine_pid().is_some() {
            let _ = writeln!(evidence, "--- status\n{}", self.reprise(&["status"]).stdout);
        }
        for log in fs::read_dir(self.data().join("logs")).into_iter().flatten().flatten() {
            let content = fs::read_to_string(log.path()).unwrap_or_default();
            let lines: Vec<&str> = content.lines().collect();
            let tail = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
            let _ = writeln!(evidence, "--- {}\n{tail}", log.file_name().display());
        }
        evidence
    }
}

pub(crate) fn poll<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    loop {
        let is_last_look = began.elapsed() > PATIENCE;
        let found = look();
        if found.is_some() || is_last_look {
            return found;
        }
        std::thread::sleep((began.elapsed() / 5).clamp(Duration::from_millis(1), LONGEST_PAUSE));
    }
}
