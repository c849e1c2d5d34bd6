//! Importing a plan.

use clap::Args;

/// Turn another tool's plan into a draft. PLACEHOLDER
#[derive(Debug, Args)]
pub struct ImportArgs {}
