//! The `reprise` binary with the real Codex CLI. Only the model API is a mock.
#![cfg(unix)]

mod failures;
mod finishing;
mod holds;
mod landing;
#[path = "../claude/piece.rs"]
#[expect(dead_code, reason = "shared with the tests of Claude Code")]
mod piece;
mod roles;
mod watching;

/// A piece file whose tasks each play the model script of their own name.
fn file(flow: &str, tasks: &[&str]) -> String {
    let task = |id: &&str| format!("[[task]]\nid = '{id}'\nbrief = 'Do {id}. @script {id}#once'\n");
    let tasks: String = tasks.iter().map(task).collect();
    format!(
        "[flow]\nagent = 'codex'\nverdict = false\nbreaker = false\nbackoff = '10ms'\n{flow}\n{tasks}"
    )
}
