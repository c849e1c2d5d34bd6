//! Linux and macOS.

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Reprise runs on Linux, macOS and Windows");

mod account;
mod awake;
mod folders;
mod leftovers;
mod marks;
mod sessions;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
mod tree;
mod ward;

pub use account::{account_environment, is_this_user, private_listener};
pub use awake::Awake;
pub use folders::{
    create_private_folder, link_program, log_options, make_private, may_run, plain_file_options,
    socket, sync_folder,
};
pub use leftovers::end_strays;
pub use marks::{is_within_launch, marked_processes};
pub use sessions::{kill_session, launch_command, shell, spawn_in_own_session, spawn_orphan};
pub use system::boot_id;
pub use tree::{Frozen, thaw, tree};
pub use ward::{Nursery, Ward, leave_starter, run_errand, signal, wake};
#[cfg(target_os = "linux")]
pub use {
    leftovers::{GRACE as LEFTOVER_GRACE, SCAN_INTERVAL},
    sessions::start_clean,
    tree::tree_in_sandbox,
    ward::reap,
};

/// A live process, as the OS's table lists it.
#[derive(Clone, Copy, Debug)]
struct Process {
    pid: u32,
    parent: u32,
    session: u32,
    started: u64,
}

/// `None` if there is no such process, or only its zombie.
pub fn start_time(pid: u32) -> Option<u64> {
    system::process(pid).map(|process| process.started)
}

fn os_pid(pid: u32) -> nix::unistd::Pid {
    nix::unistd::Pid::from_raw(pid.cast_signed())
}
