//! Trouble that every task of the provider would meet.

use std::fs;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{Model, api_error, bash, cli, commit, overloaded, say, unauthorized};
use serde_json::{Value, json};

use crate::piece::{act, events, expect_failure, file, launches, night, offers};

const HELD: &str = "halted: a failed, b waiting, c waiting";

/// Task `a` meets the error, with `b` and `c` queued behind it.
fn held(policy: &str, error: Value) -> (Sandbox, Model, Value) {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![error]]);
    for id in ["b", "c"] {
        model.script(id, [vec![commit(&format!("{id}.txt")), say("Done.")]]);
    }
    let flow = format!("on_failure = '{policy}'\nparallel = 1");
    sandbox.start("p", &night(&flow, &["a", "b", "c"]));
    let status = sandbox.expect_at_rest("p", HELD);
    assert!(model.requests("b").is_empty() && model.requests("c").is_empty());
    (sandbox, model, status)
}

fn let_through(model: &Model) {
    model.script("a", [vec![say("unused")], vec![commit("a.txt"), say("Done.")]]);
}

#[test]
fn an_authentication_failure_holds_the_provider_whatever_the_policy() {
    for policy in ["halt", "skip-dependents", "auto-retry"] {
        let (_sandbox, _model, status) = held(policy, unauthorized());
        expect_failure(&status["tasks"][0], "turn_auth", "Invalid API key");
        assert_eq!(launches(&status["tasks"][0]), [1], "{policy}");
        let [hold] = &status["holds"].as_array().unwrap()[..] else { panic!("{status:#}") };
        assert!(hold["fix"].as_str().unwrap().contains("/login"), "{hold}");
    }
}

#[test]
fn a_login_that_expires_under_parallel_agents_makes_one_hold_and_one_notice() {
    let (sandbox, model) = Sandbox::new().with_claude();
    for id in ["a", "b", "c"] {
        let works = vec![commit(&format!("{id}.txt")), say("Done.")];
        model.script(id, [vec![bash("hold expiry"), unauthorized()], works]);
    }
    sandbox.start("p", &night("", &["a", "b", "c"]));
    sandbox.wait_for_mark("expiry", 3);
    sandbox.release("expiry");
    let status = sandbox.expect_at_rest("p", "halted: a failed, b failed, c failed");
    assert_eq!(status["holds"].as_array().unwrap().len(), 1);
    assert_eq!(events(&sandbox, "provider_held").len(), 1);

    sandbox.reprise(&["resume", "p"]).success();
    let status = sandbox.expect_at_rest("p", "review: a done, b done, c done");
    assert!(status["tasks"].as_array().unwrap().iter().all(|task| launches(task) == [2]));
}

#[test]
fn a_continue_that_gets_through_lifts_the_hold() {
    let (sandbox, model, _) = held("halt", unauthorized());
    let_through(&model);
    act(&sandbox, "continue", "a");
    let status = sandbox.expect_at_rest("p", "review: a done, b done, c done");
    assert_eq!(status["holds"], json!([]));
}

#[test]
fn resume_sends_one_probe_and_the_hold_stays_until_one_gets_through() {
    let no_credit = "Your credit balance is too low to access the Anthropic API.";
    let (sandbox, model, status) = held("halt", api_error(400, "invalid_request_error", no_credit));
    expect_failure(&status["tasks"][0], "billing", "Credit balance");
    let before = model.requests("a").len();

    sandbox.reprise(&["resume", "p"]).success();
    let status = sandbox.expect_at_rest("p", HELD);
    assert_eq!(status["holds"].as_array().unwrap().len(), 1);
    assert!(model.requests("a").len() > before && model.requests("b").is_empty());

    let_through(&model);
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.expect_at_rest("p", "review: a done, b done, c done");
}

#[test]
fn a_missing_cli_names_the_fix_and_the_piece_goes_on_once_it_is_named() {
    let (sandbox, model) = Sandbox::new().with_model();
    for id in ["a", "b"] {
        model.script(id, [vec![commit(&format!("{id}.txt")), say("Done.")]]);
    }
    sandbox.start("p", &night("on_failure = 'auto-retry'\nparallel = 1", &["a", "b"]));
    let status = sandbox.expect_at_rest("p", "halted: a failed, b waiting");
    expect_failure(&status["tasks"][0], "never_started", "not installed");
    let shown = sandbox.reprise(&["status", "p"]).success().stdout;
    assert_eq!(shown.matches("npm install").count(), 1, "{shown}");
    assert_eq!(status["billing"], "None, since Claude Code was not found");
    assert_eq!(status["holds"].as_array().unwrap().len(), 1);

    sandbox.reprise(&["config", "--app", &format!("claude_path={}", cli().display())]).success();
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.expect_at_rest("p", "review: a done, b done");
}

#[test]
fn a_cli_whose_interpreter_is_missing_holds_the_provider() {
    let (sandbox, _model) = Sandbox::new().with_script("claude", "exec env node").with_model();
    sandbox.start("p", &file("parallel = 1", &["a", "b"]));
    let status = sandbox.expect_at_rest("p", "halted: a failed, b waiting");
    expect_failure(&status["tasks"][0], "never_started", "node");
}

#[test]
fn try_again_gives_the_conversation_back_and_launches_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![overloaded()], vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("", &["a"])).exits(1);

    fs::remove_file(sandbox.bin().join("claude")).unwrap();
    act(&sandbox, "continue", "a");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "never_started", "not on PATH");
    assert!(offers(task, "try-again"), "{task:#}");

    let sandbox = sandbox.with_program("claude", &cli());
    act(&sandbox, "try-again", "a");
    let task = &sandbox.expect_at_rest("p", "halted: a stopped")["tasks"][0];
    assert_eq!((&task["failure"], model.requests("a").len()), (&Value::Null, 1));

    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(model.last_request("a").conversation, model.requests("a")[0].conversation);
}

#[test]
fn doctor_names_a_hold_once_and_never_for_a_draft() {
    let (sandbox, _model, _) = held("halt", unauthorized());
    sandbox.reprise(&["import", &sandbox.piece_file("draft", &night("", &["a"]))]).success();
    let health = sandbox.reprise(&["doctor", "--json"]).json();
    let holds =
        health["findings"].as_array().unwrap().iter().filter(|it| it["code"] == "provider_held");
    assert_eq!(Vec::from_iter(holds.map(|it| &it["piece"])), ["p"]);
}
