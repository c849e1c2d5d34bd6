//! `add`, `edit` and `remove`, on a piece that runs.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{HELD, LANDS, assert_holds, assert_says};

/// `a` is at work, and `b` waits for it.
fn running() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.start(
        "p",
        &format!("{HELD}[[task]]\nid = 'b'\nneeds = ['a']\ncommand = 'echo b > b.txt'"),
    );
    sandbox.expect_soon("p", "running: a running, b pending");
    sandbox
}

fn export(sandbox: &Sandbox) -> String {
    sandbox.reprise(&["export", "p"]).success().stdout
}

#[test]
fn what_is_added_and_edited_runs_and_what_is_removed_does_not() {
    let sandbox = running();
    let add = ["add", "p", "c", "--needs", "a,b", "--command", "cat a.txt b.txt > c.txt"];
    assert_says(
        &sandbox.reprise(&add).success().stdout,
        &["Added the task `c`", "Needs tasks 1 and 2"],
    );
    sandbox.reprise(&["add", "p", "d", "--command", "mark d", "--needs", "b", "c"]).success();
    sandbox.reprise(&["edit", "p", "b", "--command", "echo edited > b.txt"]).success();
    let piece = sandbox.reprise(&["remove", "p", "d", "--json"]).success().json();
    let needs = json!([{"needs": []}, {"needs": ["a"]}, {"needs": ["a", "b"]}]);
    assert_holds(&piece, &json!({"state": "running", "tasks": needs}));

    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done, b done, c done");
    assert_eq!(sandbox.landed("p", "c.txt").as_deref(), Some("a\nedited"));
    assert!(sandbox.marks("d").is_empty());
}

#[test]
fn an_edit_changes_only_what_is_given_and_an_empty_value_unsets() {
    let sandbox = running();
    let edit =
        |options: &[&str]| sandbox.reprise(&[&["edit", "p", "b"], options].concat()).success();
    let plain = export(&sandbox);
    edit(&["--title", "Bee", "--area", "api", "--touches", "{a,b}.txt", "src/**"]);
    edit(&["--model", "opus", "--agent", "claude"]);
    let full = export(&sandbox);
    assert_says(&full, &["Bee", "api", "\"{a,b}.txt\", \"src/**\"", "opus", "claude", "echo b"]);
    edit(&["--title", "", "--area", "", "--touches", "", "--model", "", "--agent", ""]);
    assert_eq!(export(&sandbox), plain);

    edit(&["--brief", "- Write it.", "--gate", "", "--may-be-empty"]);
    assert_says(&export(&sandbox), &["gate = \"\"", "may_be_empty = true"]);
    let task = json!({"brief": "- Write it.", "command": null, "needs": ["a"]});
    assert_holds(&sandbox.task("p", "b"), &task);
}

#[test]
fn a_change_that_cannot_be_made_is_refused_and_changes_nothing() {
    let sandbox = running();
    sandbox.reprise(&["add", "p", "c,d", "--needs", "b", "--command", "true"]).success();
    let before = export(&sandbox);
    for (line, code, cause) in [
        ("add p b --command true", "bad_piece", "Duplicate task id"),
        ("add p e --command true --needs zebra", "bad_piece", "unknown task `zebra`"),
        ("add p e --brief=", "bad_piece", "neither a brief nor a command"),
        ("add p e --command true --touches [", "bad_piece", "no glob"),
        ("add p e --brief x --agent hal", "bad_setting", "hal"),
        ("add q e --command true", "unknown_piece", "`q`"),
        ("edit p b --needs c,d", "bad_piece", "cycle"),
        ("edit p a --title late", "not_offered", "no longer pending"),
        ("edit p z --title x", "unknown_task", "no task `z`"),
        ("remove p a", "not_offered", "no longer pending"),
        ("remove p b", "not_offered", "`c,d` needs `b`"),
    ] {
        let args: Vec<_> = ["--json"].into_iter().chain(line.split(' ')).collect();
        let refusal = sandbox.reprise(&args).refused(code);
        assert_says(refusal["message"].as_str().unwrap(), &[cause]);
        assert!(refusal["hint"].is_string(), "{refusal}");
    }
    assert_eq!(export(&sandbox), before);
}

#[test]
fn a_task_added_in_review_reopens_the_piece() {
    let sandbox = Sandbox::new();
    sandbox.run("p", LANDS).success();
    sandbox.reprise(&["add", "p", "b", "--command", "cp a.txt b.txt"]).success();
    sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!(sandbox.landed("p", "b.txt").as_deref(), Some("a"));
}
