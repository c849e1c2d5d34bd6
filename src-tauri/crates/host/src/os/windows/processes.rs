//! Starting, recognising and signalling a process.

use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use reprise_core::Environment;
use windows_sys::Win32::Foundation::{
    FILETIME, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent, GetConsoleProcessList,
};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, GetProcessTimes,
    OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE,
    TerminateProcess, WaitForSingleObject,
};

use super::{check, own};
use crate::environment::find_program;
use crate::identity::Identity;
use crate::os::Force;

/// Git's own `sh`. If there is none, the launch fails and names it.
pub fn shell(environment: &Environment) -> PathBuf {
    let git = find_program("git", environment).unwrap_or_default();
    let mut candidates = git.ancestors().skip(1).take(3).map(|folder| folder.join("bin/sh.exe"));
    candidates.find(|sh| sh.is_file()).unwrap_or_else(|| "sh.exe".into())
}

/// The process gets a hidden console of its own.
pub fn spawn_in_own_session(mut command: Command) -> io::Result<Child> {
    keep_standard_handles();
    let flags = CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP;
    // A terminal may end its whole job when it closes, and not every job lets a process leave.
    let free = command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn();
    free.or_else(|_| command.creation_flags(flags).spawn())
}

pub fn spawn_orphan(command: Command) -> io::Result<()> {
    spawn_in_own_session(command).map(drop)
}

pub fn kill_session(leader: &mut Child) {
    let _ = leader.kill();
}

/// Children would otherwise hold this process's pipes open, whatever they are given instead.
pub(super) fn keep_standard_handles() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: a handle that is not valid only makes the call fail.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Start times are dates here, so they tell boots apart by themselves.
pub fn boot_id() -> String {
    String::new()
}

/// `None` if there is no such process, or it has exited.
pub fn start_time(pid: u32) -> Option<u64> {
    let process = open(pid, 0).ok()?;
    is_running(&process).then(|| created_at(&process).ok())?
}

/// Both graceful steps are Ctrl-Break, which only a process on the child's console can send.
pub fn signal(child: &Identity, force: Force) -> io::Result<()> {
    // While the handle is open, the pid cannot pass to another process.
    let process = open(child.pid, PROCESS_TERMINATE);
    if !child.is_alive() {
        return Ok(());
    }
    match force {
        Force::Kill => terminate(&process?),
        _ if shares_console(child.pid) => {
            // SAFETY: the call takes no pointer.
            check(unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, child.pid) })
        }
        _ => Err(io::Error::new(
            io::ErrorKind::Unsupported,
            "on Windows only its keeper can stop a launch gracefully",
        )),
    }
}

fn shares_console(pid: u32) -> bool {
    let mut pids = [0; 1024];
    // SAFETY: the length is the buffer's.
    unsafe { GetConsoleProcessList(pids.as_mut_ptr(), pids.len() as u32) };
    pids.contains(&pid)
}

pub(super) fn open(pid: u32, more_rights: u32) -> io::Result<OwnedHandle> {
    let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE | more_rights;
    // SAFETY: the call returns a new handle, or null.
    unsafe { own(OpenProcess(rights, 0, pid)) }
}

fn is_running(process: &OwnedHandle) -> bool {
    // SAFETY: the handle is open.
    unsafe { WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_TIMEOUT }
}

pub(super) fn created_at(process: &impl AsRawHandle) -> io::Result<u64> {
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: the handle is open, and the four times are valid to write to.
    check(unsafe {
        GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user)
    })?;
    Ok(u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime))
}

pub(super) fn terminate(process: &OwnedHandle) -> io::Result<()> {
    // SAFETY: the handle is open.
    check(unsafe { TerminateProcess(process.as_raw_handle(), 1) })
}
