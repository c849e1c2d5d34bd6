//! Nudges to the real CLI, and what a new engine makes of a transcript that it finds half written.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{Model, bash, commit, say};
use serde_json::json;

use crate::piece::{act, agents, count_events, launches, live_launch, send_live};

const NUDGE: &str = "Use-tabs-not-spaces";

/// The task holds in a first tool call, and again in a second.
fn start_holding() -> (Sandbox, Model) {
    let (sandbox, model) = Sandbox::new().with_claude();
    let rest = vec![bash("hold second"), commit("a.txt"), say("Done.")];
    model.script("a", [[vec![bash("hold first")], rest.clone()].concat(), rest]);
    sandbox.start("p", &agents("", &["a"]));
    sandbox.wait_for_mark("first", 1);
    (sandbox, model)
}

#[track_caller]
fn expect_it_arrived_once(sandbox: &Sandbox, model: &Model, launch_count: u64) {
    let task = &sandbox.expect_at_rest("p", "review: a done")["tasks"][0];
    assert_eq!((launches(task), &task["inbox"]), (vec![launch_count], &json!([])));
    assert_eq!(model.last_request("a").history.matches(NUDGE).count(), 1);
    assert_eq!(count_events(sandbox, "nudge_received"), 1);
}

#[test]
fn a_nudge_reaches_a_live_turn_and_has_its_receipt_before_the_turn_ends() {
    let (sandbox, model) = start_holding();
    send_live(&sandbox, &format!("nudge p a {NUDGE}"));
    assert_eq!(sandbox.task("p", "a")["inbox"], json!([NUDGE]));
    sandbox.release("first");
    sandbox.wait_for_mark("second", 1);
    model.last_request("a").expect(&[NUDGE]);
    sandbox.wait_until("it has its receipt", || sandbox.task("p", "a")["inbox"] == json!([]));
    sandbox.release("second");
    expect_it_arrived_once(&sandbox, &model, 1);
}

#[test]
fn a_nudge_that_waits_in_the_inbox_reaches_the_next_launch() {
    let (sandbox, model) = start_holding();
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest("p", "halted: a stopped");
    act(&sandbox, &format!("nudge p a {NUDGE}"));
    assert_eq!(sandbox.expect_now("p", "halted: a stopped")["tasks"][0]["inbox"], json!([NUDGE]));
    sandbox.release("second");
    act(&sandbox, "continue p a");
    expect_it_arrived_once(&sandbox, &model, 2);
}

#[test]
fn a_nudge_arrives_once_however_often_the_engine_dies_and_the_cli_exits_without_one() {
    let (sandbox, model) = start_holding();
    sandbox.kill_engine("KILL");
    send_live(&sandbox, &format!("nudge p a {NUDGE}"));
    sandbox.kill_engine("KILL");
    let launch = live_launch(&sandbox, "a");
    sandbox.kill_engine("KILL");
    sandbox.release("first");
    sandbox.wait_for_mark("second", 1);
    act(&sandbox, "engine start");
    sandbox.kill_engine("KILL");
    sandbox.release("second");
    sandbox.wait_until("the CLI has exited", || launch.exit().is_some());
    expect_it_arrived_once(&sandbox, &model, 1);
}

#[test]
fn a_loop_that_passed_while_no_engine_ran_starts_no_wrap_up() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let mut again = bash("cat README.md");
    again["times"] = json!(5);
    let steps = vec![bash("hold first"), again, commit("a.txt"), bash("hold second"), say("Done.")];
    model.script("a", [steps]);
    sandbox.start("p", &agents("", &["a"]));
    sandbox.wait_for_mark("first", 1);
    sandbox.kill_engine("KILL");
    sandbox.release("first");
    sandbox.wait_for_mark("second", 1);

    let has_caught_up = || sandbox.task("p", "a")["stage"].is_string();
    sandbox.wait_until("the new engine has read the transcript", has_caught_up);
    sandbox.release("second");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [1]);
    assert_eq!(count_events(&sandbox, "wrap_up_started"), 0);
}
