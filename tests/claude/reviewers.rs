//! A task's reviewer and the verdict, which are launches like any other.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{commit, overloaded, say, with, write};
use serde_json::json;

use crate::piece::{Transcript, conversations, launches, night, recoveries};
use crate::sprints::answer;

#[test]
fn a_reviewer_cannot_edit_rides_out_an_error_and_its_bounce_is_a_repair_round() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let finding = json!({"text": "Say more.", "path": "a.txt", "line": 1});
    let opinion = |outcome, findings| {
        answer(json!({"outcome": outcome, "summary": "Read.", "findings": findings}))
    };
    model
        .script("a", [vec![commit("a.txt"), say("First.")], vec![commit("a.txt"), say("Second.")]]);
    model.script(
        "a.review",
        [
            vec![overloaded()],
            vec![write("own.txt", "x"), opinion("bounced", json!([finding])), say("Done.")],
            vec![opinion("approved", json!([])), say("Done.")],
        ],
    );
    model.script("verdict", [vec![opinion("ready_with_gaps", json!([finding])), say("Done.")]]);
    sandbox.write(".reprise/prompts/review/build.md", "Mind our house rules.");
    let flow = "review = true\nverdict = true\nreviewer_model = 'claude-haiku-4-5'";
    let status = sandbox.run("p", &night(flow, &["a"])).success().json();

    let task = &status["tasks"][0];
    assert_eq!((launches(task), conversations(&model, "a")), (vec![2], 1));
    assert_eq!(recoveries(task), "turn_temporary 1, review_rejected 1");
    assert_eq!(conversations(&model, "a.review"), 2);
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt"]);
    let review = model.last_request("a.review");
    review.expect(&["Mind our house rules.", "Second.", "+work\n+work"]);
    assert!(review.model.contains("haiku") && !model.last_request("a").model.contains("haiku"));
    assert_eq!(review.tools, ["Glob", "Grep", "Read", "StructuredOutput"]);
    model.last_request("a").expect(&["a.txt:1: Say more."]);
    Transcript::of(&sandbox, &["p", "a"]).expect(&[
        ("assistant", "First."),
        ("notice", "Review bounced"),
        ("assistant", "Second."),
        ("notice", "Its reviewer approves."),
    ]);

    assert_eq!(status["tasks"].as_array().unwrap().len(), 1);
    assert_eq!(status["verdict"]["outcome"], "ready_with_gaps");
    let mut finding = finding;
    finding["version"] = format!("{}:a.txt", sandbox.tip("p")).into();
    assert_eq!(status["verdict"]["findings"], json!([finding]));
    Transcript::of(&sandbox, &["p", "verdict"]).expect(&[("notice", "Ready with gaps")]);
}

#[test]
fn a_reviewer_and_a_verdict_that_time_out_are_degraded_and_the_gate_still_runs() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    for script in ["a.review", "verdict"] {
        model.script(script, [vec![with(say("Too late."), json!({"delay": 600}))]]);
    }
    let flow = "review = true\nverdict = true\nreview_timeout = '1s'\ngate = 'test ! -f a.txt || mark gate'";
    let status = sandbox.run("p", &night(flow, &["a"])).success().json();

    assert_eq!(status["tasks"][0]["reviews"][0]["opinion"]["outcome"], "degraded");
    assert_eq!(status["verdict"]["outcome"], "degraded");
    assert!(status["verdict"]["summary"].as_str().unwrap().contains("review_timeout"));
    assert_eq!(sandbox.marks("gate").len(), 1);
}

#[test]
fn a_merge_stops_the_verdict_that_is_under_way_and_says_so() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("verdict", [vec![with(say("Too late."), json!({"delay": 600}))]]);
    sandbox.start("p", "flow.verdict = true\n[[task]]\nid = 'a'\ncommand = 'echo a > a.txt'");
    sandbox.wait_until("the verdict's request", || !model.requests("verdict").is_empty());

    let merge = sandbox.reprise(&["merge", "p"]).success();
    assert!(merge.stderr.contains("The verdict was not in yet"), "{merge}");
    assert!(sandbox.expect_at_rest("p", "done: a done")["verdict"].is_null());
}
