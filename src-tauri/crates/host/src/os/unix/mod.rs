//! Linux and macOS.

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("Reprise runs on Linux, macOS and Windows");

mod account;
mod awake;
mod child;
#[cfg(target_os = "linux")]
mod connections;
mod folders;
mod leftovers;
mod marks;
mod sessions;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
mod tree;

pub use account::{account_environment, is_this_user, private_listener};
pub use awake::SleepInhibitor;
pub use child::{ChildHandle, Spawner, detach, run_interrupt_helper, signal, wake};
pub use folders::{
    create_private_folder, link_program, log_options, make_private, may_run, plain_file_options,
    socket, sync_folder,
};
pub use leftovers::end_leftovers_without_keeper;
pub use marks::{is_within_launch, marked_processes};
pub use sessions::{kill_session, launch_command, shell, spawn_in_own_session, spawn_orphan};
pub use system::boot_id;
pub use tree::{Frozen, thaw, tree};
#[cfg(target_os = "linux")]
pub use {
    child::reap,
    connections::is_launch_connected_to,
    leftovers::{GRACE as LEFTOVER_GRACE, SCAN_INTERVAL},
    sessions::start_clean,
    tree::tree_in_sandbox,
};

/// A live process, as the OS's table lists it.
#[derive(Clone, Copy, Debug)]
struct Process {
    pid: u32,
    parent: u32,
    session: u32,
    started: u64,
}

/// When the process started. Returns `None` if there is no such process, or it is a zombie.
pub fn start_time(pid: u32) -> Option<u64> {
    system::process(pid).map(|process| process.started)
}

fn os_pid(pid: u32) -> nix::unistd::Pid {
    nix::unistd::Pid::from_raw(pid.cast_signed())
}
