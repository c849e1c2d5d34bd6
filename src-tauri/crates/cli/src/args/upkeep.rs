//! Checking the host, bringing work back, and removing what is no longer wanted.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{PieceName, TaskName};

#[derive(Debug, Subcommand)]
pub enum UpkeepCommands {
    /// Check the host and every piece, and say how to put things right
    ///
    /// It needs no repository and never starts an engine. Exits 1 if an error is left unresolved.
    Doctor {
        /// Mend what is safe to mend, and restore a damaged database from its latest backup
        #[arg(long)]
        fix: bool,
        /// Instead, send one tiny task through an agent, the sandbox and a gate in a scratch repository. It takes a minute and a few cents
        #[arg(long, value_name = "AGENT", conflicts_with = "fix")]
        trial: Option<Option<String>>,
        /// The window checks every few minutes, and should not start a trial Pod each time
        #[arg(long, hide = true)]
        no_pod: bool,
    },
    /// Print the script that completes these commands in a shell
    Completions {
        /// One of bash, elvish, fish, powershell and zsh
        #[arg(hide_possible_values = true)]
        shell: clap_complete::Shell,
    },
    /// Rebuild a task's lost worktree from its branch and snapshot
    ///
    /// It is safe to repeat, and lands nothing.
    Recover(TaskName),
    /// Check a snapshot out into a new folder
    ///
    /// `git for-each-ref refs/reprise/snapshots` lists the snapshots, and `reprise status PIECE --json` gives
    /// each attempt's.
    Restore {
        /// The snapshot's name, which starts with refs/reprise/
        snapshot: String,
        /// The folder to make
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Show all that Reprise holds on the disk, or remove the chosen worktrees
    ///
    /// Alone it only shows. With a choice it asks first, and snapshots each worktree before it
    /// removes it. One that is in use is kept. Outside a repository it covers all projects.
    Clean(CleanArgs),
    /// Back up a piece's record, and return it to a draft
    ///
    /// It asks first. Its branches stay, and the next start gets new ones.
    Reset(PieceName),
    /// Forget a piece, with its events and transcripts
    ///
    /// It asks first. Its worktrees are snapshotted and removed. Its branches and snapshots stay.
    Delete {
        #[command(flatten)]
        piece: PieceName,
        /// Also remove its branches, snapshots and large files, even with work that is nowhere else
        #[arg(long)]
        purge: bool,
    },
    /// Send a test notice through `notify_url` and `notify_command`
    ///
    /// Exits 1 if one of them fails.
    Notify,
    /// Start the engine at login, so that work goes on after a reboot
    #[command(subcommand)]
    Service(ServiceCommand),
    /// Look after the background engine, which starts on demand
    #[command(subcommand)]
    Engine(EngineCommand),
}

#[derive(Debug, Subcommand)]
pub enum EngineCommand {
    /// Start the engine, unless one runs
    Start,
    /// Say whether an engine runs, without starting one
    Status,
    /// Stop the engine. Agents go on, and the next engine adopts them
    ///
    /// Returns once it is gone. It stays stopped, unless an open window or a command starts another.
    Stop,
    #[command(hide = true)]
    Serve {
        /// Read the pieces' environments from stdin, where a watchdog writes them
        #[arg(long)]
        replacement: bool,
    },
    #[command(hide = true)]
    Watch,
}

#[derive(Debug, Subcommand)]
pub enum ServiceCommand {
    /// Install it: a systemd user unit, a launchd agent or a Windows task
    Install,
    /// Remove it. A running engine goes on
    Remove,
    /// Say whether it is installed, and whether it outlasts a logout
    Status,
    #[command(hide = true)]
    Run { folder: PathBuf },
}

#[derive(Debug, Args)]
pub struct CleanArgs {
    /// Remove this piece's worktrees
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["paths", "all"])]
    pub piece: Option<String>,
    /// Remove only this task's
    #[arg(allow_hyphen_values = true)]
    pub task: Option<String>,
    /// Remove the worktrees at these paths
    #[arg(long = "path", value_name = "PATH", num_args = 1.., conflicts_with = "all")]
    pub paths: Vec<PathBuf>,
    /// Remove every worktree that is not in use
    #[arg(long)]
    pub all: bool,
}
