//! When a task is done: its agent's reports, the user's hooks, and turns that write nothing.

use std::path::Path;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say};
use serde_json::{Value, json};

use crate::piece::{act, events, expect_failure, file, launches, night};

fn set_hook(sandbox: &Sandbox, event: &str, command: &str) {
    let hooks = json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}});
    sandbox.write(sandbox.home().join(".claude/settings.json"), &hooks.to_string());
}

fn read(path: &str) -> Value {
    json!({"tool": "Read", "input": {"file_path": path}})
}

#[test]
fn an_imported_task_that_only_confirms_is_done_and_the_piece_goes_on() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let reports = bash("reprise report unchanged 'All 3 tests pass'");
    model.script(
        "check",
        [vec![say("They pass, so nothing is needed.")], vec![reports, say("Yes.")]],
    );
    model.script("next", [vec![commit("next.txt"), say("Done.")]]);
    let plan = "# Tasks: Seeds\n\n## Phase 1\n\n\
                - [ ] T001 Confirm that the tests pass @script check\n\
                - [ ] T002 Water @script next\n";
    sandbox.write("specs/001-seeds/tasks.md", plan);
    sandbox.reprise(&["import", "specs/001-seeds/tasks.md", "--name", "p"]).success();
    sandbox.reprise(&["config", "p", "gate=test -f README.md", "verdict=false"]).success();
    sandbox.reprise(&["start", "p"]).success();

    sandbox.expect_at_rest("p", "review: T001 done, T002 done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "next.txt"]);
    assert!(events(&sandbox, "task_unchanged")[0].ends_with("All 3 tests pass"));
    model.requests("check")[0].expect(&["reprise report unchanged", "reprise report unfinished"]);
}

#[test]
fn a_report_of_no_change_does_not_get_past_a_failing_gate() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("reprise report unchanged 'It is there'"), say("Done.")]]);
    let flow = "repair_rounds = 0\ngate = 'test -f a.txt'";
    let status = sandbox.run("p", &file(flow, &["a"])).exits(1).json();
    assert_eq!(status["tasks"][0]["failure"]["kind"], "gate_failed", "{status:#}");
}

#[test]
fn unfinished_work_is_kept_does_not_land_and_can_be_continued() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let gives_up = bash("reprise report unfinished 'Quoting is missing'");
    let first = vec![commit("a.txt"), gives_up, say("Half done.")];
    model.script("a", [first, vec![commit("b.txt"), say("Done.")]]);
    let task = &sandbox.run("p", &night("", &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "unfinished", "Quoting is missing");
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);

    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "b.txt"]);
    model.last_request("a").expect(&["reported as unfinished:\n\nQuoting is missing"]);
}

#[test]
fn each_way_that_a_hook_refuses_the_prompt_fails_a_task_that_may_be_empty() {
    for hook in [
        "echo Not on Fridays >&2; exit 2",
        r#"echo '{"decision": "block", "reason": "Not on Fridays"}'"#,
        r#"echo '{"continue": false, "stopReason": "Not on Fridays"}'"#,
    ] {
        let (sandbox, model) = Sandbox::new().with_claude();
        set_hook(&sandbox, "UserPromptSubmit", hook);
        let piece = night("", &["a"]) + "may_be_empty = true";
        let task = &sandbox.run("p", &piece).exits(1).json()["tasks"][0];
        expect_failure(task, "never_started", "hook in Claude Code's settings refused the prompt");
        expect_failure(task, "never_started", "Not on Fridays");
        assert_eq!((launches(task), model.requests("a").len()), (vec![1], 0));
        // The conversation never got the brief, so there is none to go on with.
        sandbox.reprise(&["continue", "p", "a", "--json"]).refused("not_offered");
    }
}

#[test]
fn a_refused_repair_or_answer_does_not_pass_for_a_finish() {
    let (sandbox, model) = Sandbox::new().with_claude();
    set_hook(&sandbox, "UserPromptSubmit", "if grep -q 'did not land\\|Use tabs'; then exit 2; fi");
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let asks = bash("reprise report blocked --question 'Which?'");
    model.script("b", [vec![commit("b.txt"), asks, say("I wait.")]]);
    sandbox.run("p", &night("gate = 'test ! -f a.txt'", &["a", "b"])).exits(1);
    sandbox.reprise(&["unblock", "p", "b", "--message", "Use tabs."]).success();

    let status = sandbox.expect_at_rest("p", "halted: a failed, b failed");
    for task in status["tasks"].as_array().unwrap() {
        expect_failure(task, "never_started", "refused the prompt");
    }
    assert_eq!(status["tasks"][0]["attempts"][0]["summary"], "Done.");
}

#[test]
fn an_empty_reply_fails_a_task_that_may_be_empty() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![say("")]]);
    let status = sandbox.run("p", &(night("", &["a"]) + "may_be_empty = true")).exits(1).json();
    expect_failure(&status["tasks"][0], "turn_error", "no reply from the model");
}

#[test]
fn what_a_hook_leaves_is_no_work_until_a_person_lands_it() {
    let (sandbox, model) = Sandbox::new().with_claude();
    set_hook(&sandbox, "Stop", "echo stopped > hook.log");
    let looks = vec![read("README.md"), bash("git status && ls"), say("Which currency?")];
    model.script("a", [looks]);
    let task = &sandbox.run("p", &file("", &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "no_changes", "no call that could write");
    expect_failure(task, "no_changes", "closing words:\nWhich currency?");
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);

    act(&sandbox, "land", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "hook.log"]);
}

#[test]
fn what_a_hook_leaves_stays_in_the_worktree_of_a_task_that_needed_no_change() {
    let (sandbox, model) = Sandbox::new().with_claude();
    set_hook(&sandbox, "Stop", "echo stopped > hook.log; git add -A; git commit -qm Hook; true");
    model.script("a", [vec![bash("reprise report unchanged \"It's there\""), say("Done.")]]);
    sandbox.run("p", &file("gate = 'test ! -f hook.log'", &["a"])).success();
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
    assert_eq!(events(&sandbox, "changes_left_out").len(), 1);
    let task = sandbox.task("p", "a");
    assert!(Path::new(task["worktree"].as_str().unwrap()).join("hook.log").exists());
}

#[test]
fn a_dependent_hears_the_first_summary_and_the_repair_hears_what_failed() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let repair = vec![commit("fix.txt"), say("Fixed a test.")];
    model.script("a", [vec![commit("a.txt"), say("Rows are tab-separated.")], repair]);
    model.script("b", [vec![commit("b.txt"), say("Done.")]]);
    let gate = "if [ -f a.txt ] && [ ! -f fix.txt ]; then echo \"not ok 1 - row $((6 * 7))\"; \
                awk \"BEGIN { while (n < 5000) print ++n }\"; exit 1; fi";
    let piece = file(&format!("gate = '{gate}'"), &["a", "b"]) + "needs = ['a']";
    sandbox.run("p", &piece).success();
    model.last_request("a").expect(&["not ok 1 - row 42\n", "4999\n5000"]);
    model.last_request("b").expect(&["Rows are tab-separated.\n\nAfter a repair: Fixed a test."]);
}
