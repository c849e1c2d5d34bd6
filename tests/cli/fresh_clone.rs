//! The gate sees what a fresh clone would, and the result is checked from nothing.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, expect_failure, piece, worktree};

/// `setup` installs each line of the lock file, and the gate needs each line of every `uses-*`.
const INSTALL: &str =
    "rm -rf deps; mkdir deps; for name in $(cat package-lock.json); do touch deps/$name; done";
const IMPORT: &str = "for name in $(cat uses-* 2>/dev/null); do cat deps/$name || exit 1; done";

fn with_dependency() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", "deps/\nout/\n");
    sandbox.commit("package-lock.json", "left-pad\n");
    sandbox
}

#[test]
fn the_gate_does_not_see_a_file_that_any_ignore_rule_keeps_from_landing() {
    for rules in [".gitignore", ".git/info/exclude", "../home/.config/git/ignore"] {
        let sandbox = Sandbox::new();
        if rules == ".gitignore" {
            sandbox.commit(rules, "lib/\n");
        } else {
            sandbox.write(rules, "lib/\n");
        }
        let work =
            "mkdir -p src/lib; echo 'x = 1' > src/lib/util.py; echo 'import lib' > src/app.py";
        let gate = "[ ! -e src/app.py ] || cat src/lib/util.py";
        piece().flow("gate", gate).task("a", work).ends(&sandbox, "halted: a failed");
        expect_failure(&sandbox, "a", Some("gate_failed"), &["util.py"]);
        assert!(worktree(&sandbox, "a").join("src/lib/util.py").exists());
    }
}

#[test]
fn nor_an_empty_folder_or_an_edit_that_git_is_told_to_overlook() {
    let hidden = "git update-index --assume-unchanged README.md; echo more >> README.md";
    for (work, needs) in [("mkdir empty", "ls empty"), (hidden, "grep more README.md")] {
        let sandbox = Sandbox::new();
        let piece = piece().flow("gate", format!("[ ! -e a.txt ] || {needs}"));
        piece.task("a", &format!("{work}; touch a.txt")).ends(&sandbox, "halted: a failed");
    }
}

#[test]
fn a_dependency_that_one_task_removes_is_not_there_for_another() {
    let sandbox = with_dependency();
    let piece = piece().flow("setup", INSTALL).flow("gate", IMPORT);
    piece
        .task("a", ": > package-lock.json")
        .task("b", "hold b; echo left-pad > uses-b")
        .start(&sandbox);
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "halted: a done, b failed");
    expect_failure(&sandbox, "b", Some("gate_failed"), &["left-pad"]);
}

#[test]
fn a_dependency_that_one_task_adds_fails_no_other() {
    let sandbox = with_dependency();
    let piece = piece().flow("setup", INSTALL).flow("gate", format!("mark gate; {IMPORT}"));
    piece
        .task("a", "echo chalk >> package-lock.json; echo chalk > uses-a")
        .held("b")
        .start(&sandbox);
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(attempt(&sandbox, "review p").success().json()["cautions"], serde_json::json!([]));
}

#[test]
fn builds_stay_warm_and_setup_runs_again_only_for_what_it_reads() {
    let sandbox = with_dependency();
    let setup = r#"case $PWD in */gate) mark setup ;; esac"#;
    let gate = "mark warm $(ls out); mkdir -p out; touch out/built";
    let piece = piece().flow("setup", setup).flow("gate", gate).held("a").writer("b").needs("a");
    piece.task("c", "echo chalk >> package-lock.json").needs("b").start(&sandbox);
    sandbox.wait_until("the base passed", || sandbox.status(P)["base_check"]["state"] == "passed");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done, c done");
    assert_eq!(sandbox.marks("warm"), ["", "built", "built", "built", ""]);
    assert_eq!(sandbox.marks("setup").len(), 3, "for the base, the lock file and the last check");
}

/// The gate builds `out/` from `source`, and the second task deletes that.
fn passes_only_on_stale_output(sandbox: &Sandbox) {
    let gate = "released gate || { mkdir -p out; cp source out/ 2>/dev/null; cat out/source; }";
    sandbox.commit("source", "1");
    let piece = piece().flow("gate", gate).writer("a").task("b", "rm source").needs("a");
    let status = piece.run(sandbox).exits(1).json();
    assert_eq!((&status["state"], &status["succeeded"]), (&"review".into(), &false.into()));
}

#[test]
fn a_result_that_passes_only_on_stale_output_is_not_green_and_is_not_sent_on() {
    let sandbox = with_dependency();
    passes_only_on_stale_output(&sandbox);
    sandbox.reprise(&["wait", P]).exits(1);
    let review = sandbox.reprise(&["review", P]).success().stdout;
    assert!(
        review.contains("A fresh clone fails the gate") && review.contains("out/source"),
        "{review}"
    );
    assert!(!review.contains("as it stands"), "{review}");
    attempt(&sandbox, "merge p").refused("gate_failed");
    assert_eq!(sandbox.file_at("main", "a.txt"), None);
}

#[test]
fn resume_checks_again_what_was_put_right_outside_the_repository() {
    let sandbox = with_dependency();
    passes_only_on_stale_output(&sandbox);
    sandbox.release("gate");
    act(&sandbox, "resume p");
    sandbox.reprise(&["wait", P]).success();
}

#[test]
fn work_that_was_accepted_by_hand_is_checked_before_review() {
    let sandbox = Sandbox::new();
    piece().flow("gate", "[ ! -e a.txt ]").writer("a").ends(&sandbox, "halted: a failed");
    act(&sandbox, "complete p a");
    let status = sandbox.reprise(&["wait", P, "--json"]).exits(1).json();
    assert_eq!(status["final_check"]["state"], "failed");
}
