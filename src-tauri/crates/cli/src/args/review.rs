//! From Review to a merge or a pull request. PLACEHOLDER

use clap::Subcommand;

use super::PieceName;

#[derive(Debug, Subcommand)]
pub enum ReviewCommands {
    /// End a piece without merging it
    Close(PieceName),
}
