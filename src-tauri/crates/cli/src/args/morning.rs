//! What needs a person.

use clap::Args;

/// List what needs you in all projects, and what happened meanwhile. PLACEHOLDER
#[derive(Debug, Args)]
pub struct MorningArgs {}
