//! Looking for signs of life, and stopping a child that has none.
//!
//! An engine only asks for that stop. The keeper does the freezing, since its unreaped child is a
//! stable handle, and since it is still there to thaw if the engine dies.

use std::time::SystemTime;
use std::{fs, io};

use reprise_core::StopReason;
use serde::{Deserialize, Serialize};

use super::{Launch, STALL};
use crate::files;
use crate::identity::Identity;
use crate::os::{self, Frozen, Tree, Ward};

/// Differs whenever a launch has written output or a report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Utterance {
    bytes: u64,
    /// When it last did.
    pub at: Option<SystemTime>,
}

impl Launch {
    pub fn utterance(&self) -> Utterance {
        let mut all = Utterance { bytes: 0, at: self.reported_at() };
        for log in [self.stdout_path(), self.stderr_path()].iter().flat_map(fs::metadata) {
            all.bytes += log.len();
            all.at = all.at.max(log.modified().ok());
        }
        all
    }

    /// `None` unless a keeper holds the whole tree together, and could freeze it.
    pub fn tree(&self) -> Option<Tree> {
        let (keeper, child) = (self.live_keeper()?, self.child().filter(Identity::is_alive)?);
        #[cfg(target_os = "linux")]
        if let Some(command) = self.command() {
            return command.is_alive().then(|| os::tree_in_sandbox(keeper.pid, command.pid))?;
        }
        os::tree(keeper.pid, child.pid, &self.folder)
    }

    /// Asks for a graceful stop, on condition that the child, once it is frozen, has no tool alive
    /// and has said nothing more. Without a keeper nothing comes of it.
    pub fn stop_if_stalled(&self, last_heard: Utterance) -> io::Result<()> {
        files::write_volatile_record(&self.file(STALL), &last_heard)?;
        self.wake_keeper()
    }
}

/// A child that is frozen for as long as this lives.
pub struct Examination<'a> {
    launch: &'a Launch,
    frozen: Option<Frozen>,
}

impl<'a> Examination<'a> {
    /// Answers a request, if there is one, by recording the stop or not. For the keeper alone.
    pub fn if_asked(launch: &'a Launch, ward: &Ward) -> Option<Self> {
        let last_heard: Utterance = files::read_record(&launch.file(STALL)).ok()?;
        let frozen = launch.stop_reason().is_none().then(|| ward.freeze()).flatten();
        if frozen.is_some()
            && launch.tree().is_some_and(|tree| !tree.has_tool)
            && launch.utterance() == last_heard
        {
            // With no record there is no signal, and the engine asks again.
            let _ = launch.record_stop(StopReason::Stalled);
        }
        Some(Self { launch, frozen })
    }
}

impl Drop for Examination<'_> {
    fn drop(&mut self) {
        // The request goes last, so that it is there whenever a child may be frozen.
        self.frozen = None;
        let _ = fs::remove_file(self.launch.file(STALL));
    }
}

/// For a keeper that died in the middle of an examination.
pub fn thaw_if_left_frozen(launch: &Launch, child: &Identity) {
    if launch.file(STALL).exists() {
        os::thaw(child);
    }
}
