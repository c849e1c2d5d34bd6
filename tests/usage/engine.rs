//! `reprise engine`, and starting one on demand.

use reprise_testkit::{Background, Run, Sandbox};
use serde_json::Value;

use crate::assert_says;

#[track_caller]
fn pid_after(sandbox: &Sandbox, command: &str) -> Value {
    let run = sandbox.reprise(&["engine", command, "--json"]).success();
    assert_eq!(run.stderr, "");
    run.json().get("pid").expect("a pid, if only null").clone()
}

#[test]
fn status_and_stop_never_start_an_engine() {
    let sandbox = Sandbox::new();
    assert!(pid_after(&sandbox, "status").is_null());
    assert!(pid_after(&sandbox, "stop").is_null());
    assert_says(&sandbox.reprise(&["engine", "status"]).success().stdout, &["No engine runs"]);
    assert_eq!(sandbox.engine_pid(), None);
}

#[test]
fn start_is_safe_to_repeat_and_stop_returns_once_the_engine_is_gone() {
    let sandbox = Sandbox::new();
    let pid = pid_after(&sandbox, "start");
    assert_eq!(pid, sandbox.engine_pid().unwrap());
    assert_eq!(pid_after(&sandbox, "start"), pid);
    assert_eq!(pid_after(&sandbox, "status"), pid);

    assert!(pid_after(&sandbox, "stop").is_null());
    assert_eq!(sandbox.engine_pid(), None);
    assert!(pid_after(&sandbox, "start").is_u64());
}

#[test]
fn clients_that_start_at_once_share_one_engine() {
    let sandbox = Sandbox::new();
    let start = |_| sandbox.reprise_in_background(&["engine", "start", "--json"]);
    let clients: Vec<Background> = (0..8).map(start).collect();
    for client in clients {
        assert_eq!(client.finish().success().json()["pid"], sandbox.engine_pid().unwrap());
    }
}

#[cfg(unix)]
#[test]
fn only_the_client_that_replaces_a_dead_engine_says_so() {
    let sandbox = Sandbox::new();
    pid_after(&sandbox, "start");
    sandbox.kill_engine("KILL");
    assert!(pid_after(&sandbox, "status").is_null());
    assert_says(&sandbox.reprise(&["status"]).success().stderr, &["The last engine died"]);
    assert_eq!(sandbox.reprise(&["status"]).success().stderr, "");
}

#[test]
fn an_engine_that_cannot_start_gives_its_own_reason() {
    let sandbox = Sandbox::new();
    sandbox.reprise(&["engine", "status"]).success();
    let database = sandbox.write(sandbox.data().join("reprise.db"), &"not a database\n".repeat(99));
    sandbox.reprise(&["status", "--json"]).refused("database_damaged");
    assert!(std::fs::read_to_string(database).unwrap().starts_with("not a database"));
}

#[test]
fn a_relative_data_folder_is_the_same_one_for_the_engine() {
    let sandbox = Sandbox::new().with_var("REPRISE_HOME", "../data");
    let started = Run::of(&mut sandbox.reprise_command(&["engine", "start", "--json"])).success();
    assert_eq!(started.json()["pid"], sandbox.engine_pid().unwrap());
}
