//! The keeper, process identity and the environment.
//!
//! All of it blocks. The calls that differ between systems are in `os`.

mod data_folder;
mod engine_lock;
pub mod environment;
mod files;
mod identity;
mod launch;
mod os;
mod spawn;

pub use data_folder::DataFolder;
pub use engine_lock::EngineLock;
pub use identity::is_running;
pub use launch::{Launch, LaunchSpec, report, run_keeper};
pub use spawn::{shell_command, spawn_detached};
