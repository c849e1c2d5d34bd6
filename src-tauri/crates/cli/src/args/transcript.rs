//! Reading transcripts.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use reprise_core::transcript::Filter;

/// Print what an agent said and did, in a task or in any saved conversation
#[derive(Debug, Args)]
pub struct TranscriptArgs {
    /// The piece's name
    #[arg(required_unless_present = "file", allow_hyphen_values = true)]
    pub piece: Option<String>,
    /// The task's id
    #[arg(required_unless_present = "file", allow_hyphen_values = true)]
    pub task: Option<String>,
    /// A saved conversation or stream of Claude Code or Codex, instead of a task
    #[arg(long, conflicts_with_all = ["piece", "task", "attempt"])]
    pub file: Option<PathBuf>,
    /// Which attempt, from 1. The default is the latest
    #[arg(long, value_name = "N")]
    pub attempt: Option<u32>,
    /// Go on printing until the attempt ends, waiting for it to start if need be
    #[arg(long, short)]
    pub follow: bool,
    /// Only entries of this sort
    #[arg(long, value_name = "SORT", value_parser = filters())]
    pub only: Option<Filter>,
    /// Only entries with this text, in any case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "follow")]
    pub search: Option<String>,
    /// Write a Markdown file instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["follow", "search"])]
    pub export: Option<PathBuf>,
}

fn filters() -> impl TypedValueParser<Value = Filter> {
    PossibleValuesParser::new(["messages", "tools", "commands", "edits", "errors"])
        .try_map(|name| serde_json::from_value::<Filter>(name.into()))
}

/// List the conversations that Claude Code and Codex have saved, newest first
#[derive(Debug, Args)]
pub struct TranscriptsArgs {
    /// Only those with these words in their first message, folder or path
    pub words: Vec<String>,
    /// How many to list
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub limit: u32,
}
