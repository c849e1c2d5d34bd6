//! The CLI's process: killed, interrupted, waiting, or slow to leave.

use reprise_testkit::claude::{bash, cli, commit, say};
use reprise_testkit::{Sandbox, signal};
use serde_json::{Value, json};

use crate::piece::{Transcript, act, expect_failure, file, launches, live_pid, night, offers};

fn in_background(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command, "run_in_background": true}})
}

fn wait_for_result(sandbox: &Sandbox) {
    sandbox.wait_until("the turn has its result", || {
        let output = |launch: &reprise_host::Launch| std::fs::read_to_string(launch.stdout_path());
        sandbox.launches().iter().flat_map(output).any(|text| text.contains(r#""type":"result""#))
    });
}

#[test]
fn a_crash_keeps_the_work_and_a_retry_builds_on_it() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first = vec![bash("echo kept > early.txt; mark-process tool $$; hold a")];
    model.script("a", [first, vec![commit("a.txt"), say("Done.")]]);
    sandbox.start("p", &night("", &["a"]));
    sandbox.wait_for_mark("a", 1);
    signal(live_pid(&sandbox, "a"), "KILL");

    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "crashed", "SIGKILL");
    assert!(task["actions"][0] == "retry" && !offers(task, "continue"), "{task:#}");
    let snapshot = task["attempts"][0]["snapshot"].as_str().unwrap();
    assert_eq!(sandbox.file_at(snapshot, "early.txt").unwrap(), "kept");
    assert!(!sandbox.processes("tool", 1)[0].is_running());

    act(&sandbox, "retry", "a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [1, 1]);
    assert_eq!(sandbox.landed("p", "early.txt").unwrap(), "kept");
    model.last_request("a").expect(&["Do a.", "attempted before"]);
    Transcript::of(&sandbox, &["p", "a", "--attempt", "1"])
        .expect(&[("tool", "hold a"), ("notice", "SIGKILL")]);
}

#[test]
fn an_interrupt_from_outside_is_a_crash_although_the_cli_exits_0() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![commit("a.txt"), bash("hold a")]]);
    sandbox.start("p", &file("", &["a"]));
    sandbox.wait_for_mark("a", 1);
    signal(live_pid(&sandbox, "a"), "INT");

    let status = sandbox.expect_at_rest("p", "halted: a failed");
    expect_failure(&status["tasks"][0], "crashed", "interrupted");
    assert_eq!(sandbox.landed("p", "a.txt"), None);
}

#[test]
fn a_turn_that_ends_before_its_background_command_is_not_the_end() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let late = in_background("hold a; echo late > late.txt");
    model.script("a", [vec![commit("a.txt"), late, say("Waiting."), say("It ended.")]]);
    sandbox.start("p", &file("", &["a"]));
    wait_for_result(&sandbox);
    sandbox.expect_now("p", "running: a running");

    sandbox.release("a");
    let status = sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(status["tasks"][0]["attempts"][0]["summary"], "It ended.");
    assert_eq!(sandbox.landed("p", "late.txt").unwrap(), "late");
}

#[test]
fn a_signal_while_a_background_command_runs_voids_the_result() {
    for name in ["TERM", "INT"] {
        let (sandbox, model) = Sandbox::new().with_claude();
        model.script("a", [vec![commit("a.txt"), in_background("hold a"), say("Done.")]]);
        sandbox.start("p", &file("", &["a"]));
        wait_for_result(&sandbox);
        signal(live_pid(&sandbox, "a"), name);

        let status = sandbox.expect_at_rest("p", "halted: a failed");
        expect_failure(&status["tasks"][0], "crashed", "");
        assert_eq!(sandbox.landed("p", "a.txt"), None);
    }
}

/// The CLI cannot be made to linger, so a wrapper runs it and then stays.
#[test]
fn a_cli_that_stays_after_its_result_is_stopped_and_the_result_stands() {
    let wrapper =
        format!("'{}' \"$@\"; mark-process wrapper $$; exec hold lingering", cli().display());
    let (sandbox, model) = Sandbox::new().with_script("claude", &wrapper).with_model();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("", &["a"])).success();
    assert_eq!(sandbox.landed("p", "a.txt").unwrap(), "work");
    assert!(!sandbox.processes("wrapper", 1)[0].is_running());
}

/// The CLI gives its own children other outputs, so a wrapper starts this one.
#[test]
fn a_process_that_holds_the_output_open_is_ended_and_the_result_stands() {
    let wrapper =
        format!("hold grandchild & mark-process pid $!; exec '{}' \"$@\"", cli().display());
    let (sandbox, model) = Sandbox::new().with_script("claude", &wrapper).with_model();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("", &["a"])).success();
    assert!(!sandbox.processes("pid", 1)[0].is_running());
}
