//! Spending caps.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say, with};
use serde_json::{Value, json};

use crate::piece::{conversations, expect_failure, launches, night};

/// The CLI's default model costs $4 for a million tokens in.
fn costing(usd: u32, step: Value) -> Value {
    with(step, json!({"usage": {"input_tokens": usd * 250_000}}))
}

#[test]
fn a_task_at_its_cap_gets_a_quarter_more_once() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let dear = vec![bash("echo kept > $REPRISE_TASK.txt"), costing(3, bash("true"))];
    model.script("thrifty", [dear.clone(), vec![commit("thrifty.txt"), say("Done.")]]);
    model.script("lavish", [dear, vec![costing(1, bash("true"))]]);
    let flow = "task_budget_usd = 2\non_failure = 'auto-retry'";
    sandbox.start("p", &night(flow, &["thrifty", "lavish"]));

    let status = sandbox.expect_at_rest("p", "halted: thrifty done, lavish failed");
    model.last_request("thrifty").expect(&["echo kept", "last allowance"]);
    let lavish = &status["tasks"][1];
    expect_failure(lavish, "budget", "$0.5");
    assert_eq!(launches(lavish), [2]);
    assert!((4.0..4.01).contains(&lavish["cost_usd"].as_f64().unwrap()), "{lavish:#}");
}

#[test]
fn the_pieces_cap_counts_running_agents_interrupts_them_and_pauses() {
    let (sandbox, model) = Sandbox::new().with_claude();
    for id in ["a", "b"] {
        let spends = vec![bash("hold start"), costing(2, bash("hold work"))];
        model.script(id, [spends, vec![commit(&format!("{id}.txt")), say("Done.")]]);
    }
    sandbox.start("p", &night("piece_budget_usd = 3", &["a", "b"]));
    sandbox.wait_for_mark("start", 2);
    sandbox.release("start");

    let status = sandbox.expect_at_rest("p", "paused: a pending, b pending");
    assert!((4.0..4.01).contains(&status["cost_usd"].as_f64().unwrap()), "{status:#}");
    sandbox.reprise(&["resume", "p", "--json"]).refused("budget_spent");

    assert!(sandbox.reprise(&["status", "p"]).success().stdout.contains("Raise the Cap"));

    sandbox.reprise(&["config", "p", "piece_budget_usd=9"]).success();
    sandbox.reprise(&["resume", "p"]).success();
    let status = sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!([conversations(&model, "a"), conversations(&model, "b")], [1, 1]);
    assert!((4.0..4.02).contains(&status["cost_usd"].as_f64().unwrap()), "{status:#}");
}
