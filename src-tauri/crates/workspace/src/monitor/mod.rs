//! Monitors live launches, each on a thread of its own. Only what affects a decision is reported.

mod file_watcher;
mod launch_monitor;
mod liveness;

use std::sync::Mutex;
use std::{io, thread};

use reprise_core::Exit;
use reprise_core::flow::Agent;
use reprise_git::Worktree;
use reprise_host::{Launch, shortage};

pub use self::file_watcher::FileWatcher;
use self::launch_monitor::LaunchMonitor;
use crate::order::JobOrder;
use crate::workspace::{Workspace, lock};

/// What a launch runs, which decides what it is monitored for.
#[derive(Clone, Copy)]
pub enum Monitored<'a> {
    Agent {
        agent: Agent,
        worktree: &'a Worktree,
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
    workspace: &Workspace,
    order: &JobOrder,
    launch: &Launch,
    monitored: Monitored,
) -> io::Result<Exit> {
    let (watch, changes) = workspace.file_watcher.watch(launch);
    let monitor = LaunchMonitor::new(&workspace.outbox, order, launch, monitored);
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
            tracing::error!(job = ?order.reference, "a launch was not followed to its end");
        }
        exit
    })
}
