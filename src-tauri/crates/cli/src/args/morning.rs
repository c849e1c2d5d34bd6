//! The arguments of `needs-you`.

use clap::Args;

/// List what needs you in all projects, and what happened while you were away
///
/// The report begins where you last looked, here or in the window. With --json it does not count
/// as a look, so a script that polls takes nothing from your morning.
#[derive(Debug, Args)]
pub struct MorningArgs {
    /// Clear the report of what happened, once it is printed
    #[arg(long)]
    pub dismiss: bool,
}
