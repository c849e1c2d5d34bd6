//! Reads one live launch's output, sends job updates, and stops the launch when it passes a limit.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use reprise_agents::{LiveStatus, OutputWatcher};
use reprise_core::{AgentReport, JobRef, JobUpdate, LiveStats, StopReason, WRAP_UP_CALLS};
use reprise_host::{Launch, MonitorLock, OutputStamp};

use super::file_watcher::FileChanges;
use super::liveness::LivenessProbe;
use super::{Fingerprint, MonitorOrder, Monitored};
use crate::update::{Outbox, Update};

/// How long a CLI may stay alive after its result.
const LINGER_GRACE: Duration = Duration::from_secs(10);
/// How long stdin stays open after a result for a turn that should follow.
const NEXT_TURN_GRACE: Duration = Duration::from_secs(3);
/// The shortest time between two reads of output that keeps coming.
const READ_INTERVAL: Duration = Duration::from_millis(100);
/// How often a launch is read if the OS does not announce its changes.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How often spending is reported if it has no cap. Each report is a write to the database, and
/// the figure then only shows on a card.
const SPENT_INTERVAL: Duration = Duration::from_secs(60);
const CAPPED_SPENT_INTERVAL: Duration = Duration::from_millis(500);
const STAGE_CHARACTERS: usize = 200;

pub struct LaunchMonitor<'a> {
    outbox: &'a Outbox,
    job: &'a JobRef,
    launch: &'a Launch,
    /// Parses an agent's output. Other launches have none.
    reader: Option<(OutputWatcher, Fingerprint<'a>)>,
    liveness: Option<LivenessProbe<'a>>,
    /// How far the launch has been read.
    read_to: Option<OutputStamp>,
    /// What the agent's output has shown so far.
    status: LiveStatus,
    /// The status that has been reported, including before a restart.
    reported: LiveStats,
    /// The decisions and anomalies that have been reported.
    forwarded: Vec<AgentReport>,
    next_spent: Instant,
    is_capped: bool,
    allows_overage: bool,
    /// When a CLI that has given its result is to be stopped.
    lingers_at: Option<Instant>,
    /// This is dropped once the agent has no more turns to take, so that its CLI exits.
    lock: Option<MonitorLock>,
    unlocks_at: Option<Instant>,
}

impl<'a> LaunchMonitor<'a> {
    pub fn new(
        outbox: &'a Outbox,
        order: &'a MonitorOrder,
        launch: &'a Launch,
        fingerprint: Fingerprint<'a>,
    ) -> Self {
        let (reader, is_capped) = match order.monitored {
            Monitored::Agent { agent, expects_changes, is_capped } => {
                let watcher = OutputWatcher::new(agent, launch.stdout_path(), expects_changes);
                (Some((watcher, fingerprint)), is_capped)
            }
            Monitored::Command | Monitored::Check => (None, false),
        };
        let (reported, fingerprint) = (order.reported.clone(), reader.as_ref().map(|it| it.1));
        let liveness = (!matches!(order.monitored, Monitored::Check)).then(|| {
            LivenessProbe::new(launch, order.stall_after, fingerprint, reported.silent_since)
        });
        Self {
            outbox,
            job: &order.job,
            launch,
            reader,
            liveness,
            read_to: None,
            status: LiveStatus::default(),
            reported,
            forwarded: Vec::new(),
            next_spent: Instant::now(),
            is_capped,
            allows_overage: order.allows_overage,
            lingers_at: None,
            lock: launch.lock_for_monitor().ok(),
            unlocks_at: None,
        }
    }

    /// Runs until `changes` is disconnected, which means that the launch has ended.
    pub fn run(mut self, changes: FileChanges) {
        let (mut looked, mut due) = (Instant::now(), Some(Instant::now()));
        loop {
            let patience = due.map_or(Duration::MAX, |due| due.duration_since(Instant::now()));
            match changes.receiver.recv_timeout(patience) {
                Ok(()) => due = due.into_iter().chain([looked + READ_INTERVAL]).min(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if due.is_some_and(|due| due <= Instant::now()) {
                // This look covers a change that has been announced meanwhile.
                let _ = changes.receiver.try_recv();
                self.look();
                looked = Instant::now();
                let poll = (!changes.are_complete).then(|| looked + POLL_INTERVAL);
                due = self.next_timer().into_iter().chain(poll).min();
            }
        }
        self.read();
    }

    fn next_timer(&self) -> Option<Instant> {
        // Spending that has no cap can wait for the next look.
        let spent = (self.is_capped && self.has_spent_more()).then_some(self.next_spent);
        [self.lingers_at, self.unlocks_at, spent, self.liveness.as_ref().map(LivenessProbe::due)]
            .into_iter()
            .flatten()
            .min()
    }

    fn look(&mut self) {
        let (output, now) = (self.read(), Instant::now());
        if self.lingers_at.take_if(|at| *at <= now).is_some() {
            self.stop(StopReason::Lingering);
        }
        if self.has_spent_more() && self.next_spent <= now {
            self.next_spent =
                now + if self.is_capped { CAPPED_SPENT_INTERVAL } else { SPENT_INTERVAL };
            self.report_spending();
        }
        if let Some(liveness) = &mut self.liveness {
            // An agent's stdout also has lines that its CLI prints on a timer.
            let spoken = match self.reader {
                Some(_) => (self.status.lines, output.without_stdout()),
                None => (0, output),
            };
            liveness.sample_if_due(
                self.launch,
                output,
                spoken,
                self.status.tool_running || self.status.finished,
            );
            let unresponsive_since = liveness.unresponsive_since();
            let since = liveness.silent_since();
            if std::mem::replace(&mut self.reported.silent_since, since) != since {
                self.report(JobUpdate::Silent { since });
            }
            if std::mem::replace(&mut self.reported.unresponsive_since, unresponsive_since)
                != unresponsive_since
            {
                self.report(JobUpdate::Unresponsive(unresponsive_since));
            }
        }
        if !self.reported.ignores_stop && self.launch.ignores_stop() {
            self.reported.ignores_stop = true;
            self.report(JobUpdate::IgnoresStop);
        }
    }

    fn has_spent_more(&self) -> bool {
        self.status.spent_usd > self.reported.spent_usd
            || self.status.tokens > self.reported.spent_tokens
    }

    fn report_spending(&mut self) {
        let LiveStatus { spent_usd: usd, tokens, .. } = self.status;
        if usd > std::mem::replace(&mut self.reported.spent_usd, usd) {
            self.report(JobUpdate::Spent { usd });
        }
        if tokens > std::mem::replace(&mut self.reported.spent_tokens, tokens) {
            self.report(JobUpdate::Counted { tokens });
        }
    }

    fn read(&mut self) -> OutputStamp {
        let output = self.launch.output_stamp();
        if output.has_grown_much_since(&self.read_to.unwrap_or_default()) {
            // The keeper enforces the limit on output, and looks seldom by itself.
            let _ = self.launch.recheck_stdout();
        }
        // A CLI may also write outside the launch's folder, so its reader runs even without new output.
        if let Some((watcher, fingerprint)) = &mut self.reader {
            let status = watcher.advance(fingerprint);
            let before = std::mem::replace(&mut self.status, status);
            self.enforce_limits(&before);
            self.report_changes(&before);
        }
        if self.read_to.replace(output) != Some(output) {
            let reports = if output.has_reports() { self.launch.reports() } else { Vec::new() };
            self.report_output(&reports);
            self.forward(reports);
        }
        output
    }

    fn enforce_limits(&mut self, before: &LiveStatus) {
        let lingers_at = self.lingers_at.unwrap_or(Instant::now() + LINGER_GRACE);
        self.lingers_at = self.status.finished.then_some(lingers_at);
        self.unlock_after_last_turn();
        let is_spent = |status: &LiveStatus| status.wrap_up_calls > Some(WRAP_UP_CALLS);
        if is_spent(&self.status) && !is_spent(before) {
            self.stop(StopReason::WrapUpSpent);
        } else if self.status.out_of_turns && !before.out_of_turns {
            self.stop(StopReason::TurnsSpent);
        } else if self.status.used_overage && !before.used_overage && !self.allows_overage {
            self.stop(StopReason::Overage);
        }
    }

    fn unlock_after_last_turn(&mut self) {
        if !self.status.finished || self.lock.is_none() {
            self.unlocks_at = None;
            return;
        }
        let is_unread = |note: &u32| !self.status.received.contains(note);
        let expects_turn =
            self.status.expects_turn || self.launch.sent_notes().iter().any(is_unread);
        let unlocks_at = *self.unlocks_at.get_or_insert(Instant::now() + NEXT_TURN_GRACE);
        if !expects_turn || unlocks_at <= Instant::now() {
            (self.lock, self.unlocks_at) = (None, None);
            // If this fails, the keeper finds out a little later.
            let _ = self.launch.recheck_stdout();
        }
    }

    fn report_changes(&mut self, before: &LiveStatus) {
        // `Answered` lets the agent's other tasks go on, which a reply that cost overage must not do.
        let is_paid = self.status.used_overage && !self.allows_overage;
        if self.status.answered && !before.answered && !is_paid {
            self.report(JobUpdate::Answered);
        }
        for note in self.status.received.iter().filter(|note| !before.received.contains(note)) {
            self.report(JobUpdate::Received(*note));
        }
        if self.status.warning != self.reported.warning {
            self.reported.warning.clone_from(&self.status.warning);
            self.report(JobUpdate::Warning(self.status.warning.clone()));
        }
        if let (None, Some(seen)) = (&before.looping, &self.status.looping) {
            self.report(JobUpdate::Looping { seen: seen.clone() });
        }
    }

    /// The stage that the launch has reported wins over one that is guessed from its latest tool call.
    fn report_output(&self, reports: &[AgentReport]) {
        let reported = reports.iter().find_map(|report| match report {
            AgentReport::Stage { text } => {
                // Secrets are concealed first, since one that is cut short would not be recognised.
                let mut text = text.clone();
                crate::concealing::known().conceal(&mut text);
                Some(one_line(&text))
            }
            _ => None,
        });
        let stage = reported.or_else(|| self.status.stage.clone());
        self.outbox.send(Update::Output { job: self.job.clone(), stage });
    }

    /// Reports decisions and anomalies at once, since the circuit breaker must not wait for the
    /// launch to end.
    fn forward(&mut self, reports: Vec<AgentReport>) {
        for report in reports {
            if matches!(report, AgentReport::Decision { .. } | AgentReport::Anomaly { .. })
                && !self.forwarded.contains(&report)
            {
                self.forwarded.push(report.clone());
                self.report(JobUpdate::Reported(report));
            }
        }
    }

    fn report(&self, update: JobUpdate) {
        self.outbox.update(self.job, update);
    }

    fn stop(&self, reason: StopReason) {
        if let Err(error) = self.launch.stop(reason) {
            tracing::error!(%error, job = ?self.job, ?reason, "a launch could not be stopped");
        }
    }
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(STAGE_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
