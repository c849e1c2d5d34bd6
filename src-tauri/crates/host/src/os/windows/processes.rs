//! Starting, recognising and signalling a process.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command};
use std::time::Duration;

use windows_sys::Win32::Foundation::{
    FILETIME, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetProcessTimes,
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE,
    TerminateProcess, WaitForSingleObject,
};

use super::{check, console, own};
use crate::identity::Identity;
use crate::os::StopSignal;

/// An open process. Its pid cannot be reused until this is dropped.
pub struct Process {
    pub pid: u32,
    handle: OwnedHandle,
}

impl Process {
    pub fn open(pid: u32, more_rights: u32) -> io::Result<Self> {
        let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE | more_rights;
        // SAFETY: the call returns a new handle, or null.
        Ok(Self { pid, handle: unsafe { own(OpenProcess(rights, 0, pid)) }? })
    }

    pub fn is_running(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.as_raw_handle(), 0) == WAIT_TIMEOUT }
    }

    pub fn identity(&self) -> io::Result<Identity> {
        let [started, ..] = self.times()?;
        Ok(Identity { pid: self.pid, started, boot: boot_id() })
    }

    pub fn cpu_time(&self) -> io::Result<Duration> {
        let [_, _, kernel, user] = self.times()?;
        Ok(Duration::from_micros((kernel + user) / 10))
    }

    pub fn terminate(&self) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { TerminateProcess(self.as_raw_handle(), 1) })
    }

    /// The process's start, end, kernel time and user time, in units of 100 ns.
    fn times(&self) -> io::Result<[u64; 4]> {
        let mut times = [FILETIME::default(); 4];
        let [start, end, kernel, user] = &mut times;
        // SAFETY: the handle is open, and the four times are valid to write to.
        check(unsafe { GetProcessTimes(self.as_raw_handle(), start, end, kernel, user) })?;
        Ok(times.map(|time| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)))
    }
}

impl AsRawHandle for Process {
    fn as_raw_handle(&self) -> RawHandle {
        self.handle.as_raw_handle()
    }
}

/// The process gets a hidden console of its own.
pub fn spawn_in_own_session(mut command: Command) -> io::Result<Child> {
    stop_inheriting_standard_handles();
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // A terminal may end its whole job when it closes, and not every job lets a process leave.
    let free = command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn();
    free.or_else(|_| command.creation_flags(flags).spawn())
}

pub fn spawn_orphan(command: Command) -> io::Result<()> {
    spawn_in_own_session(command).map(drop)
}

/// Does nothing, since [`spawn_orphan`] has detached the keeper already.
pub fn detach() -> io::Result<()> {
    Ok(())
}

pub fn kill_session(leader: &mut Child) {
    let _ = leader.kill();
}

/// Stops children from inheriting this process's standard handles. They would otherwise hold its
/// pipes open, even when they are given others.
pub(super) fn stop_inheriting_standard_handles() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: a handle that is not valid only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Returns an empty id. Start times on Windows are dates, so they already differ between boots.
pub fn boot_id() -> String {
    String::new()
}

/// When the process started. Returns `None` if there is no such process, or it has exited.
pub fn start_time(pid: u32) -> Option<u64> {
    let process = Process::open(pid, 0).ok().filter(Process::is_running)?;
    Some(process.identity().ok()?.started)
}

/// Signals the child. `Interrupt` and `Terminate` are both sent as Ctrl-Break.
pub fn signal(child: &Identity, stop_signal: StopSignal) -> io::Result<()> {
    let process = Process::open(child.pid, PROCESS_TERMINATE);
    match stop_signal {
        _ if !child.is_alive() => Ok(()),
        StopSignal::Kill => process?.terminate(),
        StopSignal::Interrupt | StopSignal::Terminate => console::interrupt(&process?, child.pid),
    }
}
