//! How to launch each agent, classify its ending and read its transcript.
//!
//! Nothing here starts an agent: the engine does, from an [`Invocation`]. Output files are
//! streamed, so their size never decides how much memory is used.

mod account;
mod acp;
mod adapter;
mod args;
mod claude;
mod codex;
mod command;
mod diagnosis;
mod environment;
mod exit;
mod failing_lines;
mod install;
mod json;
mod lines;
mod needs;
mod outcome;
mod profile;
mod prompt;
mod reset_time;
pub mod sample;
mod script;
mod scripted;
mod shell;
mod text;
pub mod transcript;
mod watcher;

pub use account::{AccountStatus, Payer};
pub use acp::bridge;
pub use adapter::{
    Assignment, Invocation, account, account_status, after_launch, classify, cli_not_found,
    diagnosis_invocation, fix, hold_fix, invocation, missing_cli, needs, note_line, payer, program,
    take_over,
};
pub use command::{check_failure, classify_command, output_excerpt, output_limit};
pub use diagnosis::{DiagnosisRequest, diagnosis};
pub use needs::{LaunchFolders, SandboxNeeds};
pub use profile::{environment_of, uses_model};
pub use prompt::{Background, HandoffFacts, RedBase, Templates};
pub use scripted::run_scripted;
pub use text::{as_displayed, as_subject};
pub use watcher::{LiveStatus, OutputWatcher};
