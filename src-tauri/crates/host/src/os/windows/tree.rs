//! Measures a live launch's processes, and freezes its child for a stall check.

use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Foundation::{HANDLE, NTSTATUS};
use windows_sys::Win32::System::Threading::PROCESS_SUSPEND_RESUME;

use super::job::Job;
use super::processes::Process;
use crate::identity::Identity;
use crate::os::ProcessTree;

// The documented API suspends one thread at a time, and misses those that start meanwhile.
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> NTSTATUS;
    fn NtResumeProcess(process: HANDLE) -> NTSTATUS;
}

/// Measures the launch's processes. Windows cannot tell a permanent helper from a tool, so each
/// counts as a tool.
pub fn tree(keeper: u32, child: u32, launch_folder: &Path) -> Option<ProcessTree> {
    let mut members = Job::of(launch_folder).ok()?.members();
    members.retain(|process| process.pid != keeper);
    members.iter().any(|process| process.pid == child).then(|| ProcessTree {
        cpu: members.iter().flat_map(Process::cpu_time).sum(),
        has_tool: members.len() > 1,
    })
}

/// A child, which is thawed when this is dropped.
pub struct Frozen(Process);

impl Frozen {
    /// Freezes the child. The caller must hold a handle to it.
    pub(super) fn of(child: u32) -> Option<Self> {
        let process = Process::open(child, PROCESS_SUSPEND_RESUME).ok()?;
        // SAFETY: the handle is open.
        (unsafe { NtSuspendProcess(process.as_raw_handle()) } >= 0).then(|| Self(process))
    }
}

impl Drop for Frozen {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { NtResumeProcess(self.0.as_raw_handle()) };
    }
}

pub fn thaw(child: &Identity) {
    if let Ok(process) = Process::open(child.pid, PROCESS_SUSPEND_RESUME)
        && child.is_alive()
    {
        drop(Frozen(process));
    }
}
