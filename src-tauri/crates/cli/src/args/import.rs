//! Importing a plan.

use std::path::PathBuf;

use clap::Args;

const EXAMPLES: &str = "Examples:

  reprise import specs/001-csv-export/tasks.md
  reprise import .taskmaster/tasks/tasks.json --tag billing
  reprise import TODO.md --print > piece.toml
  reprise import --issues label:bug";

/// Turn another tool's plan into a draft
///
/// It reads Spec Kit, Task Master, beads, Kiro, Ralph, OpenSpec, Backlog.md, Cursor, a list of issues,
/// and Markdown with task headings or a checklist. The whole plan becomes the piece's spec, and it
/// lists what it dropped or assumed. Where no `setup` or `gate` is set, the draft
/// gets the one that the repository's files suggest. Nothing runs until `reprise start`.
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct ImportArgs {
    /// The plan, or its folder
    #[arg(required_unless_present = "issues")]
    pub file: Option<PathBuf>,
    /// Make a task of each open issue that matches: words, label:NAME, milestone:NAME, or a list of numbers
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true, conflicts_with_all = ["file", "tag"])]
    pub issues: Option<String>,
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
