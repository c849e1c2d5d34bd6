//! The JSON that scripts rely on, and the exit codes beside it.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{FAILS, HELD, LANDS, assert_holds};

#[test]
fn run_wait_and_status_print_the_same_one_object() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("p", FAILS).exits(1);
    assert_eq!((run.stdout.lines().count(), run.stderr.as_str()), (1, ""));
    let failure = json!({"kind": null, "reason": "*"});
    let expected = json!({
        "name": "p", "state": "halted", "branch": "reprise/p", "cost_usd": 0.0,
        "checkpoint": null, "holds": [], "verdict": null, "at_rest": true, "succeeded": false,
        "tasks": [
            {
                "id": "a", "state": "failed", "needs": [], "worktree": "*", "pid": null,
                "stalled": false, "waiting_until": null, "failure": failure,
                "actions": ["retry", "skip", "complete", "diagnose"],
                "attempts": [{"number": 1, "launches": 1, "snapshot": "*", "failure": failure}],
            },
            {"id": "b", "state": "pending", "needs": ["a"], "failure": null, "attempts": []},
            {"id": "c", "state": "done", "actions": ["again"]},
        ],
    });
    assert_holds(&run.json(), &expected);
    assert_holds(&sandbox.reprise(&["wait", "p", "--json"]).exits(1).json(), &expected);
    assert_holds(&sandbox.reprise(&["--json", "status", "p"]).success().json(), &expected);

    let listed = json!({"name": "p", "state": "halted", "done": 1, "total": 3, "needs_you": 1});
    let project = sandbox.reprise(&["status", "--json"]).success().json();
    assert_holds(&project, &json!({"path": "*", "pieces": [listed]}));
}

#[test]
fn only_a_piece_with_every_task_done_exits_0() {
    let sandbox = Sandbox::new();
    sandbox.run("whole", LANDS).success();
    sandbox.reprise(&["wait", "whole"]).success();

    sandbox.run("part", FAILS).exits(1);
    let advanced = sandbox.reprise(&["advance", "part", "--json"]).success().json();
    assert_eq!(advanced["state"], "review");
    sandbox.reprise(&["wait", "part"]).exits(1);
}

#[test]
fn a_timeout_exits_3_with_the_piece_still_running() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", HELD);
    let run = sandbox.reprise(&["run", &file, "--timeout", "50ms", "--json"]).exits(3);
    assert_eq!(run.json()["state"], "running");
    sandbox.wait_for_mark("a", 1);
    sandbox.reprise(&["wait", "p", "--timeout", "0.1"]).exits(3);
    sandbox.wait_until("the command's pid shows", || sandbox.task("p", "a")["pid"].is_u64());

    sandbox.release("a");
    sandbox.reprise(&["wait", "p", "--timeout", "1h"]).success();
    sandbox.reprise(&["wait", "p", "--timeout", "0"]).success();
}

#[test]
fn a_command_that_changes_a_piece_prints_it_as_stored() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", HELD);
    let state_after = |args: &[&str]| {
        sandbox.reprise(&[args, &["--json"]].concat()).success().json()["state"].clone()
    };
    assert_eq!(state_after(&["run", &file, "--detach"]), "running");
    assert_eq!(state_after(&["pause", "p"]), "paused");
    assert_eq!(state_after(&["resume", "p"]), "running");
}

#[test]
fn events_and_transcripts_are_one_object_a_line() {
    let sandbox = Sandbox::new();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'echo one; echo two'").success();

    let events = sandbox.reprise(&["events", "p", "--json"]).success().json_lines();
    for event in &events {
        assert_holds(event, &json!({"at": "*", "piece": "p", "kind": "*", "text": "*"}));
    }
    assert!(events.iter().any(|event| event["task"] == "a"));
    assert!(events.is_sorted_by(|a, b| a["seq"].as_u64() < b["seq"].as_u64()));

    let entries = sandbox.reprise(&["transcript", "p", "a", "--json"]).success().json_lines();
    let tool = entries.iter().find(|entry| entry["kind"] == "tool").expect("a tool entry");
    assert_eq!(tool["call"]["summary"], "echo one; echo two");
    assert_eq!(tool["result"]["output"].as_str().map(str::trim_end), Some("one\ntwo"));
}
