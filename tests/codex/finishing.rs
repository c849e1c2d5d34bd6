//! When a task of Codex's is done.

use std::path::Path;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::say;
use reprise_testkit::codex::{commit, shell};

use crate::file;
use crate::piece::{act, expect_failure};

#[test]
fn both_reports_get_out_of_the_sandbox_and_an_empty_reply_is_no_finish() {
    let (sandbox, model) = Sandbox::new().with_codex();
    model.script("a", [vec![shell("reprise report unchanged 'It is there'"), say("Done.")]]);
    let gives_up = shell("reprise report unfinished 'Quoting is missing'");
    model.script("b", [vec![commit("b.txt"), gives_up, say("Half done.")]]);
    model.script("c", [vec![say("")]]);
    sandbox.run("p", &(file("", &["a", "b", "c"]) + "may_be_empty = true")).exits(1);

    let status = sandbox.expect_now("p", "halted: a done, b failed, c failed");
    expect_failure(&status["tasks"][1], "unfinished", "Quoting is missing");
    expect_failure(&status["tasks"][2], "turn_error", "no reply from the model");
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
}

#[test]
fn a_file_that_no_call_wrote_lands_only_at_a_persons_word() {
    let (sandbox, model) = Sandbox::new().with_codex();
    model.script("a", [vec![shell("ls"), say("Which currency?")]]);
    let task = &sandbox.run("p", &file("ride_out = false", &["a"])).exits(1).json()["tasks"][0];
    sandbox.write(Path::new(task["worktree"].as_str().unwrap()).join("stray.log"), "stray");
    act(&sandbox, "continue", "a");
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    expect_failure(task, "no_changes", "no call that could write");
    expect_failure(task, "no_changes", "Which currency?");

    act(&sandbox, "land", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "stray.log"]);
}
