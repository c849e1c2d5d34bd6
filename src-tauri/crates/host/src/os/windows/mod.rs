//! Windows.

mod account;
mod awake;
mod child;
mod command;
mod console;
mod folders;
mod job;
mod processes;
mod shim;
mod tree;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

pub use account::{account_environment, is_this_user, private_listener};
pub use awake::SleepInhibitor;
pub use child::{ChildHandle, Spawner, wake};
pub use command::{launch_command, shell};
pub use console::run_interrupt_helper;
pub use folders::{
    create_private_folder, link_program, log_options, make_private, may_run, plain_file_options,
    socket, sync_folder,
};
pub use job::{end_leftovers_without_keeper, marked_processes};
pub use processes::{
    boot_id, detach, kill_session, signal, spawn_in_own_session, spawn_orphan, start_time,
};
pub use tree::{Frozen, thaw, tree};
use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::core::BOOL;

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// `handle` is null, or was just opened and has no other owner.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    check((!handle.is_null()).into())?;
    // SAFETY: the caller vouches for it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Whether the process is in a launch's job, which no process can leave.
pub fn is_within_launch(pid: u32, launches: &std::path::Path, _: impl Fn(u32) -> bool) -> bool {
    marked_processes(launches).iter().any(|(process, _)| process.pid == pid)
}
