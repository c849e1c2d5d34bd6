//! Actions that ask first, where there is no terminal to ask on.

use reprise_testkit::Sandbox;

use crate::{FAILS, LANDS, assert_says};

#[test]
fn again_needs_yes_and_says_what_it_keeps() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    let said = sandbox.reprise(&["again", "p", "a"]).exits(2).stderr;
    assert_says(&said, &["old attempt is kept", "dependents are not run again", "--yes"]);
    sandbox.reprise(&["again", "p", "a", "--json"]).refused("needs_confirmation");
    assert_eq!(sandbox.task("p", "a")["attempts"].as_array().unwrap().len(), 1);

    sandbox.reprise(&["-y", "again", "p", "a"]).success();
    let piece = sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(piece["tasks"][0]["attempts"].as_array().unwrap().len(), 2);
}

#[test]
fn skip_asks_only_if_dependents_go_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("p", FAILS).exits(1);
    let refusal = sandbox.reprise(&["skip", "p", "a", "--json"]).refused("needs_confirmation");
    assert_says(&refusal["message"].to_string(), &["`b`"]);
    sandbox.expect_now("p", "halted: a failed, b pending, c done");

    sandbox.reprise(&["skip", "p", "b"]).success();
    sandbox.reprise(&["skip", "p", "a"]).success();
    sandbox.expect_at_rest("p", "review: a skipped, b skipped, c done");
}

#[test]
fn advance_asks_nothing_since_it_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.start("p", &format!("{FAILS}[[task]]\nid = 'slow'\ncommand = 'hold slow'"));
    sandbox.expect_soon("p", "running: a failed, b pending, c done, slow running");
    sandbox.reprise(&["advance", "p"]).success();
    sandbox.expect_at_rest("p", "review: a failed, b skipped, c done, slow skipped");
}

#[test]
fn an_action_that_is_not_offered_is_refused_for_that_and_not_asked_about() {
    let sandbox = Sandbox::new();
    sandbox.run("p", FAILS).exits(1);
    sandbox.reprise(&["again", "p", "a", "--json"]).refused("not_offered");
    sandbox.reprise(&["skip", "p", "c", "--json"]).refused("not_offered");
}
