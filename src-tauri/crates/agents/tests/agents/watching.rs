use reprise_agents::{Signs, Watcher};
use reprise_core::flow::Agent;
use serde_json::json;

use crate::files::{Output, call, line};

/// The signs after each event of a recording, which arrives in two halves.
fn replay(case: &str) -> Vec<Signs> {
    let output = Output::missing();
    let mut watcher = Watcher::new(Agent::Claude, output.stdout.clone());
    let mut signs = vec![watcher.advance()];
    for event in Output::recorded(case).events() {
        let line = line(&event);
        let (head, tail) = line.as_bytes().split_at(line.len() / 2);
        output.append(head);
        assert_eq!(Some(&watcher.advance()), signs.last());
        output.append(tail);
        signs.push(watcher.advance());
    }
    signs
}

fn changes<T: PartialEq>(case: &str, pick: impl Fn(Signs) -> T) -> Vec<T> {
    let mut values: Vec<_> = replay(case).into_iter().map(pick).collect();
    values.dedup();
    values
}

#[test]
fn a_launch_is_finished_only_when_nothing_runs_in_the_background() {
    let finished = |case| changes(case, |signs| signs.finished);
    assert_eq!(finished("success"), [false, true]);
    assert_eq!(finished("background_sigterm.resume"), [false, true]);
    assert_eq!(finished("background_short"), [false, true, false, true]);

    let events = Output::recorded("background_short").events();
    let first_result = events.iter().position(|event| event["type"] == "result").unwrap();
    assert!(!replay("background_short")[first_result + 1].finished);
}

#[test]
fn an_error_that_the_cli_reports_is_no_answer() {
    assert_eq!(changes("no_api_key", |signs| signs.answered), [false]);
    assert_eq!(changes("529_first_request", |signs| signs.answered), [false]);
    assert_eq!(changes("thinking", |signs| signs.answered), [false, true]);
}

#[test]
fn the_stage_comes_from_the_latest_call() {
    let output = Output::missing();
    let mut watcher = Watcher::new(Agent::Claude, output.stdout.clone());
    for (tool, input, stage) in [
        ("Edit", json!({"file_path": "/repo/src/csv.rs"}), "Editing csv.rs"),
        ("Bash", json!({"command": "make", "description": "Build\n\x1b[1mit"}), "Build it"),
        ("Bash", json!({"command": "cargo test"}), "Running cargo test"),
        ("mcp__board__move", json!(null), "Using mcp__board__move"),
    ] {
        output.append(line(&call("a", tool, input)));
        assert_eq!(watcher.advance().stage.as_deref(), Some(stage));
    }
}
