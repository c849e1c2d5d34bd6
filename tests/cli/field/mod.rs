//! Repositories and hosts as people really have them.

mod hostile;
mod preflight;

use reprise_testkit::{Run, Sandbox};

/// Runs a script in the repository, and returns what it prints.
#[track_caller]
fn sh(sandbox: &Sandbox, script: &str) -> String {
    Run::of(sandbox.command("sh").args(["-ec", script])).success().stdout.trim_end().to_owned()
}
