//! Measures a live launch's processes, and freezes them for a stall check.

use std::mem::MaybeUninit;
use std::path::Path;
use std::time::{Duration, Instant};

use nix::libc;
use nix::sys::signal::{Signal, killpg};

use super::{leftovers, os_pid, system};
use crate::identity::Identity;
use crate::os::ProcessTree;

/// How long to wait for a freeze. A process in a slow system call stops only when that returns.
const FREEZE_TIMEOUT: Duration = Duration::from_secs(2);
const FREEZE_INTERVAL: Duration = Duration::from_millis(2);

pub fn tree(keeper: u32, child: u32, launch_folder: &Path) -> Option<ProcessTree> {
    let mut members = leftovers::with_descendants(|process| {
        leftovers::is_of_keeper(process, keeper, launch_folder)
    });
    members.retain(|process| process.pid != keeper);
    members.iter().any(|process| process.pid == child).then(|| ProcessTree {
        cpu: members.iter().filter_map(|process| system::cpu_time(process.pid)).sum(),
        has_tool: members.iter().any(|process| process.session != keeper),
    })
}

/// The processes in a sandbox, which all descend from the command's parent. The sandbox's helpers
/// outside it do not count.
#[cfg(target_os = "linux")]
pub fn tree_in_sandbox(keeper: u32, command: u32) -> Option<ProcessTree> {
    let init = system::process(command)?.parent;
    let members = leftovers::with_descendants(|process| process.pid == init);
    Some(ProcessTree {
        cpu: members.iter().filter_map(|process| system::cpu_time(process.pid)).sum(),
        has_tool: members.iter().any(|process| process.session != keeper),
    })
}

/// A child's process group, which is thawed when this is dropped.
pub struct Frozen(u32);

impl Frozen {
    /// Freezes the child's group. The caller must be the child's parent, and must not reap it until
    /// this is dropped.
    pub(super) fn of(child: u32) -> Option<Self> {
        killpg(os_pid(child), Signal::SIGSTOP).ok()?;
        let (frozen, began) = (Self(child), Instant::now());
        while !has_stopped(child) {
            if began.elapsed() > FREEZE_TIMEOUT {
                return None;
            }
            std::thread::sleep(FREEZE_INTERVAL);
        }
        Some(frozen)
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        let _ = killpg(os_pid(self.0), Signal::SIGCONT);
    }
}

pub fn thaw(child: &Identity) {
    if child.is_alive() {
        drop(Frozen(child.pid));
    }
}

fn has_stopped(child: u32) -> bool {
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    let options = libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: `info` is valid to write to, and all zeros are a valid value of it.
    unsafe {
        libc::waitid(libc::P_PID, child, info.as_mut_ptr(), options) == 0
            && info.assume_init().si_code == libc::CLD_STOPPED
    }
}
