//! Ctrl-Break, which only a process on the same console can send.
//!
//! A keeper shares its child's console. Any other process sends a messenger, since it would lose
//! its own console by attaching to that one.

use std::io;
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};

use windows_sys::Win32::System::Console::{
    AttachConsole, CTRL_BREAK_EVENT, GenerateConsoleCtrlEvent, GetConsoleProcessList,
    SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::DETACHED_PROCESS;
use windows_sys::core::BOOL;

use super::check;
use super::processes::Process;

/// Turns `reprise keeper` into a messenger, and holds a process and a group.
const ERRAND: &str = "REPRISE_INTERRUPT";

/// Reaches the members of `group` that share the console of `process`.
pub fn interrupt(process: &Process, group: u32) -> io::Result<()> {
    if shares_console(process.pid) {
        return press_ctrl_break(group);
    }
    let mut messenger = Command::new(std::env::current_exe()?);
    messenger.args(["keeper", "."]).env(ERRAND, format!("{} {group}", process.pid));
    let report = messenger.creation_flags(DETACHED_PROCESS).stdin(Stdio::null()).output()?;
    if report.status.success() {
        return Ok(());
    }
    Err(io::Error::other(String::from_utf8_lossy(&report.stderr).trim().to_owned()))
}

/// `None` unless this process was started as a messenger.
pub fn run_errand() -> Option<io::Result<()>> {
    let errand = std::env::var(ERRAND).ok()?;
    let (pid, group) = errand.split_once(' ')?;
    let (pid, group) = (pid.parse().ok()?, group.parse().ok()?);
    // SAFETY: the call takes no pointer.
    Some(check(unsafe { AttachConsole(pid) }).and_then(|()| press_ctrl_break(group)))
}

/// Lets this process outlive a Ctrl-Break on its console. Its children do not inherit that.
pub fn ignore_ctrl_break() -> io::Result<()> {
    extern "system" fn is_handled(event: u32) -> BOOL {
        (event == CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler is a plain function that touches nothing.
    check(unsafe { SetConsoleCtrlHandler(Some(is_handled), true.into()) })
}

fn press_ctrl_break(group: u32) -> io::Result<()> {
    // Windows takes a group that it does not know for the whole console, with the sender.
    ignore_ctrl_break()?;
    // SAFETY: the call takes no pointer.
    check(unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, group) })
}

fn shares_console(pid: u32) -> bool {
    let mut pids = [0; 1024];
    // SAFETY: the length is the buffer's.
    unsafe { GetConsoleProcessList(pids.as_mut_ptr(), pids.len() as u32) };
    pids.contains(&pid)
}
