//! The engine's side: it keeps a watchdog running, and up to date.

use std::io;
use std::process::Child;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use reprise_core::Environment;
use reprise_host::{DataFolder, EngineLock, spawn_with_pipe};

use super::Handover;
use crate::state::State;

/// How often the engine checks that its watchdog is alive.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub struct WatchdogLink {
    updates: Sender<Handover>,
    has_progressed: bool,
}

impl WatchdogLink {
    /// The pipe has a thread of its own, so that a frozen watchdog cannot block the loop.
    pub fn start(state: &State) -> Self {
        let (updates, received) = mpsc::channel();
        let (folder, mut environment) = (state.folder.clone(), state.own_environment.clone());
        environment.set("REPRISE_HOME", folder.root().to_string_lossy());
        let handover = Handover::of(state, false);
        let first = spawn(&folder, &environment, &handover)
            .inspect_err(|error| tracing::warn!(%error, "no watchdog could be started"))
            .ok();
        reprise_host::shortage::spawn_when_possible(move || {
            keep_up(&folder, &environment, first, handover, &received)
        });
        Self { updates, has_progressed: false }
    }

    pub fn update(&self, state: &State) {
        let _ = self.updates.send(Handover::of(state, self.has_progressed));
    }

    pub fn note_progress(&mut self, state: &State) {
        if !std::mem::replace(&mut self.has_progressed, true) {
            self.update(state);
        }
    }
}

fn keep_up(
    folder: &DataFolder,
    environment: &Environment,
    mut watchdog: Option<Child>,
    mut handover: Handover,
    updates: &Receiver<Handover>,
) {
    loop {
        match updates.recv_timeout(CHECK_INTERVAL) {
            Ok(newer) => {
                handover = newer;
                // A failed write means that the watchdog is gone, which the check below finds.
                let _ = watchdog
                    .as_mut()
                    .and_then(|child| child.stdin.as_mut())
                    .map(|pipe| handover.write_to(pipe));
            }
            Err(RecvTimeoutError::Timeout) => {}
            // The pipe must stay open until the process ends, since its closing says that it has.
            Err(RecvTimeoutError::Disconnected) => return std::mem::forget(watchdog),
        }
        if !watchdog.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None))) {
            watchdog = spawn(folder, environment, &handover).ok();
        }
    }
}

fn spawn(folder: &DataFolder, environment: &Environment, handover: &Handover) -> io::Result<Child> {
    let mut child = spawn_with_pipe(&std::env::current_exe()?, &["engine", "watch"], environment)?;
    let _ = child.stdin.as_mut().map(|pipe| handover.write_to(pipe));
    // The earlier watchdog stands down at this, so it comes once the new one knows all. One that is not on record does nothing.
    let _ = EngineLock::record_watchdog(folder, child.id());
    Ok(child)
}
