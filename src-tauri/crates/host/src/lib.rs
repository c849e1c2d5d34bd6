//! The keeper, process identity and the environment.
//!
//! Every call in this crate blocks. The calls that differ between systems are in `os`.

mod browsers;
mod data_folder;
mod disk;
mod engine_lock;
pub mod environment;
mod files;
mod identity;
mod launch;
mod os;
mod pod;
mod program;
pub mod sandbox;
pub mod service;
pub mod shortage;
mod socket;
mod spawn;
mod typed_path;

pub use browsers::{BrowserSession, Browsers};
pub use data_folder::DataFolder;
pub use disk::DiskSpace;
pub use engine_lock::{EngineExit, EngineLock, EngineStartLock};
pub use files::{read_record, short_name, write_record};
pub use identity::is_running;
pub use launch::liveness::{LaunchProcesses, Liveness};
pub use launch::{
    LAUNCH_VARIABLE, Launch, LaunchRequests, LaunchSpec, MonitorLock, OutputStamp, report,
    run_keeper,
};
pub use os::{ProcessTree, SleepInhibitor, account_environment, launch_command};
pub use pod::{POD_IDLE_LIMIT, PodFolder, out_of_memory_kills};
pub use program::Build;
pub use socket::{peer_is_this_user, peer_process};
pub use spawn::{output_of, run_with_input, shell_command, spawn_detached, spawn_with_pipe};
pub use typed_path::resolve_typed_path;
