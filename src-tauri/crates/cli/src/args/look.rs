//! Looking at pieces, agents and models.

use clap::{Args, Subcommand};

use super::{PieceName, TaskName};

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
    /// Print what a task's agent said and did
    Transcript(TranscriptArgs),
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
