//! Waits for a child to end. It enforces the limits on time and output, and escalates a stop from signal to signal.

use std::time::{Duration, Instant};

use reprise_core::{Exit, ExitStatus, StopReason};

use super::output_limit::OutputLimit;
use super::{IGNORED, Launch};
use crate::os::{self, StopSignal};

/// How long a child has to obey one signal before the next is sent.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub timeout: Option<Duration>,
    pub may_kill: bool,
}

/// Returns how the child ended. `wait` must block until the child ends, a stop is recorded or the
/// timeout that it is given runs out. It may return early.
pub fn watch(
    launch: &Launch,
    limits: Limits,
    mut wait: impl FnMut(Option<Duration>) -> Option<ExitStatus>,
) -> Exit {
    let child = launch.child();
    let mut stop_signals = [StopSignal::Interrupt, StopSignal::Terminate]
        .into_iter()
        .chain(limits.may_kill.then_some(StopSignal::Kill));
    let (mut stopped_for, mut output) = (None, OutputLimit::of(launch));
    let mut due = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    loop {
        let wakes_at = due.map_or(output.next_look(), |due| due.min(output.next_look()));
        if let Some(status) = wait(Some(wakes_at.saturating_duration_since(Instant::now()))) {
            let stopped_for = stopped_for.or_else(|| launch.stop_reason());
            if stopped_for.is_some() {
                output.cut_excess();
            }
            return Exit { status, stopped_for };
        }
        let is_flooding = output.is_exceeded();
        if is_flooding && stopped_for.is_some() {
            // A child may ignore every signal of a graceful stop, and write on.
            output.cut_excess();
        }
        let is_due = due.is_some_and(|due| due <= Instant::now());
        match stopped_for {
            None if is_due || is_flooding => {
                let reason =
                    if is_flooding { StopReason::OutputLimit } else { StopReason::Timeout };
                // The error is ignored, so that the limits also apply on a full disk.
                let _ = launch.record_stop(reason);
                stopped_for = launch.stop_reason().or(Some(reason));
            }
            None => match launch.stop_reason() {
                Some(reason) => stopped_for = Some(reason),
                None => continue,
            },
            Some(_) if is_due => {}
            Some(_) => continue,
        }
        let stop_signal = stop_signals.next();
        due = stop_signal.map(|_| Instant::now() + GRACE);
        if stop_signal.is_none() {
            let _ = std::fs::write(launch.file(IGNORED), "");
        }
        if let (Some(child), Some(stop_signal)) = (&child, stop_signal)
            && let Err(error) = os::signal(child, stop_signal)
        {
            tracing::warn!(%error, pid = child.pid, ?stop_signal, "a launch could not be signalled");
        }
    }
}
