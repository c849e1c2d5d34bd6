//! Tells a launch that has stalled from one that is only silent.

use std::time::Duration;

use crate::Time;

/// A CLI whose stream hangs still uses up to 1% of a core.
const BUSY_SHARE_OF_A_CORE: f64 = 0.05;
/// Time for the network to come back after a sleep, and for the CLI to notice.
const LONGEST_GRACE: Duration = Duration::from_secs(120);
/// CPU time is counted in hundredths of a second, so a shorter interval would show only noise.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(15);
/// How far the clocks may stray between two samples before that counts as a sleep.
const SLACK: Duration = Duration::from_secs(2);

/// One sample of a live launch's activity.
#[derive(Clone, Copy, Debug, Default)]
pub struct ActivitySample {
    /// The time by a monotonic clock, from any origin.
    pub steady: Duration,
    pub wall: Time,
    /// It has written output or a report since the last sample.
    pub spoke: bool,
    /// Its worktree has a new commit or edit since the last sample.
    pub wrote: bool,
    /// The CPU time of its processes. If that is unknown, the launch can be flagged but not
    /// stopped.
    pub cpu: Option<Duration>,
    /// A tool, test or build of its own is alive.
    pub has_tool: bool,
}

/// Keeps the time for which a launch has shown no sign of life. Only awake time counts.
#[derive(Clone, Debug)]
pub struct StallDetector {
    stall_after: Duration,
    last: ActivitySample,
    /// The time without output.
    silent: Duration,
    /// The time without any sign of life.
    quiet: Duration,
    grace: Duration,
    silent_since: Option<Time>,
}

impl StallDetector {
    /// Time before the first sample does not count, because nothing is known of it. A flag that an
    /// earlier engine raised stays until there is output.
    pub fn new(stall_after: Duration, first: ActivitySample, silent_since: Option<Time>) -> Self {
        let none = Duration::ZERO;
        Self { stall_after, last: first, silent: none, quiet: none, grace: none, silent_since }
    }

    /// How often to take a sample.
    pub fn interval(&self) -> Duration {
        (self.stall_after / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)
    }

    /// Whether the next sample should have `cpu`, `wrote` and `has_tool`, which are slow to read. A
    /// sample without them counts as a sign of life, so a stall is found up to an eighth later.
    pub fn wants_close_look(&self, spoke: bool) -> bool {
        let silent = if spoke { Duration::ZERO } else { self.silent };
        silent + self.interval() >= self.stall_after / 8
    }

    pub fn observe(&mut self, sample: ActivitySample) {
        let last = std::mem::replace(&mut self.last, sample);
        let mut awake = sample.steady.saturating_sub(last.steady);
        // The steady clock stands still in a sleep on some systems, and runs on in others.
        if sample.wall.since(last.wall) > awake + SLACK || awake > self.interval() * 2 + SLACK {
            (awake, self.grace) = (Duration::ZERO, self.stall_after.min(LONGEST_GRACE));
        }
        // The total falls when a process ends, which is a sign of life too.
        let is_busy = last.cpu.zip(sample.cpu).is_none_or(|(before, now)| {
            now.abs_diff(before) > awake.max(self.interval()).mul_f64(BUSY_SHARE_OF_A_CORE)
        });
        self.grace = self.grace.saturating_sub(awake);
        (self.silent, self.quiet) = (self.silent + awake, self.quiet + awake);
        if sample.spoke || sample.wrote || is_busy {
            self.quiet = Duration::ZERO;
        }
        if sample.spoke {
            (self.silent, self.silent_since) = (Duration::ZERO, None);
        }
        if self.silent_since.is_none() && self.has_lasted(self.silent) {
            let since = sample.wall.unix_ms() - self.silent.as_millis() as i64;
            self.silent_since = Some(Time::from_unix_ms(since));
        }
    }

    /// Set while it has had no output for `stall_after`.
    pub fn silent_since(&self) -> Option<Time> {
        self.silent_since
    }

    /// Whether the launch has shown no sign of life for `stall_after`, and is not waiting for a
    /// tool.
    pub fn is_stalled(&self) -> bool {
        self.has_lasted(self.quiet) && !self.last.has_tool
    }

    /// Set while the launch is silent, and will not be found stalled soon: it runs a tool, keeps
    /// busy, or its processes cannot be seen.
    pub fn unresponsive_since(&self) -> Option<Time> {
        self.silent_since.filter(|_| self.last.has_tool || self.quiet < self.stall_after / 2)
    }

    fn has_lasted(&self, time: Duration) -> bool {
        !time.is_zero() && time >= self.stall_after && self.grace.is_zero()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR_MS: i64 = 3_600_000;

    /// Each letter is what happened in one interval. The answer has a letter for each:
    /// `-` for nothing amiss, `f` for flagged, and `S` for stalled too.
    fn play(detector: &mut StallDetector, history: &str) -> String {
        let verdict = |event| {
            let interval = detector.interval();
            let ActivitySample { steady, wall, cpu, .. } = detector.last;
            let used = |share| Some(cpu.unwrap_or_default() + interval.mul_f64(share));
            let shifted = |ms| Time::from_unix_ms(wall.plus(interval).unix_ms() + ms);
            let idle = ActivitySample {
                steady: steady + interval,
                wall: shifted(0),
                cpu: used(0.01),
                ..ActivitySample::default()
            };
            let hours_on = steady + Duration::from_secs(8 * 3600);
            detector.observe(match event {
                '.' => idle,
                'o' => ActivitySample { spoke: true, ..idle },
                'c' => ActivitySample { wrote: true, ..idle },
                'b' => ActivitySample { cpu: used(0.1), ..idle },
                'B' => ActivitySample { cpu: used(1.0), has_tool: true, ..idle },
                't' => ActivitySample { has_tool: true, ..idle },
                'x' => ActivitySample { cpu: Some(Duration::ZERO), ..idle },
                '?' => ActivitySample { cpu: None, ..idle },
                'z' => ActivitySample { wall: shifted(8 * HOUR_MS), ..idle },
                'Z' => ActivitySample { wall: shifted(8 * HOUR_MS), steady: hours_on, ..idle },
                '<' => ActivitySample { wall: shifted(-HOUR_MS), ..idle },
                other => panic!("`{other}` is no event"),
            });
            match (detector.silent_since(), detector.is_stalled()) {
                (None, false) => '-',
                (Some(_), false) => 'f',
                (Some(_), true) => 'S',
                (None, true) => panic!("stalled but not flagged"),
            }
        };
        history.chars().map(verdict).collect()
    }

    fn detector(seconds: u64, silent_since: Option<Time>) -> StallDetector {
        let wall = Time::from_unix_ms(1000 * HOUR_MS);
        let first = ActivitySample { wall, cpu: Some(Duration::ZERO), ..ActivitySample::default() };
        StallDetector::new(Duration::from_secs(seconds), first, silent_since)
    }

    #[test]
    fn only_a_launch_that_is_quiet_in_every_way_while_awake_has_stalled() {
        for (case, history, verdicts) in [
            ("a hung stream", ".....", "---SS"),
            ("output now and then", "...o...o...", "-----------"),
            ("output after the flag", "....o...", "---S----"),
            ("a long silent build", "BBBBBBBBo", "---fffff-"),
            ("a tool that only waits", "tttttttto", "---fffff-"),
            ("a stray tool that ends without a word", "ttttt.", "---ffS"),
            ("work in its own process", "bbbbbb....", "---ffffffS"),
            ("silent commits", "..c..c....", "---ffffffS"),
            ("a busy process ends", "BBBx....", "---ffffS"),
            ("processes that cannot be seen", "????????", "---fffff"),
            ("a sleep that stops the steady clock", "...z....", "-------S"),
            ("a sleep that the steady clock counts", "...Z....", "-------S"),
            ("output within the grace", "...z..o...", "----------"),
            ("short wakes all night", "..z..z..z..z..", "--------------"),
            ("a sleep while flagged", "ttttz....", "---fffffS"),
            ("the clock set back", "o<<.o", "-----"),
            ("the clock set back in a real stall", ".<..", "---S"),
        ] {
            assert_eq!(play(&mut detector(60, None), history), verdicts, "{case}");
        }
    }

    #[test]
    fn short_and_long_limits_are_both_kept() {
        assert_eq!(play(&mut detector(2, None), ".o..z.."), "---SffS");
        assert_eq!(play(&mut detector(900, None), &".".repeat(60)), "-".repeat(59) + "S");
        assert_eq!(play(&mut detector(0, None), "oo."), "--S");
    }

    #[test]
    fn the_grace_after_a_sleep_is_two_minutes_at_most() {
        let history = ".".repeat(59) + "z........";
        assert_eq!(play(&mut detector(900, None), &history), "-".repeat(67) + "S");
    }

    #[test]
    fn the_age_of_a_silence_is_its_awake_time_whatever_the_clock_did() {
        for history in ["o....", "o.<..", "oz...."] {
            let mut detector = detector(60, None);
            play(&mut detector, history);
            let age = detector.last.wall.since(detector.silent_since().unwrap());
            assert_eq!(age, Duration::from_secs(60), "{history}");
        }
    }

    #[test]
    fn an_earlier_engines_flag_stays_but_hastens_nothing() {
        let since = Some(Time::from_unix_ms(HOUR_MS));
        let mut detector = detector(60, since);
        assert_eq!(play(&mut detector, "...."), "fffS");
        assert_eq!(detector.silent_since(), since);
        assert_eq!(play(&mut detector, "o"), "-");
    }

    #[test]
    fn a_close_look_begins_in_the_first_eighth_of_a_silence() {
        let mut detector =
            StallDetector::new(Duration::from_secs(15 * 60), ActivitySample::default(), None);
        play(&mut detector, "o??????");
        assert!(!detector.wants_close_look(false));
        play(&mut detector, "?");
        assert!(detector.wants_close_look(false) && !detector.wants_close_look(true));
    }
}
