//! Detects a launch's activity, and stops a child that has stalled.
//!
//! An engine only asks for that stop. The keeper freezes the child, because the pid of its unreaped
//! child cannot be reused, and because it can still thaw the child if the engine dies.

use std::time::SystemTime;
use std::{fs, io};

use reprise_core::StopReason;
use serde::{Deserialize, Serialize};

use super::{Launch, STALL};
use crate::files;
use crate::identity::Identity;
use crate::os::{self, ChildHandle, Frozen, ProcessTree};

/// A value that changes whenever a launch writes output or a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OutputStamp {
    pub(super) bytes: u64,
    /// When the launch last wrote either.
    pub at: Option<SystemTime>,
    /// These two are left out of the record that a keeper compares, since it may be of an earlier release.
    #[serde(skip)]
    stderr_bytes: u64,
    #[serde(skip)]
    reported_at: Option<SystemTime>,
}

impl OutputStamp {
    /// A value that changes whenever the launch writes to stderr or makes a report.
    pub fn without_stdout(&self) -> Self {
        Self { bytes: self.stderr_bytes, at: self.reported_at, ..*self }
    }

    pub fn has_reports(&self) -> bool {
        self.reported_at.is_some()
    }
}

impl Launch {
    pub fn output_stamp(&self) -> OutputStamp {
        let reported_at = self.reported_at();
        let logs = [self.stdout_path(), self.stderr_path()].map(|log| fs::metadata(log).ok());
        let [stdout_bytes, stderr_bytes] =
            logs.each_ref().map(|log| log.as_ref().map_or(0, fs::Metadata::len));
        let at = logs.iter().flatten().flat_map(fs::Metadata::modified).chain(reported_at).max();
        OutputStamp { bytes: stdout_bytes + stderr_bytes, at, stderr_bytes, reported_at }
    }

    /// The launch's processes. Returns `None` unless a live keeper tracks them all and could freeze
    /// them.
    pub fn tree(&self) -> Option<ProcessTree> {
        let (keeper, child) = (self.live_keeper()?, self.child().filter(Identity::is_alive)?);
        #[cfg(target_os = "linux")]
        if let Some(command) = self.command() {
            return command.is_alive().then(|| os::tree_in_sandbox(keeper.pid, command.pid))?;
        }
        os::tree(keeper.pid, child.pid, &self.folder)
    }

    /// Asks the keeper to freeze the child, and to stop it gracefully if no tool is running and its
    /// output stamp is still `last_stamp`. Nothing happens if the keeper is gone.
    pub fn stop_if_stalled(&self, last_stamp: OutputStamp) -> io::Result<()> {
        files::write_volatile_record(&self.file(STALL), &last_stamp)?;
        self.wake_keeper()
    }
}

/// The keeper's check of a child that seems stalled. The child is frozen until this is dropped.
pub struct StallCheck<'a> {
    launch: &'a Launch,
    frozen: Option<Frozen>,
}

impl<'a> StallCheck<'a> {
    /// Handles a pending request, and records a stop if the child has stalled. Only the keeper
    /// calls this.
    pub fn if_asked(launch: &'a Launch, handle: &ChildHandle) -> Option<Self> {
        let last_stamp: OutputStamp = files::read_record(&launch.file(STALL)).ok()?;
        let frozen = launch.stop_reason().is_none().then(|| handle.freeze()).flatten();
        let is_unchanged =
            |now: OutputStamp| (now.bytes, now.at) == (last_stamp.bytes, last_stamp.at);
        if frozen.is_some()
            && launch.tree().is_some_and(|tree| !tree.has_tool)
            && is_unchanged(launch.output_stamp())
        {
            // If the write fails, no signal is sent and the engine asks again.
            let _ = launch.record_stop(StopReason::Stalled);
        }
        Some(Self { launch, frozen })
    }
}

impl Drop for StallCheck<'_> {
    fn drop(&mut self) {
        // The request is removed last, so that it exists whenever the child may be frozen.
        self.frozen = None;
        let _ = fs::remove_file(self.launch.file(STALL));
    }
}

/// Thaws a child whose keeper died during a stall check.
pub fn thaw_if_left_frozen(launch: &Launch, child: &Identity) {
    if launch.file(STALL).exists() {
        os::thaw(child);
    }
}
