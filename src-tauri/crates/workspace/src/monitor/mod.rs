//! Monitors live launches, each on a thread of its own. Only what affects a decision is reported.

mod file_watcher;
mod launch_monitor;
mod liveness;

use std::sync::Mutex;
use std::time::Duration;
use std::{io, thread};

use reprise_core::flow::Agent;
use reprise_core::{Exit, JobRef, JobUpdate, LiveStats};
use reprise_host::{Launch, shortage};
use serde::{Deserialize, Serialize};

pub use self::file_watcher::FileWatcher;
use self::launch_monitor::LaunchMonitor;
use crate::order::JobOrder;
use crate::update::Outbox;
use crate::workspace::lock;

/// Returns a hash of the worktree's content, and whether the task has left it untouched.
pub type Fingerprint<'a> = &'a (dyn Fn() -> Option<(u64, bool)> + Sync);

/// What a monitor has to know of its job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MonitorOrder {
    pub job: JobRef,
    pub monitored: Monitored,
    /// What earlier monitors of the launch have reported.
    reported: LiveStats,
    stall_after: Duration,
    allows_overage: bool,
}

impl MonitorOrder {
    pub fn new(order: &JobOrder, monitored: Monitored) -> Self {
        Self {
            job: order.reference.clone(),
            monitored,
            reported: order.job.stats.clone(),
            stall_after: order.flow.stall_after.0,
            allows_overage: order.flow.overage,
        }
    }

    /// Keeps the flags that a monitor has raised, so that the next one can take them back.
    pub fn note(&mut self, update: &JobUpdate) {
        match update {
            JobUpdate::Silent { since } => self.reported.silent_since = *since,
            JobUpdate::Unresponsive(since) => self.reported.unresponsive_since = *since,
            JobUpdate::Warning(warning) => self.reported.warning.clone_from(warning),
            _ => {}
        }
    }
}

/// What a launch runs, which decides what it is monitored for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Monitored {
    Agent {
        agent: Agent,
        expects_changes: bool,
        /// Whether a budget may stop it, so that its spending has to be reported promptly.
        is_capped: bool,
    },
    /// A command task. A long silence is flagged, but never stops it.
    Command,
    /// `setup` or the gate. It has a timeout, so its silence is not watched.
    Check,
}

/// Returns once the launch has ended and its last updates have been sent.
pub fn wait(
    outbox: &Outbox,
    file_watcher: &FileWatcher,
    order: &MonitorOrder,
    launch: &Launch,
    fingerprint: Fingerprint,
) -> io::Result<Exit> {
    let (watch, changes) = file_watcher.watch(launch);
    let monitor = LaunchMonitor::new(outbox, order, launch, fingerprint);
    // A start that fails drops its closure, so the monitor is kept outside.
    let unstarted = Mutex::new(Some((monitor, changes)));
    let run = || {
        let taken = lock(&unstarted).take();
        taken.map(|(monitor, changes)| monitor.run(changes))
    };
    thread::scope(|scope| {
        let monitoring = loop {
            match thread::Builder::new().spawn_scoped(scope, run) {
                Ok(started) => break started,
                Err(_) => thread::sleep(shortage::RETRY_INTERVAL),
            }
        };
        // The launch is alive, so a shortage must not end its job.
        let exit = loop {
            match launch.wait() {
                Err(error) if shortage::is_shortage(&error) => {
                    thread::sleep(shortage::RETRY_INTERVAL)
                }
                exit => break exit,
            }
        };
        drop(watch);
        if monitoring.join().is_err() {
            tracing::error!(job = ?order.job, "a launch was not followed to its end");
        }
        exit
    })
}
