//! Looking at pieces, agents and models.

use clap::Subcommand;

use super::{MorningArgs, PieceName, TranscriptArgs, TranscriptsArgs};

#[derive(Debug, Subcommand)]
pub enum LookCommands {
    /// Say how a piece stands and what to do next, or list the pieces
    Status {
        /// The piece's name
        #[arg(allow_hyphen_values = true)]
        piece: Option<String>,
        /// For each unfinished task, say why it did or did not start
        #[arg(long)]
        frontier: bool,
    },
    /// Print what has happened in a piece or project, one line an event
    Events {
        /// The piece's name
        #[arg(allow_hyphen_values = true)]
        piece: Option<String>,
        /// Go on printing new events until Ctrl-C
        #[arg(long, short)]
        follow: bool,
    },
    NeedsYou(MorningArgs),
    Transcript(TranscriptArgs),
    Transcripts(TranscriptsArgs),
    /// Show each task's attempts and waits over time
    Timeline(PieceName),
    /// Show where the circuit breaker stands, with its evidence
    Analyze(PieceName),
    /// List the live agents, commands and gates of all projects
    ///
    /// It needs no repository.
    Agents,
    /// Recommend models, from the changes of model that you have made
    ///
    /// It groups each `retry --model` by the task's area and the size of its brief. A model is
    /// recommended for a group once two or more tasks landed after changing to it, and those
    /// outnumber the tasks that landed at the first attempt on the old model.
    Models {
        /// Set each recommended model on the pending tasks of its group that name none
        #[arg(long)]
        apply: bool,
    },
    /// Print a piece as a piece file
    Export(PieceName),
}
