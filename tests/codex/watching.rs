//! The limits that Reprise keeps for Codex while it runs.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{say, with};
use reprise_testkit::codex::{OWN_MODEL, commit, scripted_shell, shell};
use serde_json::json;

use crate::file;
use crate::piece::{conversations, expect_failure, recoveries};

#[test]
fn codex_is_stopped_at_its_turns_at_its_tokens_and_when_it_stalls() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let costly = with(shell("echo {n} > b.txt"), json!({"usage": {"output_tokens": 30_000}}));
    model.script("turns", [vec![shell("echo {n} > a.txt")]]);
    model.script("tokens", [vec![costly, shell("sleep 600")]]);
    let flow =
        "ride_out = false\npermissions = 'bypass'\nmax_turns = 4\ntask_budget_tokens = 25000";
    let status = sandbox.run("p", &file(flow, &["turns", "tokens"])).exits(1).json();
    expect_failure(&status["tasks"][0], "turn_ceiling", "`max_turns` is 4");
    expect_failure(&status["tasks"][1], "budget", "25000 tokens");

    // The helper that runs its scripts stays alive, and is no tool at work.
    model.script("silent", [vec![scripted_shell("true"), json!({"stall": 600})]]);
    let flow = &format!("ride_out = false\nstall_after = '2s'\nmodel = '{OWN_MODEL}'");
    let status = sandbox.run("q", &file(flow, &["silent"])).exits(1).json();
    expect_failure(&status["tasks"][0], "stalled", "Codex was silent");
}

#[test]
fn a_loop_is_stopped_and_a_new_conversation_takes_over() {
    let (sandbox, model) = Sandbox::new().with_codex();
    model.script("a", [vec![shell("cat README.md")], vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("permissions = 'bypass'", &["a"]));
    let task = &sandbox.expect_now("p", "review: a done")["tasks"][0];
    assert_eq!((recoveries(task).as_str(), conversations(&model, "a")), ("looping 1", 2));
    model.last_request("a").expect(&["Shell `cat README.md`"]);
}
