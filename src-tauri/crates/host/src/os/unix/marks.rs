//! Finding every process that a launch has marked.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::system;
use crate::identity::Identity;
use crate::launch::LAUNCH_VARIABLE;

/// Each with the folder of its launch.
pub fn marked_processes(launches: &Path) -> Vec<(Identity, PathBuf)> {
    let (boot, prefix) = (system::boot_id(), format!("{LAUNCH_VARIABLE}="));
    let marked = |pid| {
        // Read first, so that a pid that changes hands meanwhile fails its proof later.
        let started = system::process(pid)?.started;
        let block = system::environment_block(pid);
        let mut entries = block.split(|&byte| byte == 0);
        let folder = entries.find_map(|entry| entry.strip_prefix(prefix.as_bytes()))?;
        let folder = PathBuf::from(OsStr::from_bytes(folder));
        let is_ours = folder.parent()?.parent()? == launches;
        is_ours.then(|| (Identity { pid, started, boot: boot.clone() }, folder))
    };
    system::pids().into_iter().filter_map(marked).collect()
}
