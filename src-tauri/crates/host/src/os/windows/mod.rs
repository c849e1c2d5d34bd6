//! Windows.

mod awake;
mod folders;
mod processes;
mod tree;
mod ward;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

pub use awake::Awake;
pub use folders::{
    create_private_folder, link_program, log_options, make_private, may_run, socket, sync_folder,
};
pub use processes::{
    boot_id, kill_session, shell, signal, spawn_in_own_session, spawn_orphan, start_time,
};
pub use tree::{Frozen, thaw, tree};
pub use ward::{Nursery, Ward, end_strays, wake};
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

/// None outlives its launch, since a Job Object holds them all.
pub fn marked_processes() -> Vec<(crate::identity::Identity, std::path::PathBuf)> {
    Vec::new()
}
