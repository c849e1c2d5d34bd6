//! Ending the processes that a launch left behind.

use std::collections::HashSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};

use super::{Process, os_pid, system};
use crate::identity::Identity;
use crate::launch::LAUNCH_VARIABLE;

/// The time from SIGTERM to SIGKILL.
pub const GRACE: Duration = Duration::from_secs(3);
/// A process that even SIGKILL does not end, such as root's, must not keep the launch open for
/// ever.
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
pub const SCAN_INTERVAL: Duration = Duration::from_millis(20);

/// Ends the leftovers of the calling keeper's launch.
pub fn end_own(launch_folder: &Path) {
    end_with_descendants(|process| is_of_keeper(process, std::process::id(), launch_folder));
}

/// Whether a process belongs to a live keeper's launch. Being the keeper's child or in its session
/// proves that.
pub(super) fn is_of_keeper(process: &Process, keeper: u32, launch_folder: &Path) -> bool {
    process.parent == keeper
        || process.session == keeper
        || (!system::ADOPTS_ORPHANS && carries_mark(process, launch_folder))
}

/// Ends the leftovers of a launch whose keeper died. Only the inherited `REPRISE_LAUNCH` still
/// shows which processes they are.
pub fn end_leftovers_without_keeper(child: &Identity, launch_folder: &Path) -> io::Result<()> {
    if child.boot == system::boot_id() {
        end_with_descendants(|process| {
            process.started >= child.started && carries_mark(process, launch_folder)
        });
    }
    Ok(())
}

fn carries_mark(process: &Process, launch_folder: &Path) -> bool {
    let mark = [LAUNCH_VARIABLE.as_bytes(), b"=", launch_folder.as_os_str().as_bytes()].concat();
    system::environment_block(process.pid).split(|&byte| byte == 0).any(|entry| entry == mark)
}

/// Ends the processes that `belongs` picks and their descendants, including any that start
/// meanwhile.
fn end_with_descendants(belongs: impl Fn(&Process) -> bool) {
    let began = Instant::now();
    let mut asked = HashSet::new();
    while began.elapsed() < GIVE_UP_AFTER {
        let found = with_descendants(|process| {
            asked.contains(&(process.pid, process.started)) || belongs(process)
        });
        if found.is_empty() {
            return;
        }
        for process in found {
            let pid = os_pid(process.pid);
            if asked.insert((process.pid, process.started)) {
                let _ = kill(pid, Signal::SIGTERM).and_then(|()| kill(pid, Signal::SIGCONT));
            }
            if began.elapsed() >= GRACE {
                let _ = kill(pid, Signal::SIGKILL);
            }
        }
        std::thread::sleep(SCAN_INTERVAL);
    }
}

/// The processes that `belongs` picks, and their descendants.
pub(super) fn with_descendants(belongs: impl Fn(&Process) -> bool) -> Vec<Process> {
    let others = system::pids().into_iter().filter(|&pid| pid != std::process::id());
    let (mut found, mut rest): (Vec<_>, Vec<_>) =
        others.filter_map(system::process).partition(belongs);
    let mut next = 0;
    while let Some(&Process { pid, .. }) = found.get(next) {
        found.extend(rest.extract_if(.., |process| process.parent == pid));
        next += 1;
    }
    found
}
