//! Silence: what is only flagged, and what is interrupted.

use reprise_testkit::claude::{bash, cli, commit, say};
use reprise_testkit::{Process, Sandbox, keeper_of, signal};
use serde_json::{Value, json};

use crate::piece::{act, agents, commands, count_events, launches, live_launch};

fn hang() -> Value {
    json!({"text": "Let me think", "stall": 600})
}

#[track_caller]
fn wait_for_flag(sandbox: &Sandbox, id: &str, flag: bool) -> Value {
    let flagged = || Some(sandbox.task("p", id)).filter(|task| task["stalled"] == flag);
    sandbox.wait_for(&format!("`stalled` is {flag}"), flagged)
}

#[test]
fn a_hung_stream_is_resumed_warm_twice_and_then_goes_to_the_policy() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("echo kept > early.txt"), hang()], vec![hang()]]);
    sandbox.start("p", &agents("stall_after = '2s'", &["a"]));

    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert_eq!(task["failure"]["kind"], "stalled", "{task:#}");
    assert_eq!(launches(task), [3]);
    assert_eq!((&task["recoveries"][0]["count"], &task["retries"]), (&json!(2), &json!(0)));
    let requests = model.requests("a");
    assert!(requests.iter().all(|request| request.conversation == requests[0].conversation));
    model.last_request("a").expect(&["early.txt"]);
    let snapshot = task["attempts"][0]["snapshot"].as_str().unwrap();
    assert_eq!(sandbox.file_at(snapshot, "early.txt").unwrap(), "kept");
}

#[test]
fn a_permanent_helper_does_not_hide_a_stall_from_an_engine_that_adopted_it() {
    let wrapper = format!("sleep 600 & mark-process helper $!; exec '{}' \"$@\"", cli().display());
    let (sandbox, model) = Sandbox::new().with_pasta().with_script("claude", &wrapper).with_model();
    model.script("a", [vec![bash("hold a"), hang()], vec![commit("a.txt"), say("Done.")]]);
    sandbox.start("p", &agents("stall_after = '2s'", &["a"]));
    sandbox.wait_for_mark("a", 1);
    sandbox.kill_engine("KILL");
    sandbox.release("a");

    let task = &sandbox.expect_at_rest("p", "review: a done")["tasks"][0];
    assert_eq!(task["recoveries"][0]["kind"], "stalled", "{task:#}");
    assert_eq!(launches(task).len(), 1);
    assert!(!sandbox.processes("helper", 2).iter().any(Process::is_running));
}

/// Each silence lasts three times `stall_after`.
#[test]
fn a_silent_build_a_waiting_tool_and_a_detached_build_are_left_alone() {
    let build = r#"perl -e 'while (time < $^T + 9) { $n++ for 1..2e5; select "", "", "", 0.05 }'"#;
    let sandbox = Sandbox::new().with_pasta().with_tool("perl").with_script("build", build);
    let (sandbox, model) = sandbox.with_script("detach", "sleep 600 >&- 2>&- &").with_claude();
    let slow_reply = json!({"text": "Done.", "delay": 9});
    model.script("busy", [vec![bash("build"), commit("busy.txt"), say("Done.")]]);
    model.script("waits", [vec![bash("sh -c 'sleep 9'"), commit("waits.txt"), say("Done.")]]);
    model.script("detached", [vec![bash("detach"), commit("detached.txt"), slow_reply]]);
    sandbox.start("p", &agents("stall_after = '3s'\nparallel = 3", &["busy", "waits", "detached"]));

    let status = sandbox.expect_at_rest("p", "review: busy done, waits done, detached done");
    for task in status["tasks"].as_array().unwrap() {
        assert_eq!(launches(task), [1], "{task:#}");
    }
    assert!(count_events(&sandbox, "task_silent") > 0);
}

/// The real CLI cannot be made to compute in its own process, so a script stands in for it.
#[test]
fn a_silent_agent_is_only_flagged_while_it_computes_or_has_no_keeper() {
    let agent = r#"case $REPRISE_TASK in
        busy) exec perl -e 'while (1) { $n++ for 1..1e6; select "", "", "", 0.05 }' ;;
        orphan) mark orphan; exec sleep 600 ;;
    esac"#;
    let (sandbox, _model) =
        Sandbox::new().with_pasta().with_tool("perl").with_script("claude", agent).with_model();
    let file = agents("stall_after = '3s'\nparallel = 3", &["busy", "orphan"]);
    sandbox.start("p", &(file + "[[task]]\nid = 'clock'\ncommand = 'sleep 8'\n"));
    sandbox.wait_for_mark("orphan", 1);
    signal(keeper_of(&live_launch(&sandbox, "orphan")), "KILL");

    sandbox.expect_soon("p", "running: busy running, orphan running, clock done");
    for id in ["busy", "orphan"] {
        let task = wait_for_flag(&sandbox, id, true);
        assert_eq!((launches(&task), &task["recoveries"]), (vec![1], &json!([])), "{task:#}");
    }
}

#[test]
fn a_silent_command_is_flagged_until_it_speaks_and_never_interrupted() {
    let sandbox = Sandbox::new().with_pasta();
    let command = "hold silent; until released talking; do echo Working; sleep 0.2; done";
    sandbox.start("p", &commands("stall_after = '2s'", &[("a", command)]));
    let since = wait_for_flag(&sandbox, "a", true)["silent_since"].clone();
    sandbox.kill_engine("KILL");
    assert_eq!(sandbox.task("p", "a")["silent_since"], since);

    sandbox.release("silent");
    assert!(wait_for_flag(&sandbox, "a", false)["silent_since"].is_null());
    assert_eq!(count_events(&sandbox, "task_silent"), 1);
    sandbox.release("talking");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [1]);
}

/// To the engine, being suspended is the same as the machine's sleep.
#[test]
fn time_for_which_the_engine_slept_is_no_silence() {
    let sandbox = Sandbox::new().with_pasta();
    let engine = act(&sandbox, "engine start")["pid"].clone();
    let nap = format!("sleep 1; kill -STOP {engine}; sleep 9; kill -CONT {engine}; sleep 1");
    sandbox.run("p", &commands("stall_after = '8s'\nsandbox = 'off'", &[("a", &nap)])).success();
    assert_eq!(count_events(&sandbox, "task_silent"), 0);
}
