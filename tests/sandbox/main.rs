//! What a task can reach and what may land, with made-up secrets in a scratch home.
#![cfg(target_os = "linux")]

mod concealing;
mod git;
mod logins;
mod network;
mod person;
#[expect(dead_code, reason = "the command's tests use the rest")]
#[path = "../cli/piece.rs"]
mod piece;
mod reach;
mod screening;
mod start;
mod tools;

use reprise_testkit::{Run, Sandbox};

/// Runs a script in the user's checkout, as the user.
#[track_caller]
fn sh(sandbox: &Sandbox, script: &str) -> String {
    Run::of(sandbox.command("sh").args(["-ec", script])).success().stdout.trim().to_owned()
}

fn agent_task(id: &str, agent: &str) -> String {
    format!("[[task]]\nid = '{id}'\nagent = '{agent}'\nbrief = 'Work. @script {id}#once'\n")
}

/// Follows the piece as a person does, with its events printed.
#[track_caller]
fn run_aloud(sandbox: &Sandbox, piece: &piece::Piece) -> Run {
    sandbox.reprise(&["run", &sandbox.piece_file(piece::P, &piece.toml())])
}
