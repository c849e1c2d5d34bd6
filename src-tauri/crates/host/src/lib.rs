//! The keeper, process identity and the environment.
//!
//! All of it blocks. The calls that differ between systems are in `os`.

mod data_folder;
mod disk;
mod engine_lock;
pub mod environment;
mod files;
mod identity;
mod launch;
mod os;
mod program;
pub mod sandbox;
mod socket;
mod spawn;

pub use data_folder::DataFolder;
pub use disk::Room;
pub use engine_lock::{Departure, EngineLock, Handover};
pub use files::{short_name, write_record};
pub use identity::is_running;
pub use launch::census::{Life, Marked};
pub use launch::{LAUNCH_VARIABLE, Launch, LaunchSpec, Utterance, report, run_keeper};
pub use os::{Awake, Tree, account_environment};
pub use program::Build;
pub use socket::{leads_to_this_user, peer_process};
pub use spawn::{output_of, shell_command, spawn_detached};
