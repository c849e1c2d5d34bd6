//! A process's identity, which proves that a pid has not been reused.

use std::io;

use serde::{Deserialize, Serialize};

use crate::os;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub pid: u32,
    /// The start time, in the OS's own unit. Changes to the clock do not affect it.
    pub started: u64,
    pub boot: String,
}

impl Identity {
    pub fn of_this_process() -> io::Result<Self> {
        Self::of(std::process::id())
    }

    pub fn of(pid: u32) -> io::Result<Self> {
        let started = os::start_time(pid)
            .ok_or_else(|| io::Error::other("the OS does not tell when a process started"))?;
        Ok(Self { pid, started, boot: os::boot_id() })
    }

    pub fn is_alive(&self) -> bool {
        os::start_time(self.pid) == Some(self.started) && self.boot == os::boot_id()
    }
}

/// Whether any process has this pid. A zombie does not count.
pub fn is_running(pid: u32) -> bool {
    os::start_time(pid).is_some()
}
