//! From Review to a merge or a pull request.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{FollowArgs, PieceName};

#[derive(Debug, Subcommand)]
pub enum ReviewCommands {
    /// Show a piece's changes, its last gate, its holes and the verdict
    Review(ReviewArgs),
    /// Try a piece's result, in a worktree at its tip
    ///
    /// It runs `setup` there and then `try_command`, if that is set, both in the sandbox. It shows their
    /// output until they end, and Ctrl-C stops them. The worktree stays, and holds up no landing. Once
    /// the tip has moved it is made anew, and your edits in it go into a snapshot.
    ///
    /// Exits 1 if either command fails.
    Try(TryArgs),
    /// Turn a comment, or a finding of the verdict, into a task
    ///
    /// That reopens the piece. A later `pr` updates the same pull request.
    FollowUp(FollowUpArgs),
    /// Bring a base that has moved into the piece's branch, through the gate
    ///
    /// It adds a task that merges the base, and follows the piece until it is at rest. An agent
    /// starts only if there is a conflict to resolve. The changes of commits that the base has
    /// lost are dropped; the commits stay in the branch's history. Nothing is fetched. Exit codes
    /// are those of `run`.
    Sync(SyncArgs),
    /// Merge a piece into its base, with a merge commit by default
    ///
    /// If the target has moved, the merged files are gated first. The merge is refused, with
    /// nothing changed, if they fail, or if it would conflict or overwrite uncommitted work.
    /// Commits that are not the piece's own need a confirmation. After a squash, the default is
    /// a squash. Your hooks and signing apply. Nothing is pushed. A verdict that is not in yet is stopped.
    Merge(MergeArgs),
    /// Push a piece's branch, and open or update its pull request
    ///
    /// A tip that has not passed the gate is gated first, and is not pushed if it fails.
    /// It uses `gh` or `glab` if one is installed, and otherwise prints the compare page. The
    /// title and description are drafted from the goal, the tasks and the holes. Those of a pull
    /// request that is open change only if you give new ones. It never forces a push.
    ///
    /// The pull request is then followed until it is merged or closed, and `needs-you` says what it
    /// calls for. --fix, --address, --update and --take-in each add a task, and push nothing. With
    /// `follow_pr = true` they are done and pushed by themselves.
    Pr(PrArgs),
    /// End a piece without merging it
    ///
    /// Its branch stays, and its pull request is no longer followed. Its unfinished tasks offer no action until a new task reopens it.
    Close(PieceName),
}

#[derive(Debug, Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// List only what this task landed
    #[arg(long, allow_hyphen_values = true)]
    pub task: Option<String>,
    /// Show what a merge would add to this branch, such as origin/main. The default is the base
    #[arg(long, value_name = "BRANCH", conflicts_with = "task")]
    pub into: Option<String>,
    /// Print the diff in place of the summary
    #[arg(long, short)]
    pub patch: bool,
    /// Print the diff of this file or folder only. It can be repeated
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    pub file: Vec<String>,
    /// Ask an agent for a verdict, if there is none
    #[arg(long, conflicts_with_all = ["task", "patch", "file", "into"])]
    pub verdict: bool,
}

#[derive(Debug, Args)]
pub struct FollowUpArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// What should change, in quotes
    #[arg(allow_hyphen_values = true, required_unless_present = "finding")]
    pub text: Option<String>,
    /// The file that the comment is on, from the top of the repository
    #[arg(long, value_name = "PATH", allow_hyphen_values = true)]
    pub file: Option<String>,
    /// The line of that file
    #[arg(long, value_name = "N", requires = "file", value_parser = clap::value_parser!(u32).range(1..))]
    pub line: Option<u32>,
    /// The number of a finding, as `review` lists them
    #[arg(long, value_name = "N", conflicts_with_all = ["text", "file"])]
    pub finding: Option<usize>,
}

#[derive(Debug, Args)]
pub struct SyncArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// Take the base from here, such as origin/main
    #[arg(long, value_name = "BRANCH")]
    pub from: Option<String>,
    /// Bring in another target, and drop the changes of the base that it lacks
    #[arg(long, value_name = "BRANCH", conflicts_with = "from")]
    pub into: Option<String>,
    /// Keep the changes of commits that the base has lost, or that the target lacks
    #[arg(long)]
    pub keep_extras: bool,
    #[command(flatten)]
    pub following: FollowArgs,
}

#[derive(Debug, Args)]
pub struct MergeArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// Make one commit of all the work
    #[arg(long)]
    pub squash: bool,
    /// Make a merge commit, also where the default is a squash
    #[arg(long, conflicts_with_all = ["squash", "ff"])]
    pub no_squash: bool,
    /// Only move the branch forward, and make no commit
    #[arg(long, conflicts_with_all = ["squash", "message"])]
    pub ff: bool,
    /// The local branch to merge into. The default is the base
    #[arg(long, value_name = "BRANCH")]
    pub into: Option<String>,
    /// The commit's message. The default is drafted from the goal and the tasks
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Merge without gating the merged files. That is recorded
    #[arg(long)]
    pub no_gate: bool,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("instead").conflicts_with_all(["title", "body", "body_file", "draft", "into", "remote", "no_gate"]))]
pub struct PrArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// The title, in place of the drafted one
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub title: Option<String>,
    /// The description, in place of the drafted one
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub body: Option<String>,
    /// Read the description from a file
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    pub body_file: Option<PathBuf>,
    /// Open it as a draft
    #[arg(long)]
    pub draft: bool,
    /// The branch that it asks to be merged into. The default is the base
    #[arg(long, visible_alias = "base", value_name = "BRANCH")]
    pub into: Option<String>,
    /// The remote to push to. The default is `remote.pushDefault`, or else `origin`
    #[arg(long, value_name = "NAME")]
    pub remote: Option<String>,
    /// Push without gating a tip that has not passed. That is recorded
    #[arg(long)]
    pub no_gate: bool,
    /// Print the drafted title and description, and push nothing
    #[arg(long, group = "instead")]
    pub print: bool,
    /// Ask the forge now, and show the checks, the reviews and the comments
    #[arg(long, group = "instead")]
    pub status: bool,
    /// Make a task of the failed checks, with the end of their logs
    #[arg(long, group = "instead")]
    pub fix: bool,
    /// Make a task of the unresolved comments
    #[arg(long, group = "instead")]
    pub address: bool,
    /// Fetch the target, and update the piece from it
    #[arg(long, group = "instead")]
    pub update: bool,
    /// Fetch what someone has pushed to the branch, and take it in through the gate
    #[arg(long, group = "instead")]
    pub take_in: bool,
}

#[derive(Debug, Args)]
pub struct TryArgs {
    #[command(flatten)]
    pub piece: PieceName,
    /// Only stop what runs there
    #[arg(long)]
    pub stop: bool,
}
