//! Repositories and hosts as people really have them.

mod checkout;
mod hostile;
mod preflight;
mod python;

use reprise_testkit::{Run, Sandbox};

use crate::piece::{Piece, expect_failure};

/// The gate is `probe`, which runs the code in `source`. It must fail for the task that breaks that
/// code, in the task's own command too, and pass for another.
#[track_caller]
fn catches_breakage(sandbox: &Sandbox, piece: Piece, probe: &str, source: &str) {
    let breaking = format!("{probe} && echo 'broken(' > {source} && ! ({probe}) && mark seen");
    let piece = piece.flow("gate", probe).writer("good").task("bad", &breaking).needs("good");
    piece.ends(sandbox, "halted: good done, bad failed");
    expect_failure(sandbox, "bad", Some("gate_failed"), &[]);
    assert_eq!(sandbox.marks("seen").len(), 1);
}

/// Runs a script in the repository, and returns what it prints.
#[track_caller]
fn sh(sandbox: &Sandbox, script: &str) -> String {
    Run::of(sandbox.command("sh").args(["-ec", script])).success().stdout.trim_end().to_owned()
}
