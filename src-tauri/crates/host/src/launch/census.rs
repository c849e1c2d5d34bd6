//! Which launches and processes of a data folder are alive, whatever the database says.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{EXIT, KEEPER, Launch};
use crate::identity::{Identity, is_running};
use crate::os::{self, Force};
use crate::{DataFolder, files};

/// From SIGTERM to SIGKILL, and again from there to giving up.
const GRACE: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Unstarted,
    /// The child, or else its keeper.
    Alive {
        pid: u32,
    },
    Ended,
    /// It has no process and no exit record. `stranger` has the child's pid now.
    Vanished {
        stranger: Option<u32>,
    },
}

/// The processes that carry one launch's mark.
pub struct Marked {
    pub launch: Launch,
    processes: Vec<Identity>,
}

impl Launch {
    pub fn path(&self) -> &Path {
        &self.folder
    }

    pub fn life(&self) -> Life {
        if self.file(EXIT).exists() {
            return Life::Ended;
        }
        let Ok(keeper) = files::read_record::<Identity>(&self.file(KEEPER)) else {
            return Life::Unstarted;
        };
        match self
            .command()
            .into_iter()
            .chain(self.child())
            .chain([keeper])
            .find(Identity::is_alive)
        {
            Some(Identity { pid, .. }) => Life::Alive { pid },
            None if self.file(EXIT).exists() => Life::Ended,
            None => Life::Vanished { stranger: self.pid().filter(|pid| is_running(*pid)) },
        }
    }

    pub fn was_asked_to_stop(&self) -> bool {
        self.stop_reason().is_some()
    }
}

impl DataFolder {
    /// Whether the process belongs to a launch of this data folder. `live` are those under way.
    pub fn is_within_launch(&self, pid: u32, live: &[Launch]) -> bool {
        let keepers = Vec::from_iter(live.iter().filter_map(Launch::live_keeper).map(|it| it.pid));
        os::is_within_launch(pid, &self.launches(), |pid| keepers.contains(&pid))
    }

    /// The processes of all launches, without their keepers.
    pub fn marked_processes(&self) -> Vec<Marked> {
        let mut by_launch = BTreeMap::<PathBuf, Vec<Identity>>::new();
        for (process, launch) in os::marked_processes(&self.launches()) {
            let keeper = files::read_record::<Identity>(&launch.join(KEEPER));
            if process.pid != std::process::id() && keeper.ok().as_ref() != Some(&process) {
                by_launch.entry(launch).or_default().push(process);
            }
        }
        let marked = |(folder, processes)| Marked { launch: Launch::at(folder), processes };
        by_launch.into_iter().map(marked).collect()
    }
}

impl Marked {
    pub fn live_pids(&self) -> Vec<u32> {
        self.processes.iter().filter(|process| process.is_alive()).map(|found| found.pid).collect()
    }

    /// Only for a launch that is over. True once they are gone.
    pub fn end(&self) -> bool {
        [Force::Terminate, Force::Kill].into_iter().any(|force| {
            self.processes.iter().for_each(|process| drop(os::signal(process, force)));
            let began = Instant::now();
            while !self.live_pids().is_empty() && began.elapsed() < GRACE {
                std::thread::sleep(LOOK_AGAIN);
            }
            self.live_pids().is_empty()
        })
    }
}
