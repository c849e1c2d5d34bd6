//! Ctrl-Break, which only a process on the same console can send.
//!
//! A keeper shares its child's console. Any other process starts a helper to send it, since it
//! would lose its own console by attaching to the child's.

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

/// The variable that makes `reprise keeper` act as that helper. It holds a pid and a process group.
const HELPER_VARIABLE: &str = "REPRISE_INTERRUPT";

/// Sends Ctrl-Break to the members of `group` that share the console of `process`.
pub fn interrupt(process: &Process, group: u32) -> io::Result<()> {
    if shares_console(process.pid) {
        return send_ctrl_break(group);
    }
    let mut helper = Command::new(std::env::current_exe()?);
    helper.args(["keeper", "."]).env(HELPER_VARIABLE, format!("{} {group}", process.pid));
    let report = helper.creation_flags(DETACHED_PROCESS).stdin(Stdio::null()).output()?;
    if report.status.success() {
        return Ok(());
    }
    Err(io::Error::other(String::from_utf8_lossy(&report.stderr).trim().to_owned()))
}

/// Does the helper's work. Returns `None` unless this process was started as the helper.
pub fn run_interrupt_helper() -> Option<io::Result<()>> {
    let request = std::env::var(HELPER_VARIABLE).ok()?;
    let (pid, group) = request.split_once(' ')?;
    let (pid, group) = (pid.parse().ok()?, group.parse().ok()?);
    // SAFETY: the call takes no pointer.
    Some(check(unsafe { AttachConsole(pid) }).and_then(|()| send_ctrl_break(group)))
}

/// Lets this process outlive a Ctrl-Break on its console. Its children do not inherit that.
pub fn ignore_ctrl_break() -> io::Result<()> {
    extern "system" fn is_handled(event: u32) -> BOOL {
        (event == CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler is a plain function that touches nothing.
    check(unsafe { SetConsoleCtrlHandler(Some(is_handled), true.into()) })
}

fn send_ctrl_break(group: u32) -> io::Result<()> {
    // If Windows does not know the group, it signals the whole console, including the sender.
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
