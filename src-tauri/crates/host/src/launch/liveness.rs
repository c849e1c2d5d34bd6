//! Finds which launches and processes of a data folder are alive, without consulting the database.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{EXIT, KEEPER, Launch};
use crate::identity::{Identity, is_running};
use crate::os::{self, StopSignal};
use crate::{DataFolder, files};

/// The time from SIGTERM to SIGKILL, and again from SIGKILL to giving up.
const GRACE: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Unstarted,
    /// `pid` is the command's or the child's if one is alive, and otherwise the keeper's.
    Alive {
        pid: u32,
    },
    /// It has started in a Pod, and its end has not been copied back.
    InPod,
    Ended,
    /// The launch has no process and no exit record. `reused_pid` is the child's pid, if an
    /// unrelated process has it now.
    Vanished {
        reused_pid: Option<u32>,
    },
}

/// The processes of one launch. On Unix they are recognised by `REPRISE_LAUNCH` in their
/// environment, and on Windows by their Job Object.
pub struct LaunchProcesses {
    pub launch: Launch,
    processes: Vec<Identity>,
}

impl Launch {
    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn liveness(&self) -> Liveness {
        if self.file(EXIT).exists() {
            return Liveness::Ended;
        }
        let Ok(keeper) = files::read_record::<Identity>(&self.file(KEEPER)) else {
            return if self.is_remote() { Liveness::InPod } else { Liveness::Unstarted };
        };
        match self
            .command()
            .into_iter()
            .chain(self.child())
            .chain([keeper])
            .find(Identity::is_alive)
        {
            Some(Identity { pid, .. }) => Liveness::Alive { pid },
            None if self.file(EXIT).exists() => Liveness::Ended,
            None => Liveness::Vanished { reused_pid: self.pid().filter(|pid| is_running(*pid)) },
        }
    }

    pub fn was_asked_to_stop(&self) -> bool {
        self.stop_reason().is_some()
    }
}

impl DataFolder {
    /// Whether the process belongs to a launch of this data folder. `live` lists the running
    /// launches.
    pub fn is_within_launch(&self, pid: u32, live: &[Launch]) -> bool {
        let keepers = Vec::from_iter(live.iter().filter_map(Launch::live_keeper).map(|it| it.pid));
        os::is_within_launch(pid, &self.launches(), |pid| keepers.contains(&pid))
    }

    /// Whether a process of a launch has a TCP connection to `address`.
    #[cfg(target_os = "linux")]
    pub fn is_launch_connected_to(&self, address: SocketAddr) -> bool {
        os::is_launch_connected_to(address, &self.launches())
    }

    /// Other systems do not confine a task's commands, so refusing its connections would protect
    /// nothing.
    #[cfg(not(target_os = "linux"))]
    pub fn is_launch_connected_to(&self, _: SocketAddr) -> bool {
        false
    }

    /// The processes of all launches, without their keepers.
    pub fn marked_processes(&self) -> Vec<LaunchProcesses> {
        let mut by_launch = BTreeMap::<PathBuf, Vec<Identity>>::new();
        for (process, launch) in os::marked_processes(&self.launches()) {
            let keeper = files::read_record::<Identity>(&launch.join(KEEPER));
            if process.pid != std::process::id() && keeper.ok().as_ref() != Some(&process) {
                by_launch.entry(launch).or_default().push(process);
            }
        }
        let marked =
            |(folder, processes)| LaunchProcesses { launch: Launch::at(folder), processes };
        by_launch.into_iter().map(marked).collect()
    }
}

impl LaunchProcesses {
    pub fn live_pids(&self) -> Vec<u32> {
        self.processes.iter().filter(|process| process.is_alive()).map(|found| found.pid).collect()
    }

    /// Ends the processes, and returns true once they are gone. Call it only for a launch that is
    /// over.
    pub fn end(&self) -> bool {
        [StopSignal::Terminate, StopSignal::Kill].into_iter().any(|stop_signal| {
            self.processes.iter().for_each(|process| drop(os::signal(process, stop_signal)));
            let began = Instant::now();
            while !self.live_pids().is_empty() && began.elapsed() < GRACE {
                std::thread::sleep(POLL_INTERVAL);
            }
            self.live_pids().is_empty()
        })
    }
}
