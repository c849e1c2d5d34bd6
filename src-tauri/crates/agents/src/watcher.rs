//! Follows the output of a live launch.

use std::path::PathBuf;

use reprise_core::flow::Agent;
use reprise_core::loops::{Detector, Tree};

use crate::adapter::{Adapter, Follower};
use crate::lines::Lines;

/// Where a live launch stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signs {
    /// The model really replied, so the account works.
    pub answered: bool,
    /// The last turn has its result and nothing runs in the background: the process should exit.
    /// It turns false again if another turn starts.
    pub finished: bool,
    /// A few words for the card, from the latest tool call.
    pub stage: Option<String>,
    /// An estimate of this launch's cost.
    pub spent_usd: f64,
    /// This launch's, from a CLI that reports no cost.
    pub tokens: u64,
    /// It has gone past `max_turns`, and its CLI will not stop it.
    pub out_of_turns: bool,
    /// The ids of the posted notes that have reached the model.
    pub received: Vec<u32>,
    /// Weak signs of a loop.
    pub warning: Option<String>,
    /// What shows that it is going in circles. Once set, it stays.
    pub looping: Option<String>,
    /// The calls begun since a wrap-up note was read, whether posted or in the prompt.
    pub wrap_up_calls: Option<u32>,
    /// A call has no result yet, or work runs in the background.
    pub tool_running: bool,
    /// Its subscription's window is spent, and it goes on at a price.
    pub used_overage: bool,
}

pub struct Watcher {
    stdout: PathBuf,
    lines: Option<Lines>,
    follower: Box<dyn Follower>,
    detector: Detector,
}

impl Watcher {
    pub fn new(agent: Agent, stdout: PathBuf, expects_changes: bool) -> Self {
        let follower = (Adapter::of(agent).follower)(&stdout);
        let detector = Detector::new(expects_changes);
        Self { stdout, lines: None, follower, detector }
    }

    /// Reads what was appended since the last call. The file need not exist yet.
    ///
    /// `worktree` is asked only when a signal hangs on it. It gives a number that changes with
    /// HEAD or any content, and whether the worktree is untouched since its base.
    pub fn advance(&mut self, worktree: &mut dyn FnMut() -> Option<(u64, bool)>) -> Signs {
        self.read_on();
        let tree = self.detector.needs_tree().then(worktree).flatten();
        let tree = tree.map(|(fingerprint, untouched)| Tree { fingerprint, untouched });
        // The change may be the work of calls that ended while the worktree was being looked at.
        if tree.is_some_and(|tree| self.detector.is_news(tree)) {
            self.read_on();
        }
        let verdict = self.detector.judge(tree).clone();
        Signs { warning: verdict.warning, looping: verdict.looping, ..self.follower.signs() }
    }

    fn read_on(&mut self) {
        if self.lines.is_none() {
            self.lines = Lines::open(&self.stdout).ok().flatten();
        }
        if let Some(lines) = &mut self.lines {
            while let Ok(Some(line)) = lines.next_finished() {
                if let Some(event) = line.event() {
                    self.follower.take(&event, &mut self.detector);
                }
            }
        }
        self.follower.catch_up(&mut self.detector);
    }
}
