//! A forge that cannot be asked, or has no answer yet.

use std::time::{SystemTime, UNIX_EPOCH};

use reprise_testkit::Sandbox;
use reprise_testkit::forge::GITHUB;
use serde_json::{Value, json};

use crate::piece::{P, attempt, events};
use crate::{cards, look, on_each_forge, open};

on_each_forge!(
    only_a_login_needs_a_person_and_following_goes_on_afterwards,
    a_rate_limit_is_waited_out_across_a_restart,
    unknown_mergeability_is_no_conflict
);

fn only_a_login_needs_a_person_and_following_goes_on_afterwards(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    let sandbox = sandbox.with_var("REPRISE_FOLLOW_EVERY", "20ms");
    open(&sandbox);
    for (trouble, words, card_count) in
        [("down", "status 503", 0), ("portal", "cannot be read", 0), ("login", "auth login", 1)]
    {
        forge.set("trouble", trouble.into());
        let is_named = || {
            sandbox.status(P)["forge"]["trouble"]["text"]
                .as_str()
                .is_some_and(|it| it.contains(words))
        };
        sandbox.wait_until("the trouble is named", is_named);
        assert_eq!(cards(&sandbox).len(), card_count, "{trouble}");
    }
    attempt(&sandbox, "pr p --fix").refused("repository_not_ready");
    forge.set("checks", json!([{"name": "test", "needs": "fixed.txt"}]));
    forge.set("trouble", Value::Null);
    sandbox.wait_until("the red check has its card", || cards(&sandbox) == ["Fix"]);
    let log = events(&sandbox);
    assert_eq!(
        ["cannot be followed", "followed again", "fails `test`"]
            .map(|words| log.matches(words).count()),
        [2, 1, 1],
        "{log}"
    );
}

fn a_rate_limit_is_waited_out_across_a_restart(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    let sandbox = sandbox.with_var("REPRISE_FOLLOW_EVERY", "20ms");
    open(&sandbox);
    let refusals = || forge.answers(403) + forge.answers(429);
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let earliest_end = now() + 3;
    forge.set("trouble", json!({"limit": 3}));
    sandbox.wait_until("the limit is on record", || events(&sandbox).contains("rate limit"));
    sandbox.crash_engine();
    forge.set("ended", json!({"1": "merged"}));
    sandbox.wait_until("it is merged", || sandbox.status(P)["forge"]["state"] == "merged");
    assert!(now() >= earliest_end && refusals() == 1);
}

fn unknown_mergeability_is_no_conflict(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    forge.set("unknown", json!(true));
    open(&sandbox);
    forge.push(&sandbox, "main", "a.txt", "other");
    assert_eq!((&look(&sandbox)["mergeability"], cards(&sandbox)), (&json!("unknown"), vec![]));
    forge.set("unknown", Value::Null);
    assert_eq!(
        (&look(&sandbox)["mergeability"], cards(&sandbox)),
        (&json!("conflict"), vec!["Update from Base".to_owned()])
    );
}

#[test]
fn the_engine_stays_for_an_open_pull_request_and_ends_after_it() {
    let (sandbox, forge) = Sandbox::new().with_forge(GITHUB);
    let sandbox =
        sandbox.with_var("REPRISE_FOLLOW_EVERY", "100ms").with_var("REPRISE_IDLE_EXIT", "50ms");
    open(&sandbox);
    let (engine, asked) = (sandbox.engine_pid(), forge.answers(200));
    sandbox.wait_until("it has polled three more times", || forge.answers(200) >= asked + 15);
    assert_eq!(sandbox.engine_pid(), engine);
    forge.set("ended", json!({"1": "closed"}));
    sandbox.wait_until("the engine has ended", || sandbox.engine_pid().is_none());
    assert!(events(&sandbox).contains("closed without a merge"));
}
