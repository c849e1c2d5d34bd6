//! Watching a child to its end: its timeout, and a stop that grows firmer.

use std::time::{Duration, Instant};

use reprise_core::{Exit, ExitStatus, StopReason};

use super::{IGNORED, Launch};
use crate::os::{self, Force};

/// How long a child has to heed one signal before the next is sent.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub timeout: Option<Duration>,
    pub may_kill: bool,
}

/// `wait` blocks until the child ends, a stop is recorded or its patience, if any, runs out.
/// It may return early.
pub fn watch(
    launch: &Launch,
    limits: Limits,
    mut wait: impl FnMut(Option<Duration>) -> Option<ExitStatus>,
) -> Exit {
    let child = launch.child();
    let mut forces = [Force::Interrupt, Force::Terminate]
        .into_iter()
        .chain(limits.may_kill.then_some(Force::Kill));
    let mut stopped_for = None;
    let mut due = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    loop {
        let patience = due.map(|due| due.saturating_duration_since(Instant::now()));
        if let Some(status) = wait(patience) {
            return Exit { status, stopped_for: stopped_for.or_else(|| launch.stop_reason()) };
        }
        let is_due = due.is_some_and(|due| due <= Instant::now());
        match stopped_for {
            None if is_due => {
                // A full disk must not lift the limit.
                let _ = launch.record_stop(StopReason::Timeout);
                stopped_for = launch.stop_reason().or(Some(StopReason::Timeout));
            }
            None => match launch.stop_reason() {
                Some(reason) => stopped_for = Some(reason),
                None => continue,
            },
            Some(_) if is_due => {}
            Some(_) => continue,
        }
        let force = forces.next();
        due = force.map(|_| Instant::now() + GRACE);
        if force.is_none() {
            let _ = std::fs::write(launch.file(IGNORED), "");
        }
        if let (Some(child), Some(force)) = (&child, force)
            && let Err(error) = os::signal(child, force)
        {
            tracing::warn!(%error, pid = child.pid, ?force, "a launch could not be signalled");
        }
    }
}
