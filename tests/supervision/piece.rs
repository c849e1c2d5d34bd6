//! Short ways to write and question the piece `p`.

use std::path::PathBuf;

use reprise_host::Launch;
use reprise_testkit::{Sandbox, is_running, signal};
use serde_json::Value;

/// A policy that would start a task again at once, if it were asked.
pub const EAGER: &str = "on_failure = 'auto-retry'\nbackoff = '10ms'";

pub fn commands(flow: &str, tasks: &[(&str, &str)]) -> String {
    let task = |(id, command): &(&str, &str)| {
        format!("[[task]]\nid = '{id}'\ncommand = {}\n", Value::from(*command))
    };
    format!("[flow]\n{flow}\n{}", tasks.iter().map(task).collect::<String>())
}

/// Each task plays the model script of its own name.
pub fn agents(flow: &str, tasks: &[&str]) -> String {
    let task = |id: &&str| format!("[[task]]\nid = '{id}'\nbrief = 'Do {id}. @script {id}#once'\n");
    format!("[flow]\n{flow}\n{}", tasks.iter().map(task).collect::<String>())
}

/// Runs a command that must be accepted. Its words are split at spaces.
#[track_caller]
pub fn act(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.reprise(&command.split(' ').chain(["--json"]).collect::<Vec<_>>()).success().json()
}

#[track_caller]
pub fn count_events(sandbox: &Sandbox, kind: &str) -> usize {
    let events = sandbox.reprise(&["events", "p", "--json"]).success().json_lines();
    events.iter().filter(|event| event["kind"] == kind).count()
}

/// How many launches each attempt had.
pub fn launches(task: &Value) -> Vec<u64> {
    let attempts = task["attempts"].as_array().unwrap();
    attempts.iter().map(|attempt| attempt["launches"].as_u64().unwrap()).collect()
}

/// Waits until the task's process runs.
#[track_caller]
pub fn live_launch(sandbox: &Sandbox, id: &str) -> Launch {
    let pid = sandbox.wait_for("the task has a pid", || sandbox.task("p", id)["pid"].as_u64());
    sandbox.launches().into_iter().find(|launch| launch.pid() == Some(pid as u32)).unwrap()
}

/// Runs a command that sends task `a` a note, and waits until the CLI says that it has the line.
#[track_caller]
pub fn send_live(sandbox: &Sandbox, command: &str) {
    let stdout = live_launch(sandbox, "a").stdout_path();
    let queued = || std::fs::read_to_string(&stdout).unwrap().matches(r#""queued""#).count();
    let before = queued();
    // The command itself would wait a while for the model to read it.
    let _client = sandbox.reprise_in_background(&command.split(' ').collect::<Vec<_>>());
    sandbox.wait_until("the CLI has the note", || queued() > before);
}

pub fn file_of(launch: &Launch, name: &str) -> PathBuf {
    launch.stdout_path().with_file_name(name)
}

/// What the launch's folder says of its `keeper` or its `child`.
pub fn identity(launch: &Launch, role: &str) -> Value {
    serde_json::from_slice(&std::fs::read(file_of(launch, &format!("{role}.json"))).unwrap())
        .unwrap()
}

#[track_caller]
pub fn kill(sandbox: &Sandbox, launch: &Launch, role: &str) {
    let pid = identity(launch, role)["pid"].as_u64().unwrap() as u32;
    signal(pid, "KILL");
    sandbox.wait_until("it is gone", || !is_running(pid));
}
