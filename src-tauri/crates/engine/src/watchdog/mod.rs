//! The watchdog: a second process that replaces an engine that dies while there is work.
//!
//! The engine writes each piece's environment to the watchdog's stdin, so its secrets outlive the
//! engine without reaching the disk. That pipe closes when the engine ends, however it ends.

pub mod deaths;
mod link;
mod process;

use reprise_core::attention::NoticeChannel;
use reprise_core::{Environment, PieceId};
use serde::{Deserialize, Serialize};

pub use self::link::WatchdogLink;
pub use self::process::run_watchdog;
use crate::state::State;

/// What an engine has only in memory, and its replacement needs.
#[derive(Default, Serialize, Deserialize)]
pub struct Handover {
    environments: Vec<(PieceId, Environment)>,
    restored_environments: Vec<(PieceId, Environment)>,
    /// The watchdog cannot count on the database, which may be why the engine dies.
    notice_targets: Vec<(NoticeChannel, String)>,
    /// The engine has seen a job through, so its death does not count as one of a row.
    has_progressed: bool,
}

impl Handover {
    pub(crate) fn of(state: &State, has_progressed: bool) -> Self {
        let target = |channel| Some((channel, state.world.notice_target(channel)?));
        Self {
            environments: state.environments.clone().into_iter().collect(),
            restored_environments: state.restored_environments.clone().into_iter().collect(),
            notice_targets: NoticeChannel::ALL.into_iter().filter_map(target).collect(),
            has_progressed,
        }
    }

    /// Returns the last one that the reader has, once that ends.
    pub fn last_in(reader: impl std::io::BufRead) -> Self {
        let lines = reader.lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(&line).ok()).last().unwrap_or_default()
    }

    pub(crate) fn give_to(self, state: &mut State) {
        state.environments.extend(self.environments);
        state.restored_environments.extend(self.restored_environments);
        state
            .environments
            .values()
            .chain(state.restored_environments.values())
            .for_each(crate::concealing::learn_from);
    }

    fn write_to(&self, pipe: &mut impl std::io::Write) -> std::io::Result<()> {
        pipe.write_all(format!("{}\n", serde_json::to_string(self)?).as_bytes())
    }
}
