use reprise_agents::LiveStatus;
use serde_json::json;

use crate::files::{Output, call, line};

/// The signs after each event of a recording, which arrives in two halves.
pub fn replay(case: &str) -> Vec<LiveStatus> {
    let output = Output::missing();
    let mut watcher = output.watcher();
    let mut status = vec![watcher.advance(&mut || None)];
    for event in Output::recorded(case).events() {
        let line = line(&event);
        let (head, tail) = line.as_bytes().split_at(line.len() / 2);
        output.append(head);
        assert_eq!(Some(&watcher.advance(&mut || None)), status.last());
        output.append(tail);
        status.push(watcher.advance(&mut || None));
    }
    status
}

fn changes<T: PartialEq>(case: &str, pick: impl Fn(LiveStatus) -> T) -> Vec<T> {
    let mut values: Vec<_> = replay(case).into_iter().map(pick).collect();
    values.dedup();
    values
}

#[test]
fn a_launch_is_finished_only_when_nothing_runs_in_the_background() {
    let finished = |case| changes(case, |status| status.finished);
    assert_eq!(finished("success"), [false, true]);
    assert_eq!(finished("background_sigterm.resume"), [false, true]);
    assert_eq!(finished("background_short"), [false, true, false, true]);

    let events = Output::recorded("background_short").events();
    let first_result = events.iter().position(|event| event["type"] == "result").unwrap();
    assert!(!replay("background_short")[first_result + 1].finished);
}

#[test]
fn an_error_that_the_cli_reports_is_no_answer() {
    assert_eq!(changes("no_api_key", |status| status.answered), [false]);
    assert_eq!(changes("529_first_request", |status| status.answered), [false]);
    assert_eq!(changes("thinking", |status| status.answered), [false, true]);
}

#[test]
fn the_stage_comes_from_the_latest_call() {
    let output = Output::missing();
    let mut watcher = output.watcher();
    for (tool, input, stage) in [
        ("Edit", json!({"file_path": "/repo/src/csv.rs"}), "Editing csv.rs"),
        ("Bash", json!({"command": "make", "description": "Build\n\x1b[1mit"}), "Build it"),
        ("Bash", json!({"command": "cargo test"}), "Running cargo test"),
        ("mcp__board__move", json!(null), "Using mcp__board__move"),
    ] {
        output.append(line(&call("a", tool, input)));
        assert_eq!(watcher.advance(&mut || None).stage.as_deref(), Some(stage));
    }
}

#[test]
fn a_tool_runs_from_its_call_to_its_result_or_for_as_long_as_it_is_in_the_background() {
    assert_eq!(changes("long_tool", |status| status.tool_running), [false, true, false]);
    assert_eq!(changes("background_sigterm", |status| status.tool_running)[..2], [false, true]);
    assert_eq!(changes("stall_default", |status| status.tool_running).last(), Some(&false));
}
