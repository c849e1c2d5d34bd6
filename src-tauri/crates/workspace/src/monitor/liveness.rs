//! Samples a launch's activity for the core's [`StallDetector`], and stops an agent that has
//! stalled.

use std::time::{Duration, Instant, SystemTime};

use reprise_core::{ActivitySample, StallDetector, Time};
use reprise_host::{Launch, OutputStamp};

use super::Fingerprint;

/// A file's modification time is less precise than the clock, so comparisons allow this much.
const FILE_TIME_SLACK: Duration = Duration::from_secs(1);

pub struct LivenessProbe<'a> {
    detector: StallDetector,
    /// Looks at the agent's worktree. It is `None` for a command, which is flagged but never stopped.
    worktree: Option<Fingerprint<'a>>,
    began: Instant,
    due: Instant,
    /// What the launch had said at the last sample. `None` before the first.
    spoken: Option<(u64, OutputStamp)>,
    fingerprint: Option<u64>,
}

impl<'a> LivenessProbe<'a> {
    /// `silent_since` is a flag that was raised before a restart. It stays unless there has been
    /// output since.
    pub fn new(
        launch: &Launch,
        stall_after: Duration,
        worktree: Option<Fingerprint<'a>>,
        silent_since: Option<Time>,
    ) -> Self {
        let (began, output) = (Instant::now(), launch.output_stamp());
        let still_holds =
            |since: &Time| output.at.is_none_or(|at| Time::from(at) <= since.plus(FILE_TIME_SLACK));
        let first = ActivitySample { wall: SystemTime::now().into(), ..ActivitySample::default() };
        let detector = StallDetector::new(stall_after, first, silent_since.filter(still_holds));
        Self {
            due: began + detector.interval(),
            detector,
            worktree,
            began,
            spoken: None,
            fingerprint: None,
        }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    pub fn silent_since(&self) -> Option<Time> {
        self.detector.silent_since()
    }

    pub fn unresponsive_since(&self) -> Option<Time> {
        self.detector.unresponsive_since()
    }

    /// `spoken` changes with all output but a CLI's keep-alive lines.
    /// `output` is how far the launch has been read. `is_excused` is true if what was read
    /// explains a silence, because the agent waits for a tool or has finished.
    pub fn sample_if_due(
        &mut self,
        launch: &Launch,
        output: OutputStamp,
        spoken: (u64, OutputStamp),
        is_excused: bool,
    ) {
        let (now, spoke) = (Instant::now(), *self.spoken.get_or_insert(spoken) != spoken);
        let ends_a_flag = spoke && self.silent_since().is_some();
        // A sample that is taken early with some output saves waking for the next one.
        let is_due = now >= self.due || (spoke && now + self.detector.interval() / 2 >= self.due);
        if !is_due && !ends_a_flag {
            return;
        }
        (self.spoken, self.due) = (Some(spoken), now + self.detector.interval());
        let wall = SystemTime::now().into();
        let looks_closely =
            self.worktree.is_some() && !is_excused && self.detector.wants_close_look(spoke);
        let tree = looks_closely.then(|| launch.tree()).flatten();
        let has_tool = is_excused || tree.is_some_and(|tree| tree.has_tool);
        // Git is asked only when its answer could matter.
        let wrote = !spoke && !has_tool && tree.is_some() && self.has_written();
        let (steady, cpu) = (now - self.began, tree.map(|tree| tree.cpu));
        self.detector.observe(ActivitySample { steady, wall, spoke, wrote, cpu, has_tool });
        if self.detector.is_stalled()
            && let Err(error) = launch.stop_if_stalled(output)
        {
            tracing::error!(%error, pid = launch.pid(), "a stalled agent could not be stopped");
        }
    }

    fn has_written(&mut self) -> bool {
        let now = self.worktree.and_then(|fingerprint| fingerprint());
        now.is_some_and(|(now, _)| self.fingerprint.replace(now).is_some_and(|last| last != now))
    }
}
