//! Follows the output of a live launch.

use std::path::PathBuf;

use reprise_core::flow::Agent;
use reprise_core::loops::{Detector, Tree};

use crate::adapter::{Adapter, EventReader};
use crate::lines::Lines;

/// The state of a live launch, as its output shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveStatus {
    /// The model really replied, so the account works.
    pub answered: bool,
    /// The last turn has its result and nothing runs in the background: the process should exit.
    /// It turns false again if another turn starts.
    pub finished: bool,
    /// A few words for the card, from the latest tool call.
    pub stage: Option<String>,
    /// An estimate of this launch's cost.
    pub spent_usd: f64,
    /// The tokens that this launch has used, if its CLI reports no cost.
    pub tokens: u64,
    /// The launch has gone past `max_turns`, and its CLI will not stop it.
    pub out_of_turns: bool,
    /// The ids of the notes that were sent to the live launch and have reached the model.
    pub received: Vec<u32>,
    /// Describes weak evidence of a loop.
    pub warning: Option<String>,
    /// Describes strong evidence of a loop. Once set, it stays.
    pub looping: Option<String>,
    /// The number of calls begun since a wrap-up note was read, whether it came later or in the
    /// prompt.
    pub wrap_up_calls: Option<u32>,
    /// A call has no result yet, or work runs in the background.
    pub tool_running: bool,
    /// The subscription's window is spent, and the launch goes on as extra usage.
    pub used_overage: bool,
    /// Background work has ended since the last result, which should start another turn.
    pub expects_turn: bool,
    /// How many lines it has printed, without those that only show that the CLI is alive.
    pub lines: u64,
}

pub struct OutputWatcher {
    stdout: PathBuf,
    lines: Option<Lines>,
    event_reader: Box<dyn EventReader>,
    detector: Detector,
    line_count: u64,
}

impl OutputWatcher {
    pub fn new(agent: Agent, stdout: PathBuf, expects_changes: bool) -> Self {
        let event_reader = (Adapter::of(agent).event_reader)(&stdout);
        let detector = Detector::new(expects_changes);
        Self { stdout, lines: None, event_reader, detector, line_count: 0 }
    }

    /// Reads what was appended since the last call. The file need not exist yet.
    ///
    /// `worktree` is called only when the loop detector needs it. It returns a number that changes
    /// with HEAD or any content, and whether the worktree is untouched since its base.
    pub fn advance(&mut self, worktree: &mut dyn FnMut() -> Option<(u64, bool)>) -> LiveStatus {
        self.read_new();
        let tree = self.detector.needs_tree().then(worktree).flatten();
        let tree = tree.map(|(fingerprint, untouched)| Tree { fingerprint, untouched });
        // The change may be the work of calls that ended while the worktree was being looked at.
        if tree.is_some_and(|tree| self.detector.is_news(tree)) {
            self.read_new();
        }
        let verdict = self.detector.judge(tree).clone();
        LiveStatus {
            warning: verdict.warning,
            looping: verdict.looping,
            lines: self.line_count,
            ..self.event_reader.status()
        }
    }

    fn read_new(&mut self) {
        if self.lines.is_none() {
            self.lines = Lines::open(&self.stdout).ok().flatten();
        }
        if let Some(lines) = &mut self.lines {
            while let Ok(Some(line)) = lines.next_finished() {
                let event = line.event();
                self.line_count += u64::from(
                    !event.as_ref().is_some_and(|it| self.event_reader.is_keep_alive(it)),
                );
                if let Some(event) = event {
                    self.event_reader.take(&event, &mut self.detector);
                }
            }
        }
        self.event_reader.catch_up(&mut self.detector);
    }
}
