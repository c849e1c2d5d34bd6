//! Reading transcripts.

use clap::Args;

use super::TaskName;

/// Print what a task's agent said and did
#[derive(Debug, Args)]
pub struct TranscriptArgs {
    #[command(flatten)]
    pub task: TaskName,
    /// Which attempt, from 1. The default is the latest
    #[arg(long, value_name = "N")]
    pub attempt: Option<u32>,
    /// Go on printing until the attempt ends, waiting for it to start if need be
    #[arg(long, short)]
    pub follow: bool,
}

/// List the conversations that Claude Code and Codex have saved. PLACEHOLDER
#[derive(Debug, Args)]
pub struct TranscriptsArgs {}
