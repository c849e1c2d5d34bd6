//! Outages, usage limits and rate limits: trouble of the provider that passes by itself.

use std::time::SystemTime;

use reprise_core::Time;
use reprise_testkit::Sandbox;
use reprise_testkit::claude::{
    api_error, bash, commit, overloaded, rate_limited, say, usage_limit, with,
};
use serde_json::{Value, json};

use crate::piece::{act, conversations, events, expect_failure, file, launches, night, recoveries};

fn in_seconds(seconds: u64) -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds
}

fn epoch(time: &Value) -> u64 {
    serde_json::from_value::<Time>(time.clone()).unwrap().unix_ms() as u64 / 1000
}

fn in_state(status: &Value, state: &str) -> usize {
    status["tasks"].as_array().unwrap().iter().filter(|task| task["state"] == state).count()
}

#[test]
fn a_usage_limit_with_thirty_tasks_queued_makes_one_wait_and_one_probe_across_a_restart() {
    let (sandbox, model) = Sandbox::new().with_subscription();
    let reset = in_seconds(3600);
    model.script("all", [vec![usage_limit(reset)]]);
    let task = |n| format!("[[task]]\nid = 't{n}'\nbrief = '@script all#once'\n");
    let tasks: String = (0..30).map(task).collect();
    sandbox.start("p", &format!("[flow]\nparallel = 2\non_failure = 'skip-dependents'\n{tasks}"));
    let all_waiting = || {
        let is_waiting = |status: &Value| in_state(status, "waiting") == 30;
        sandbox.wait_for("all wait", || Some(sandbox.status("p")).filter(is_waiting))
    };
    let before = all_waiting();
    let met = model.requests("all").len();
    assert!((1..=2).contains(&met) && before["holds"].as_array().unwrap().len() == 1);
    assert_eq!(epoch(&before["tasks"][29]["waiting_until"]), reset);
    assert_eq!(
        (&before["state"], &before["usage"]["used_percent"]),
        (&json!("running"), &json!(100))
    );

    sandbox.kill_engine("KILL");
    assert_eq!(all_waiting()["holds"], before["holds"]);
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.wait_until("the probe has asked", || model.requests("all").len() > met);
    all_waiting();
    assert_eq!(model.requests("all").len(), met + 1);

    // The next probe learns of a reset that is due, and the one after it goes by itself.
    let due = with(usage_limit(in_seconds(0)), json!({"times": met + 2}));
    model.script("all", [vec![due, bash("hold work")]]);
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.wait_for_mark("work", 2);
    let after = sandbox.status("p");
    assert_eq!((&after["holds"], in_state(&after, "failed")), (&json!([]), 0));
    let requests = model.requests("all");
    assert_eq!(requests.len(), met + 4);
    assert_eq!(requests[met + 2].conversation, requests[met].conversation);
    requests[met + 2].expect(&["has been waited out"]);
    assert_eq!(events(&sandbox, "provider_waiting").len(), 1);
}

#[test]
fn a_reset_time_in_words_is_waited_for_and_one_that_cannot_be_read_means_half_an_hour() {
    for (when, seconds) in [("resets in 5 days 2 hours", 122 * 3600), ("resets soon", 1800)] {
        let (sandbox, model) = Sandbox::new().with_claude();
        let words = format!("You’ve hit your limit · {when}");
        model.script("a", [vec![api_error(429, "rate_limit_error", &words)]]);
        let earliest = in_seconds(seconds - 1);
        sandbox.start("p", &night("", &["a"]));
        let status = sandbox.expect_soon("p", "running: a waiting");
        assert_eq!(status["holds"][0]["kind"], "usage_limit");
        let until = epoch(&status["tasks"][0]["waiting_until"]);
        assert!((earliest..=in_seconds(seconds)).contains(&until), "{status:#}");
    }
}

#[test]
fn without_ride_out_a_rate_limit_meets_the_policy_and_a_usage_limit_holds_the_provider() {
    let (sandbox, model) = Sandbox::new().with_subscription();
    model.script("a", [vec![rate_limited()]]);
    model.script("b", [vec![usage_limit(in_seconds(3600))]]);
    sandbox.start("p", &file("parallel = 1", &["a", "b", "c"]));
    let status = sandbox.expect_at_rest("p", "halted: a failed, b failed, c waiting");
    expect_failure(&status["tasks"][0], "rate_limited", "");
    expect_failure(&status["tasks"][1], "usage_limit", "");
    assert_eq!(status["holds"][0]["until"], Value::Null);
}

#[test]
fn an_outage_makes_the_provider_wait_while_one_task_probes_and_spends_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    for id in ["a", "b"] {
        model.script(id, [vec![bash(&format!("hold {id}")), overloaded()], vec![overloaded()]]);
    }
    sandbox.start("p", &night("", &["a", "b"]).replace("'10ms'", "'1h'"));
    let asked = || model.requests("a").len() + model.requests("b").len();
    for (id, states) in
        [("a", "running: a waiting, b running"), ("b", "running: a waiting, b waiting")]
    {
        sandbox.wait_for_mark("b", 1);
        sandbox.release(id);
        sandbox.expect_soon("p", states);
    }
    assert!(sandbox.status("p")["holds"][0]["title"].as_str().unwrap().contains("outage"));

    sandbox.reprise(&["resume", "p"]).success();
    sandbox.wait_until("the probe has asked", || asked() > 4);
    let status = sandbox.expect_soon("p", "running: a waiting, b waiting");
    assert_eq!((asked(), recoveries(&status["tasks"][1])), (5, String::new()));

    // Task `b` is the probe, since `a` still waits out its own backoff.
    model.script("a", [vec![overloaded()], vec![commit("a.txt"), say("Done.")]]);
    model
        .script("b", [vec![overloaded()], vec![overloaded()], vec![commit("b.txt"), say("Done.")]]);
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.wait_until("the wait is over", || sandbox.status("p")["holds"] == json!([]));
    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!([conversations(&model, "a"), conversations(&model, "b")], [1, 1]);
    assert_eq!(events(&sandbox, "provider_waiting").len(), 1);
}

#[test]
fn a_rate_limit_halves_the_agents_at_once_and_the_task_resumes_warm() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("hold a"), rate_limited()], vec![commit("a.txt"), say("Done.")]]);
    model.script("b", [vec![bash("hold b"), commit("b.txt"), say("Done.")]]);
    sandbox.start("p", &night("parallel = 2", &["a", "b"]));
    sandbox.wait_for_mark("b", 1);
    sandbox.release("a");
    sandbox.wait_until("the governor holds it back", || {
        sandbox.task("p", "a")["stage"]
            .as_str()
            .is_some_and(|stage| stage.contains("allow 1 at once"))
    });
    assert_eq!((&sandbox.status("p")["throttled_to"], model.requests("a").len()), (&json!(1), 2));

    sandbox.release("b");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done, b done")["tasks"][0]), [2]);
}

#[test]
fn a_rate_limit_with_one_agent_pauses_the_provider_until_the_operator_ends_the_wait() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![rate_limited()], vec![commit("a.txt"), say("Done.")]]);
    let earliest = in_seconds(299);
    sandbox.start("p", &night("parallel = 1", &["a"]));
    let status = sandbox.expect_soon("p", "running: a waiting");
    assert!((earliest..=in_seconds(300)).contains(&epoch(&status["holds"][0]["until"])));

    act(&sandbox, "continue", "a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
}
