//! Takes a live launch's pulse for the core's [`Vigil`], and acts on a stall.

use std::time::{Duration, Instant, SystemTime};

use reprise_core::{Pulse, Time, Vigil};
use reprise_git::Worktree;
use reprise_host::{Launch, Utterance};

/// A file's time and the clock's are not read to the same precision.
const FILE_TIME_SLACK: Duration = Duration::from_secs(1);

pub struct Pulses {
    vigil: Vigil,
    /// An agent's. A command has none here, and is only ever flagged.
    worktree: Option<Worktree>,
    began: Instant,
    due: Instant,
    heard: Utterance,
    fingerprint: Option<u64>,
}

impl Pulses {
    pub fn new(
        launch: &Launch,
        stall_after: Duration,
        worktree: Option<Worktree>,
        silent_since: Option<Time>,
    ) -> Self {
        let (began, heard) = (Instant::now(), launch.utterance());
        let still_holds =
            |since: &Time| heard.at.is_none_or(|at| Time::from(at) <= since.plus(FILE_TIME_SLACK));
        let first = Pulse { wall: SystemTime::now().into(), ..Pulse::default() };
        let vigil = Vigil::new(stall_after, first, silent_since.filter(still_holds));
        Self { due: began + vigil.interval(), vigil, worktree, began, heard, fingerprint: None }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    pub fn silent_since(&self) -> Option<Time> {
        self.vigil.silent_since()
    }

    /// `heard` is what has been read of the launch, and `is_excused` is what that says: that it
    /// waits for a tool, or has finished.
    pub fn take_if_due(&mut self, launch: &Launch, heard: Utterance, is_excused: bool) {
        let (now, spoke) = (Instant::now(), heard != self.heard);
        let ends_a_flag = spoke && self.silent_since().is_some();
        if now < self.due && !ends_a_flag {
            return;
        }
        (self.heard, self.due) = (heard, now + self.vigil.interval());
        let wall = SystemTime::now().into();
        let looks_closely =
            self.worktree.is_some() && !is_excused && self.vigil.wants_close_look(spoke);
        let tree = looks_closely.then(|| launch.tree()).flatten();
        let has_tool = is_excused || tree.is_some_and(|tree| tree.has_tool);
        // Git is asked only when its answer could matter.
        let wrote = !spoke && !has_tool && tree.is_some() && self.has_written();
        let (steady, cpu) = (now - self.began, tree.map(|tree| tree.cpu));
        self.vigil.observe(Pulse { steady, wall, spoke, wrote, cpu, has_tool });
        if self.vigil.is_stalled()
            && let Err(error) = launch.stop_if_stalled(self.heard)
        {
            tracing::error!(%error, pid = launch.pid(), "a stalled agent could not be stopped");
        }
    }

    fn has_written(&mut self) -> bool {
        let now = self.worktree.as_ref().and_then(Worktree::fingerprint);
        now.is_some_and(|(now, _)| self.fingerprint.replace(now).is_some_and(|last| last != now))
    }
}
