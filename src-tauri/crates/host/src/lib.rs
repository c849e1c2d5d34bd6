//! The keeper, process identity and the environment.
//!
//! All of it blocks. What differs between systems is in `os`, and nowhere else.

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
pub use launch::{Launch, LaunchSpec, run_keeper};
pub use spawn::{shell_command, spawn_detached};
