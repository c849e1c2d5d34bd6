//! What the engine does by itself before the policy is asked, and what follows when that runs out.

use reprise_testkit::claude::{api_error, bash, commit, content_filter, overloaded, say};
use reprise_testkit::{Sandbox, is_running, signal};
use serde_json::{Value, json};

use crate::piece::{conversations, expect_failure, launches, live_pid, night, recoveries};

#[test]
fn a_temporary_error_is_resumed_five_times_and_then_meets_the_policy() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![overloaded()]]);
    let task = &sandbox.run("p", &night("", &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "turn_temporary", "Still so after 5 resumes");
    assert_eq!((launches(task), recoveries(task)), (vec![6], "turn_temporary 5".into()));
    assert_eq!((conversations(&model, "a"), &task["retries"]), (1, &json!(0)));
}

#[test]
fn what_would_only_happen_again_gets_no_first_step() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("filtered", [vec![content_filter()]]);
    model.script("unknown", [vec![api_error(404, "not_found_error", "model: nope")]]);
    let status = sandbox.run("p", &night("", &["filtered", "unknown"])).exits(1).json();
    for (at, kind) in ["turn_content_filter", "turn_error"].into_iter().enumerate() {
        expect_failure(&status["tasks"][at], kind, "");
        assert_eq!(launches(&status["tasks"][at]), [1]);
    }
}

#[test]
fn a_failed_setup_starts_no_agent_and_is_not_retried() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let flow = "on_failure = 'auto-retry'\nsetup = 'echo no compiler; exit 9'";
    let task = &sandbox.run("p", &night(flow, &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "setup_failed", "no compiler");
    assert!(launches(task) == [0] && model.requests("a").is_empty(), "{task:#}");
}

/// Ends the keeper and then the agent, so that no record of the exit is left.
fn cut_the_power(sandbox: &Sandbox) {
    let agent = live_pid(sandbox, "a");
    let launch = sandbox.launches().into_iter().find(|launch| launch.pid() == Some(agent));
    let record = std::fs::read(launch.unwrap().stdout_path().with_file_name("keeper.json"));
    let keeper =
        serde_json::from_slice::<Value>(&record.unwrap()).unwrap()["pid"].as_u64().unwrap();
    signal(keeper as u32, "KILL");
    sandbox.wait_until("the keeper is gone", || !is_running(keeper as u32));
    signal(agent, "KILL");
}

#[test]
fn an_agent_lost_to_a_shutdown_goes_on_three_times() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("echo {n} >> early.txt; hold a")]]);
    sandbox.start("p", &night("", &["a"]));
    for launch in 1..=4 {
        sandbox.wait_for_mark("a", launch);
        cut_the_power(&sandbox);
    }
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "lost", "Still so after 3 resumes");
    let snapshot = task["attempts"].as_array().unwrap().last().unwrap()["snapshot"].as_str();
    assert_eq!(sandbox.file_at(snapshot.unwrap(), "early.txt").unwrap(), "1\n2\n3\n4");
    assert_eq!(launches(task).iter().sum::<u64>(), 4);
}

#[test]
fn an_agent_that_changed_nothing_is_told_so_once() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("heeds", [vec![say("Done!")], vec![commit("a.txt"), say("Now it is.")]]);
    model.script("insists", [vec![say("Done!")]]);
    sandbox.start("p", &night("", &["heeds", "insists"]));
    let status = sandbox.expect_at_rest("p", "halted: heeds done, insists failed");
    model.last_request("heeds").expect(&["Done!", "without a change in the worktree"]);
    expect_failure(&status["tasks"][1], "no_changes", "Still so after 1 resume");
    assert_eq!(launches(&status["tasks"][1]), [2]);
}

#[test]
fn at_the_turn_ceiling_a_new_conversation_takes_over_on_the_new_tip_twice() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first = vec![commit("a.txt"), bash("echo draft > draft.txt; hold a")];
    model.script("a", [first, vec![bash("cat other.txt draft.txt; echo {n}")]]);
    let other = "[[task]]\nid = 'other'\ncommand = 'hold other; echo landed meanwhile > other.txt'";
    sandbox.start("p", &(night("max_turns = 2", &["a"]) + other));
    sandbox.wait_for_mark("a", 1);
    sandbox.release("other");
    sandbox.expect_soon("p", "running: a running, other done");
    sandbox.release("a");

    let task = &sandbox.expect_at_rest("p", "halted: a failed, other done")["tasks"][0];
    expect_failure(task, "turn_ceiling", "Still so after 2 handoffs");
    assert_eq!((launches(task), conversations(&model, "a")), (vec![1, 1, 1], 3));
    let note = task["attempts"][0]["handoff"].as_str().unwrap();
    assert!(note.contains("Add a.txt") && note.contains("- draft.txt"), "{note}");
    model.requests("a")[3].expect(&["Do a.", note, "landed meanwhile\ndraft"]);
}

#[test]
fn a_red_gate_runs_once_more_and_then_gets_repair_rounds_with_its_output() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let done = vec![commit("work.txt"), say("Done.")];
    model.script("mends", [done, vec![commit("mends.ok"), say("Mended.")]]);
    model.script("cannot", [vec![commit("other.txt"), say("Done.")], vec![say("I cannot.")]]);
    let gate = "mark \"gate-$REPRISE_TASK\"; [ -f \"$REPRISE_TASK.ok\" ] && exit; \
                echo cause $((6 * 7)); for i in 1 2 3 4 5 6; do echo a; echo b; done; exit 1";
    let gate = format!("[ -n \"$REPRISE_TASK\" ] || exit 0; {gate}");
    sandbox.start("p", &night(&format!("batch = 1\ngate = '{gate}'"), &["mends", "cannot"]));

    let status = sandbox.expect_at_rest("p", "halted: mends done, cannot failed");
    model.last_request("mends").expect(&["Add work.txt", "failed the gate", "cause 42"]);
    assert_eq!(sandbox.marks("gate-mends").len(), 3);
    assert_eq!(recoveries(&status["tasks"][0]), "gate_failed 1");
    expect_failure(&status["tasks"][1], "gate_failed", "Still so after 2 repair rounds");
    assert_eq!(launches(&status["tasks"][1]), [3]);
}

/// Task `a` writes the file that another task lands first, and is then asked to repair that.
fn after_a_conflict(repair: Vec<Value>, states: &str) -> (Sandbox, Value) {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![commit("both.txt"), bash("hold a"), say("Done.")], repair]);
    let other = "[[task]]\nid = 'other'\ncommand = 'hold other; echo theirs > both.txt'";
    sandbox.start("p", &(night("", &["a"]) + other));
    sandbox.wait_for_mark("a", 1);
    sandbox.release("other");
    sandbox.expect_soon("p", "running: a running, other done");
    sandbox.release("a");
    let task = sandbox.expect_at_rest("p", states)["tasks"][0].clone();
    let history = model.last_request("a").history;
    let (_, evidence) = history.split_once("could not be put cleanly").unwrap();
    assert!(evidence.contains("both.txt") && evidence.contains("git rebase reprise/p"));
    (sandbox, task)
}

#[test]
fn a_conflict_that_is_resolved_by_a_rebase_or_by_a_merge_lands_and_does_not_come_back() {
    for (begin, end) in
        [("rebase", "-c core.editor=true rebase --continue"), ("merge", "commit --no-edit")]
    {
        let resolve = format!("git {begin} reprise/p; echo both > both.txt; git add -A; git {end}");
        let (sandbox, task) =
            after_a_conflict(vec![bash(&resolve), say("Resolved.")], "review: a done, other done");
        assert_eq!(sandbox.landed("p", "both.txt").unwrap(), "both", "{begin}");
        assert_eq!((launches(&task), recoveries(&task)), (vec![2], "conflict 1".into()));
    }
}

#[test]
fn a_conflict_that_outlasts_its_repair_rounds_does_not_land() {
    let (sandbox, task) = after_a_conflict(vec![say("No.")], "halted: a failed, other done");
    expect_failure(&task, "conflict", "Still so after 2 repair rounds");
    assert_eq!(
        (launches(&task), sandbox.landed("p", "both.txt").unwrap()),
        (vec![3], "theirs".into())
    );
}
