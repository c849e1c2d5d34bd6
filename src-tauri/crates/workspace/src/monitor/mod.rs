//! Monitors live launches, each on a thread of its own. Only what affects a decision is reported.

mod file_watcher;
mod launch_monitor;
mod liveness;

use std::io;

use reprise_core::Exit;
use reprise_core::flow::Agent;
use reprise_git::Worktree;
use reprise_host::Launch;

pub use self::file_watcher::FileWatcher;
use self::launch_monitor::LaunchMonitor;
use crate::order::JobOrder;
use crate::workspace::Workspace;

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
    std::thread::scope(|scope| {
        let monitoring = scope.spawn(|| monitor.run(changes));
        let exit = launch.wait();
        drop(watch);
        if monitoring.join().is_err() {
            tracing::error!(job = ?order.reference, "a launch was not followed to its end");
        }
        exit
    })
}
