//! Nothing runs for ever, and nothing runs twice on top of itself.

use reprise_testkit::claude::{bash, commit, say};
use reprise_testkit::{Sandbox, keeper_of, signal};
use serde_json::{Value, json};

use crate::piece::{EAGER, act, agents, commands, launches, live_launch, send_live};

#[test]
fn a_command_is_stopped_gracefully_at_its_timeout_and_the_policy_applies() {
    let sandbox = Sandbox::new().with_pasta();
    let endless = "trap 'mark asked; exit 0' TERM INT; echo work >> a; sleep 100000 & wait";
    let file = commands(
        &format!("{EAGER}\nmax_retries = 1\ntask_timeout = '2s'"),
        &[("a", endless), ("b", "sleep 3; touch b")],
    );
    sandbox.start("p", &(file + "task_timeout = '1h'\n"));

    let task = &sandbox.expect_at_rest("p", "halted: a failed, b done")["tasks"][0];
    assert_eq!(
        (&task["failure"]["kind"], launches(task)),
        (&json!("timed_out"), vec![1, 1]),
        "{task:#}"
    );
    assert_eq!(sandbox.marks("asked").len(), 2);
    assert_eq!(
        sandbox.file_at(task["attempts"][0]["snapshot"].as_str().unwrap(), "a").unwrap(),
        "work"
    );
}

#[test]
fn an_agent_is_stopped_at_its_timeout_even_while_no_engine_runs() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("touch kept; hold a")]]);
    sandbox.start("p", &agents("task_timeout = '20s'", &["a"]));
    sandbox.wait_for_mark("a", 1);
    let launch = live_launch(&sandbox, "a");
    sandbox.kill_engine("KILL");
    sandbox.wait_until("the keeper has stopped it", || launch.exit().is_some());

    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert_eq!(task["failure"]["kind"], "timed_out", "{task:#}");
    assert!(sandbox.file_at(task["attempts"][0]["snapshot"].as_str().unwrap(), "kept").is_some());
}

#[track_caller]
fn wait_for_need(sandbox: &Sandbox) -> Value {
    let need = || act(sandbox, "needs-you").pointer("/pieces/0/needs/0").cloned();
    sandbox.wait_for("something needs a person", need)
}

#[test]
fn a_silent_command_needs_a_person_until_it_ends() {
    let sandbox = Sandbox::new().with_pasta();
    sandbox.start("p", &commands("stall_after = '1s'", &[("a", "sleep 100000")]));
    let need = wait_for_need(&sandbox);
    assert_eq!((&need["kind"], &need["button"]), (&json!("silent"), &json!("Stop")), "{need}");
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest("p", "halted: a stopped");
    assert_eq!(wait_for_need(&sandbox)["kind"], "stopped");
}

/// The real CLI writes such a line only every 30 seconds, so a script stands in for it.
#[test]
fn keep_alive_lines_do_not_hide_a_silence() {
    let agent =
        r#"[ "$1" = --version ] || while sleep 0.2; do echo '{"type":"tool_progress"}'; done"#;
    let (sandbox, _model) = Sandbox::new().with_pasta().with_script("claude", agent).with_model();
    sandbox.start("p", &agents("stall_after = '2s'", &["a"]));
    sandbox.wait_until("its silence is noticed", || {
        let task = sandbox.task("p", "a");
        task["stalled"] == true || task["recoveries"][0]["kind"] == "stalled"
    });
}

#[test]
fn endless_output_is_stopped_with_that_cause_in_a_command_setup_and_a_gate() {
    let sandbox = Sandbox::new().with_pasta().with_tool("yes");
    for (name, flow, command) in [
        ("p", "", "yes >&2"),
        ("q", "setup = 'yes'", "true"),
        ("r", "gate = '[ ! -e a ] || yes'", "touch a"),
    ] {
        sandbox.start(name, &commands(flow, &[("a", command)]));
        let failure = &sandbox.expect_at_rest(name, "halted: a failed")["tasks"][0]["failure"];
        assert!(failure["reason"].as_str().unwrap().contains("output"), "{failure}");
        act(&sandbox, &format!("delete {name} --yes"));
    }
}

#[test]
fn a_command_whose_outcome_was_lost_runs_again_from_where_it_began() {
    let sandbox = Sandbox::new().with_pasta();
    let command = "echo row >> ledger; git add -A; git commit -qm Row; echo row >> loose; hold a";
    sandbox.start("p", &commands(EAGER, &[("a", command)]));
    sandbox.wait_for_mark("a", 1);
    signal(keeper_of(&live_launch(&sandbox, "a")), "KILL");
    sandbox.release("a");

    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.marks("a").len(), 2);
    assert_eq!(["ledger", "loose"].map(|file| sandbox.landed("p", file).unwrap()), ["row", "row"]);
}

#[test]
fn a_nudge_reaches_a_turn_that_follows_the_first_result() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let mut background = bash("hold background");
    background["input"]["run_in_background"] = json!(true);
    let later = vec![bash("hold later"), commit("a.txt"), say("Done.")];
    model.script(
        "a",
        [
            [vec![background, say("I will wait.")], later].concat(),
            vec![commit("a.txt"), say("Done.")],
        ],
    );
    sandbox.start("p", &agents("", &["a"]));
    let stdout = live_launch(&sandbox, "a").stdout_path();
    sandbox.wait_until("the first turn is over", || {
        std::fs::read_to_string(&stdout).unwrap().contains(r#""type":"result""#)
    });
    sandbox.release("background");
    sandbox.wait_for_mark("later", 1);

    send_live(&sandbox, "nudge p a Use-tabs");
    sandbox.release("later");
    assert_eq!(
        launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]),
        [1],
        "{}",
        sandbox.reprise(&["events", "p"])
    );
    model.last_request("a").expect(&["Use-tabs"]);
}
