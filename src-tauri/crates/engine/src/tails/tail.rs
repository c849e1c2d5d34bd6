//! One live launch: turns what it shows into signs for the core, and keeps it to its limits.

use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use reprise_agents::{Signs, Watcher};
use reprise_api::Change;
use reprise_core::{AgentReport, JobRef, LiveSigns, Report, Sign, StopReason, WRAP_UP_CALLS};
use reprise_git::Worktree;
use reprise_host::{Launch, Utterance};

use super::Subject;
use super::bells::Rings;
use super::pulses::Pulses;
use crate::handle::Handle;
use crate::jobs::deliver;

/// How long a CLI may stay alive after its result.
const LINGER_GRACE: Duration = Duration::from_secs(10);
/// Lines that are written together are read together.
const BURST: Duration = Duration::from_millis(10);
/// Output that goes on makes a change only this often.
const COALESCE: Duration = Duration::from_millis(100);
/// For a launch whose changes the OS does not announce.
const BLIND_INTERVAL: Duration = Duration::from_millis(500);
/// Each figure is a write to the database, and without a cap it only shows on a card.
const SPENT_INTERVAL: Duration = Duration::from_secs(60);
const CAPPED_SPENT_INTERVAL: Duration = Duration::from_millis(500);
const STAGE_CHARACTERS: usize = 200;

pub struct Tail<'a> {
    handle: &'a Handle,
    job: &'a JobRef,
    launch: &'a Launch,
    reader: Option<(Watcher, Worktree)>,
    pulses: Option<Pulses>,
    /// How far the launch has been read, and what that showed.
    heard: Option<Utterance>,
    signs: Signs,
    /// What the core has been told.
    known: LiveSigns,
    /// The decisions and anomalies among that.
    passed_on: Vec<AgentReport>,
    next_spent: Instant,
    spent_interval: Duration,
    allows_overage: bool,
    lingers_at: Option<Instant>,
}

impl<'a> Tail<'a> {
    pub fn new(
        handle: &'a Handle,
        job: &'a JobRef,
        launch: &'a Launch,
        subject: Subject,
        known: LiveSigns,
    ) -> Self {
        let is_capped = matches!(&subject, Subject::Agent(it) if it.is_capped);
        let allows_overage = matches!(&subject, Subject::Agent(it) if it.allows_overage);
        let (stall_after, reader) = match subject {
            Subject::Agent(it) => {
                let watcher = Watcher::new(it.agent, launch.stdout_path(), it.expects_changes);
                (Some(it.stall_after), Some((watcher, it.worktree)))
            }
            Subject::Command { stall_after } => (Some(stall_after), None),
            Subject::Check => (None, None),
        };
        let worktree = reader.as_ref().map(|(_, worktree)| worktree.clone());
        Self {
            handle,
            job,
            launch,
            reader,
            pulses: stall_after
                .map(|after| Pulses::new(launch, after, worktree, known.silent_since)),
            heard: None,
            signs: Signs::default(),
            known,
            passed_on: Vec::new(),
            next_spent: Instant::now(),
            spent_interval: if is_capped { CAPPED_SPENT_INTERVAL } else { SPENT_INTERVAL },
            lingers_at: None,
            allows_overage,
        }
    }

    /// Until the rings are disconnected, which means that the launch has ended.
    pub fn run(mut self, rings: Rings) {
        let (mut looked, mut due) = (Instant::now(), Some(Instant::now()));
        loop {
            let patience = due.map_or(Duration::MAX, |due| due.duration_since(Instant::now()));
            match rings.receiver.recv_timeout(patience) {
                Ok(()) => {
                    let soon = (looked + COALESCE).max(Instant::now() + BURST);
                    due = due.into_iter().chain([soon]).min();
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if due.is_some_and(|due| due <= Instant::now()) {
                self.look();
                looked = Instant::now();
                let blind = (!rings.are_complete).then(|| looked + BLIND_INTERVAL);
                due = self.next_duty().into_iter().chain(blind).min();
            }
        }
        self.read();
    }

    fn next_duty(&self) -> Option<Instant> {
        let spent = self.has_spent_more().then_some(self.next_spent);
        [self.lingers_at, spent, self.pulses.as_ref().map(Pulses::due)].into_iter().flatten().min()
    }

    fn look(&mut self) {
        let (heard, now) = (self.read(), Instant::now());
        if self.lingers_at.take_if(|at| *at <= now).is_some() {
            self.stop(StopReason::Lingering);
        }
        if self.has_spent_more() && self.next_spent <= now {
            self.next_spent = now + self.spent_interval;
            self.tell_spending();
        }
        if let Some(pulses) = &mut self.pulses {
            pulses.take_if_due(self.launch, heard, self.signs.tool_running || self.signs.finished);
            let since = pulses.silent_since();
            if std::mem::replace(&mut self.known.silent_since, since) != since {
                self.tell(Sign::Silent { since });
            }
        }
        if !self.known.ignores_stop && self.launch.ignores_stop() {
            self.known.ignores_stop = true;
            self.tell(Sign::IgnoresStop);
        }
    }

    fn has_spent_more(&self) -> bool {
        self.signs.spent_usd > self.known.spent_usd || self.signs.tokens > self.known.spent_tokens
    }

    fn tell_spending(&mut self) {
        let Signs { spent_usd: usd, tokens, .. } = self.signs;
        if usd > std::mem::replace(&mut self.known.spent_usd, usd) {
            self.tell(Sign::Spent { usd });
        }
        if tokens > std::mem::replace(&mut self.known.spent_tokens, tokens) {
            self.tell(Sign::Counted { tokens });
        }
    }

    fn read(&mut self) -> Utterance {
        let heard = self.launch.utterance();
        // A CLI may also write outside the launch's folder, so the watcher is always asked.
        if let Some((watcher, worktree)) = &mut self.reader {
            let signs = watcher.advance(&mut || worktree.fingerprint());
            let before = std::mem::replace(&mut self.signs, signs);
            self.enforce(&before);
            self.tell_news(&before);
        }
        if self.heard.replace(heard) != Some(heard) {
            let reports = self.launch.reports();
            self.show(&reports);
            self.pass_on(reports);
        }
        heard
    }

    fn enforce(&mut self, before: &Signs) {
        let lingers_at = self.lingers_at.unwrap_or(Instant::now() + LINGER_GRACE);
        self.lingers_at = self.signs.finished.then_some(lingers_at);
        if self.signs.finished && !before.finished {
            // If that fails, the keeper sees it by itself a little later.
            let _ = self.launch.point_out_output();
        }
        let is_spent = |signs: &Signs| signs.wrap_up_calls > Some(WRAP_UP_CALLS);
        if is_spent(&self.signs) && !is_spent(before) {
            self.stop(StopReason::WrapUpSpent);
        } else if self.signs.out_of_turns && !before.out_of_turns {
            self.stop(StopReason::TurnsSpent);
        } else if self.signs.used_overage && !before.used_overage && !self.allows_overage {
            self.stop(StopReason::Overage);
        }
    }

    fn tell_news(&mut self, before: &Signs) {
        // A reply that was paid for must not let other tasks go on.
        let is_paid = self.signs.used_overage && !self.allows_overage;
        if self.signs.answered && !before.answered && !is_paid {
            self.tell(Sign::Answered);
        }
        for note in self.signs.received.iter().filter(|note| !before.received.contains(note)) {
            self.tell(Sign::Received(*note));
        }
        if self.signs.warning != self.known.warning {
            self.known.warning.clone_from(&self.signs.warning);
            self.tell(Sign::Warning(self.signs.warning.clone()));
        }
        if let (None, Some(seen)) = (&before.looping, &self.signs.looping) {
            self.tell(Sign::Looping { seen: seen.clone() });
        }
    }

    /// The launch's own word for its stage stands over a guess from its latest call.
    fn show(&self, reports: &[AgentReport]) {
        let reported = reports.iter().find_map(|report| match report {
            AgentReport::Stage { text } => {
                let mut text = text.clone();
                crate::concealing::known().conceal(&mut text);
                Some(one_line(&text))
            }
            _ => None,
        });
        let (job, stage) = (self.job.clone(), reported.or_else(|| self.signs.stage.clone()));
        self.handle.tell(move |engine| {
            if let Some(mut stage) = stage {
                crate::concealing::known().conceal(&mut stage);
                engine.stages.insert(job.clone(), stage);
            }
            if let Some(task) = job.task {
                engine.publish(Change::Transcript { piece: job.piece, task });
            }
        });
    }

    /// At once, since the circuit breaker must not wait for the launch to end.
    fn pass_on(&mut self, reports: Vec<AgentReport>) {
        for report in reports {
            if matches!(report, AgentReport::Decision { .. } | AgentReport::Anomaly { .. })
                && !self.passed_on.contains(&report)
            {
                self.passed_on.push(report.clone());
                self.tell(Sign::Reported(report));
            }
        }
    }

    fn tell(&self, sign: Sign) {
        deliver(self.handle, self.job, &Report::Sign(sign));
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
