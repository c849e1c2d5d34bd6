//! How to launch each agent, classify its ending and read its transcript.
//!
//! Nothing here starts an agent: the engine does, from an [`Invocation`]. Output files are
//! streamed, so their size never decides how much memory is used.

mod adapter;
mod claude;
mod command;
mod exit;
mod lines;
mod prompt;
pub mod sample;
mod scripted;
mod text;
pub mod transcript;
mod watcher;

pub use adapter::{
    Assignment, Invocation, account, classify, hold_fix, invocation, is_supported, missing_cli,
};
pub use command::{check_failure, classify_command};
pub use scripted::run_scripted;
pub use watcher::{Signs, Watcher};
