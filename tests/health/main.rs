//! Black-box tests of the patrol, `doctor`, storage, the socket and upgrades.
#![cfg(unix)]

mod database;
mod doctor;
mod fixture;
#[cfg(target_os = "linux")]
mod full_disk;
mod merges;
mod notices;
mod privacy;
mod processes;
#[cfg(target_os = "linux")]
mod server;
mod service;
mod socket;
mod space;
mod upgrades;
mod worktrees;

use reprise_testkit::{Run, Sandbox, binary};
use serde_json::Value;

/// A piece of command tasks, each written `ID: COMMAND` or `ID after NEED: COMMAND`.
fn piece(tasks: &[&str]) -> String {
    let table = |task: &&str| {
        let (head, command) = task.split_once(": ").unwrap();
        let (id, need) = head.split_once(" after ").unzip();
        let needs = need.map_or(String::new(), |need| format!("needs = [{need:?}]\n"));
        format!("[[task]]\nid = {:?}\n{needs}command = {command:?}\n", id.unwrap_or(head))
    };
    tasks.iter().map(table).collect()
}

/// A sandbox in which a finding's command can be typed.
fn sandbox() -> Sandbox {
    Sandbox::new().with_program("reprise", &binary("reprise"))
}

#[track_caller]
fn health(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let mut command = sandbox.reprise_command(&[&["doctor", "--json"], flags].concat());
    let run = Run::of(command.current_dir(sandbox.root()));
    assert!(run.code < 2, "{run}");
    run.json()
}

#[track_caller]
fn findings(sandbox: &Sandbox, flags: &[&str]) -> Vec<Value> {
    health(sandbox, flags)["findings"].as_array().unwrap().clone()
}

fn codes(findings: &[Value]) -> Vec<&str> {
    findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

#[track_caller]
fn find(findings: &[Value], code: &str) -> Value {
    let found = findings.iter().find(|finding| finding["code"] == code);
    found.unwrap_or_else(|| panic!("no `{code}` in {findings:#?}")).clone()
}

/// Types the finding's command outside the repository, and says yes if it asks.
#[track_caller]
fn obey(sandbox: &Sandbox, finding: &Value) {
    let command =
        finding["command"].as_str().unwrap().replace("reprise clean", "reprise clean --yes");
    let run = Run::of(sandbox.command("sh").args(["-c", &command]).current_dir(sandbox.root()));
    // `doctor` exits 1 while any other error is open.
    assert!(run.code <= i32::from(command.contains("doctor")), "{run}");
}

/// Checks that `doctor` finds it, and no longer does once its own command has been run.
#[track_caller]
fn resolve(sandbox: &Sandbox, code: &str) -> Value {
    let finding = find(&findings(sandbox, &[]), code);
    obey(sandbox, &finding);
    let is_the_same = |other: &Value| other["code"] == code && other["task"] == finding["task"];
    sandbox.wait_until(&format!("`{code}` is resolved"), || {
        !findings(sandbox, &[]).iter().any(is_the_same)
    });
    finding
}

/// The texts of a piece's events of one kind.
#[track_caller]
fn events(sandbox: &Sandbox, piece: &str, kind: &str) -> Vec<String> {
    let all = sandbox.reprise(&["events", piece, "--json"]).success().json_lines();
    let of_kind = all.iter().filter(|event| event["kind"] == kind);
    of_kind.map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn agent_pid(sandbox: &Sandbox, piece: &str, task: &str) -> u32 {
    sandbox.wait_for("it has a pid", || sandbox.task(piece, task)["pid"].as_u64()) as u32
}

fn worktree(sandbox: &Sandbox, piece: &str, task: &str) -> std::path::PathBuf {
    sandbox.task(piece, task)["worktree"].as_str().unwrap().into()
}

#[track_caller]
fn stop_engine(sandbox: &Sandbox) {
    sandbox.reprise(&["engine", "stop"]).success();
}

/// For what a disk or another program could do to the database.
#[track_caller]
fn sql(sandbox: &Sandbox, statement: &str) {
    let script = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    let mut python = std::process::Command::new("python3");
    Run::of(python.args(["-c", script]).arg(sandbox.data().join("reprise.db")).arg(statement))
        .success();
}

#[track_caller]
fn assert_says(text: impl std::fmt::Display, words: &[&str]) {
    let text = text.to_string();
    for word in words {
        assert!(text.contains(word), "expected `{word}` in {text}");
    }
}
