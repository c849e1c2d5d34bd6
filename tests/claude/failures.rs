//! Errors of the API, and what the policy makes of them.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{api_error, bash, commit, content_filter, overloaded, say};
use serde_json::json;

use crate::piece::{Transcript, expect_failure, file, launches};

#[test]
fn an_api_error_is_no_success_and_gets_its_own_kind() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let malformed = api_error(400, "invalid_request_error", "messages.1: something is malformed");
    let cases = [
        ("temporary", overloaded(), "turn_temporary", "529"),
        ("filtered", content_filter(), "turn_content_filter", "content filtering policy"),
        ("other", malformed, "turn_error", "something is malformed"),
    ];
    for (id, error, ..) in &cases {
        model.script(id, [vec![commit("work.txt"), error.clone()]]);
    }
    sandbox.start("p", &file("", &["temporary", "filtered", "other"]));
    let status =
        sandbox.expect_at_rest("p", "halted: temporary failed, filtered failed, other failed");

    assert_eq!(status["holds"], json!([]));
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
    for (id, _, kind, words) in cases {
        let task = sandbox.task("p", id);
        expect_failure(&task, kind, words);
        assert_eq!(task["actions"][0], "continue");
        let snapshot = task["attempts"][0]["snapshot"].as_str().unwrap();
        assert_eq!(sandbox.file_at(snapshot, "work.txt").unwrap(), "work");
        Transcript::of(&sandbox, &["p", id]).expect(&[("tool", "Bash"), ("notice", words)]);
    }
}

#[test]
fn auto_retry_meets_a_content_filter_by_asking_for_another_approach() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script(
        "a",
        [vec![bash("echo FIRST"), content_filter()], vec![commit("a.txt"), say("Done.")]],
    );
    sandbox.run("p", &file("on_failure = 'auto-retry'\nbackoff = '10ms'", &["a"])).success();

    let requests = model.requests("a");
    let last = requests.last().unwrap().expect(&["echo FIRST", "another approach"]);
    assert_eq!(last.conversation, requests[0].conversation);
    assert_eq!(last.history.matches("Do a.").count(), 1);
}

#[test]
fn auto_retry_starts_new_conversations_and_then_halts() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![api_error(404, "not_found_error", "model: nope")]]);
    let flow = "on_failure = 'auto-retry'\nmax_retries = 1\nbackoff = '10ms'";
    let task = &sandbox.run("p", &file(flow, &["a"])).exits(1).json()["tasks"][0];

    expect_failure(task, "turn_error", "model");
    assert_eq!(launches(task), [1, 1]);
    let last = model.last_request("a");
    assert_ne!(
        last.expect(&["Do a.", "Earlier work"]).conversation,
        model.requests("a")[0].conversation
    );
}

#[test]
fn the_turn_ceiling_ends_a_launch() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("echo {n}")]]);
    let status = sandbox.run("p", &file("max_turns = 2", &["a"])).exits(1).json();
    expect_failure(&status["tasks"][0], "turn_ceiling", "(2)");
    assert_eq!(model.requests("a").len(), 2);
}
