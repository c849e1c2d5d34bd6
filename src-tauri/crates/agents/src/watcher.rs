//! Follows the output of a live launch.

use std::path::PathBuf;

use reprise_core::flow::Agent;

use crate::adapter::{Adapter, Follower};
use crate::lines::Lines;

/// Where a live launch stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signs {
    /// The model really replied, so the account works.
    pub answered: bool,
    /// The last turn has its result and nothing runs in the background: the process should exit.
    /// It turns false again if another turn starts.
    pub finished: bool,
    /// A few words for the card, from the latest tool call.
    pub stage: Option<String>,
}

pub struct Watcher {
    stdout: PathBuf,
    lines: Option<Lines>,
    follower: Option<Follower>,
    signs: Signs,
}

impl Watcher {
    pub fn new(agent: Agent, stdout: PathBuf) -> Self {
        let follower = Adapter::of(agent).map(|adapter| (adapter.follower)());
        Self { stdout, lines: None, follower, signs: Signs::default() }
    }

    /// Reads what was appended since the last call. The file need not exist yet.
    pub fn advance(&mut self) -> Signs {
        if self.lines.is_none() {
            self.lines = Lines::open(&self.stdout, 0).ok().flatten();
        }
        if let (Some(lines), Some(follower)) = (&mut self.lines, &mut self.follower) {
            while let Ok(Some(line)) = lines.next_finished() {
                if let Some(event) = line.event() {
                    self.signs = follower(&event);
                }
            }
        }
        self.signs.clone()
    }
}
