//! Importing a plan.

use std::path::PathBuf;

use clap::Args;

const EXAMPLES: &str = "Examples:

  reprise import specs/001-csv-export/tasks.md
  reprise import .taskmaster/tasks/tasks.json --tag billing
  reprise import TODO.md --print > piece.toml";

/// Turn another tool's plan into a draft
///
/// It reads Spec Kit, Task Master, beads, Kiro, Ralph and any Markdown checklist, recognised by
/// content, and lists what it dropped or assumed. Where no `setup` or `gate` is set, the draft
/// gets the one that the repository's files suggest. Nothing runs until `reprise start`.
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct ImportArgs {
    /// The plan
    pub file: PathBuf,
    /// Only print the piece file. This needs no repository, and suggests no commands
    #[arg(long)]
    pub print: bool,
    /// The piece's name [default: from the plan, its folder or its file]
    #[arg(long)]
    pub name: Option<String>,
    /// Which tag of a Task Master file [default: master, or else the first]
    #[arg(long)]
    pub tag: Option<String>,
}
