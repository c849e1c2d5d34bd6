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

/// From SIGTERM to SIGKILL.
pub const GRACE: Duration = Duration::from_secs(3);
/// One that even SIGKILL does not end, such as root's, must not keep the launch open for good.
const GIVE_UP_AFTER: Duration = Duration::from_secs(15);
pub const SCAN_INTERVAL: Duration = Duration::from_millis(20);

/// For the keeper itself.
pub fn end_those_of_keeper(launch_folder: &Path) {
    end_families(|process| is_of_keeper(process, std::process::id(), launch_folder));
}

/// While a keeper lives, its children and its session are proof enough.
pub(super) fn is_of_keeper(process: &Process, keeper: u32, launch_folder: &Path) -> bool {
    process.parent == keeper
        || process.session == keeper
        || (!system::ADOPTS_ORPHANS && carries_mark(process, launch_folder))
}

/// For a launch whose keeper died. Only the mark that they inherited proves whose they are.
pub fn end_strays(child: &Identity, launch_folder: &Path) -> io::Result<()> {
    if child.boot == system::boot_id() {
        end_families(|process| {
            process.started >= child.started && carries_mark(process, launch_folder)
        });
    }
    Ok(())
}

fn carries_mark(process: &Process, launch_folder: &Path) -> bool {
    let mark = [LAUNCH_VARIABLE.as_bytes(), b"=", launch_folder.as_os_str().as_bytes()].concat();
    system::environment_block(process.pid).split(|&byte| byte == 0).any(|entry| entry == mark)
}

/// Ends the processes that `belongs` picks and their descendants, those born meanwhile too.
fn end_families(belongs: impl Fn(&Process) -> bool) {
    let began = Instant::now();
    let mut asked = HashSet::new();
    while began.elapsed() < GIVE_UP_AFTER {
        let found =
            families(|process| asked.contains(&(process.pid, process.started)) || belongs(process));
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
pub(super) fn families(belongs: impl Fn(&Process) -> bool) -> Vec<Process> {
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
