//! The limits that are enforced on a live agent, from its transcript.

use reprise_core::StopReason;
use reprise_testkit::Sandbox;
use reprise_testkit::claude::bash;
use serde_json::json;

use crate::piece::{agents, live_launch, send_live};

#[test]
fn agents_that_reach_a_pieces_cap_only_together_are_interrupted_in_mid_turn() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let mut dear = bash("hold all");
    dear["usage"] = json!({"input_tokens": 100_000});
    for id in ["a", "b"] {
        model.script(id, [vec![dear.clone()]]);
    }
    sandbox.start("gauge", &agents("", &["a"]));
    let live_cost = || sandbox.status("gauge")["cost_usd"].as_f64().filter(|usd| *usd > 0.0);
    let one = sandbox.wait_for("a live turn shows its cost", live_cost);

    sandbox.start("p", &agents(&format!("piece_budget_usd = {}", one * 1.5), &["a", "b"]));
    let status = sandbox.expect_at_rest("p", "paused: a pending, b pending");
    assert!(status["cost_usd"].as_f64().unwrap() >= one * 1.5, "{status:#}");
    sandbox.expect_now("gauge", "running: a running");
}

#[test]
fn a_wrap_up_gets_five_calls_counted_across_engines_and_is_stopped_at_the_sixth() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let calls: Vec<_> = (1..=6).map(|n| bash(&format!("hold call-{n}"))).collect();
    model.script("a", [[vec![bash("hold first")], calls.clone()].concat(), calls]);
    sandbox.start("p", &agents("", &["a"]));
    sandbox.wait_for_mark("first", 1);
    let launch = live_launch(&sandbox, "a");
    send_live(&sandbox, "wrap-up p a");
    for name in ["first", "call-1", "call-2", "call-3", "call-4"] {
        sandbox.release(name);
    }
    sandbox.wait_for_mark("call-5", 1);
    sandbox.kill_engine("KILL");
    sandbox.expect_now("p", "running: a running");
    assert!(!launch.was_asked_to_stop());

    sandbox.release("call-5");
    sandbox.expect_at_rest("p", "halted: a stopped");
    assert_eq!(launch.exit().unwrap().stopped_for, Some(StopReason::WrapUpSpent));
}
