//! The CLI's events through the loop detector. Its thresholds are tested where it is.

use std::fs;

use reprise_agents::LiveStatus;
use reprise_core::flow::Agent;
use serde_json::{Value, json};

use crate::files::{Output, answer, call, completed, init, line, recordings};

/// As a live launch shows them, in a worktree that stays untouched.
fn status(events: impl IntoIterator<Item = Value>) -> LiveStatus {
    let output = Output::missing();
    let mut watcher = output.watcher();
    let look = |event| {
        output.append(line(&event));
        watcher.advance(&mut || Some((0, true)))
    };
    events.into_iter().map(look).fold(LiveStatus::default(), |_, latest| latest)
}

fn used(tool: &str, input: Value, output: &str) -> Vec<Value> {
    vec![call("id", tool, input), answer("id", output)]
}

fn ran(command: &str, times: usize) -> Vec<Value> {
    let run = |n| used("Bash", json!({"command": command, "description": format!("Try {n}")}), "");
    (0..times).flat_map(run).collect()
}

#[test]
fn of_all_the_recordings_only_those_that_repeat_a_call_are_loops() {
    let names =
        fs::read_dir(recordings(Agent::CLAUDE)).unwrap().map(|file| file.unwrap().file_name());
    let cases =
        names.filter_map(|name| Some(name.to_str()?.strip_suffix(".stdout.jsonl")?.to_owned()));
    let looping = cases.filter(|case| status(Output::recorded(case).events()).looping.is_some());
    let mut looping: Vec<_> = looping.collect();
    looping.sort();
    assert_eq!(looping, ["json_schema.invalid", "read_loop"]);
}

#[test]
fn a_command_that_waits_or_polls_may_repeat() {
    for (command, is_loop) in [
        ("cargo test 2>&1 | tail -5", true),
        ("grep -r sleep src", true),
        ("sleep 30; cat build.log", false),
        ("for i in 1 2; do sleep 5; done; ls out", false),
        ("cd build && tail -n 3 log", false),
        ("gh run view 12", false),
    ] {
        assert_eq!(status(ran(command, 6)).looping.is_some(), is_loop, "{command}");
    }
    let tasks = json!({"type": "system", "subtype": "background_tasks_changed", "tasks": [{}]});
    let read_log = vec![used("Read", json!({"file_path": "/tmp/b1.output"}), ""); 6].concat();
    for start in [vec![tasks], ran("nohup make > log 2>&1 &", 1)] {
        assert_eq!(status([start, ran("ls out", 6), read_log.clone()].concat()).looping, None);
    }
}

#[test]
fn a_reply_that_echoes_the_recorded_compaction_is_a_loop() {
    let mut events = Output::recorded("400_prompt_too_long_once").events();
    let summary = events.iter().find(|event| event["isSynthetic"] == true).unwrap();
    let echo = completed(summary["message"]["content"][0]["text"].as_str().unwrap());
    *events.last_mut().unwrap() = echo;
    assert!(status(events).looping.unwrap().contains("only repeated the summary"));
}

#[test]
fn a_backlog_does_not_fire_on_a_run_that_has_ended_or_that_changed_files() {
    for (after, untouched, is_loop) in
        [(ran("ls", 1), true, false), (vec![], false, false), (vec![], true, true)]
    {
        let output = Output::of_events([vec![init()], ran("make", 9), after].concat());
        let status = output.watcher().advance(&mut || Some((1, untouched)));
        assert_eq!(status.looping.is_some(), is_loop);
    }
}

/// In the form in which the CLI saves a session: no `init`, no `result`, and side chains.
fn saved(events: Vec<Value>, is_subagents: bool) -> Vec<Value> {
    let save = |mut event: Value| {
        (event["isSidechain"], event["cwd"]) = (is_subagents.into(), "/repo".into());
        event
    };
    events.into_iter().map(save).collect()
}

fn plan(step: u32) -> Vec<Value> {
    used("TodoWrite", json!({"todos": [{"content": step}]}), "Noted.")
}

#[test]
fn an_honest_run_may_find_nothing_again_and_again_and_first_write_at_its_eleventh_call() {
    let patterns = ["Makefile", "*.toml", "*.lock", "LICENSE", "src/*", "docs/*", "*"];
    let search = |pattern| call(pattern, "Glob", json!({"pattern": pattern}));
    let searches = [patterns.map(search), patterns.map(|id| answer(id, "No files found"))].concat();
    let mut write = used("Write", json!({"file_path": "/repo/NOTES.md"}), "Not permitted.");
    write[1]["message"]["content"][0]["is_error"] = true.into();
    let events = [plan(1), ran("ls", 1), searches, plan(2), write, plan(3)].concat();
    assert_eq!(status(saved(events, false)).looping, None);
}

#[test]
fn an_honest_run_may_send_subagents_to_read_the_same_file_and_first_write_at_its_eighteenth_call() {
    let read = || used("Read", json!({"file_path": "/repo/Cargo.toml"}), &"x".repeat(1200));
    let delegate = |topic: u32| {
        let events = saved(used("Task", json!({"prompt": topic}), "Found."), false);
        [&events[..1], &saved(read(), true).iter().map(renamed).collect::<Vec<_>>(), &events[1..]]
            .concat()
    };
    let opening = [plan(1), used("Glob", json!({"pattern": "*.md"}), "No files found"), plan(2)];
    let closing = [plan(3), read(), used("Edit", json!({"file_path": "/repo/a.rs"}), "Done.")];
    let middle = (0..6).flat_map(delegate).collect();
    let end =
        status([saved(opening.concat(), false), middle, saved(closing.concat(), false)].concat());
    assert_eq!((end.warning, end.looping), (None, None));
}

/// Gives a call an id apart from that of the call that it is made within.
fn renamed(event: &Value) -> Value {
    serde_json::from_str(&event.to_string().replace(r#":"id""#, r#":"inner""#)).unwrap()
}
