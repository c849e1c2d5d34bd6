//! Finds a launch's processes by their mark, which is `REPRISE_LAUNCH` in their environment.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::system;
use crate::identity::Identity;
use crate::launch::LAUNCH_VARIABLE;

/// Every marked process, with the folder of its launch.
pub fn marked_processes(launches: &Path) -> Vec<(Identity, PathBuf)> {
    let boot = system::boot_id();
    let marked = |pid| {
        // The start time is read first, so that a pid that is reused meanwhile fails the identity
        // check.
        let started = system::process(pid)?.started;
        Some((Identity { pid, started, boot: boot.clone() }, launch_of(pid, launches)?))
    };
    system::pids().into_iter().filter_map(marked).collect()
}

/// Whether the process or an ancestor is marked or is a keeper. A process may drop the mark, but
/// its ancestors keep theirs, and an orphan is adopted by its keeper.
pub fn is_within_launch(pid: u32, launches: &Path, is_keeper: impl Fn(u32) -> bool) -> bool {
    let mut line = std::iter::successors(system::process(pid), |it| system::process(it.parent));
    line.any(|process| launch_of(process.pid, launches).is_some() || is_keeper(process.pid))
}

pub(super) fn launch_of(pid: u32, launches: &Path) -> Option<PathBuf> {
    let (block, prefix) = (system::environment_block(pid), format!("{LAUNCH_VARIABLE}="));
    let mut entries = block.split(|&byte| byte == 0);
    let folder = entries.find_map(|entry| entry.strip_prefix(prefix.as_bytes()))?;
    let folder = PathBuf::from(OsStr::from_bytes(folder));
    (folder.parent()?.parent()? == launches).then_some(folder)
}
