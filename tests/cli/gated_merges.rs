//! Nothing is merged or pushed that has not passed the gate, unless a person says so.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, events, piece};

const GATE: &str = "mark-process gate $$; [ ! -e slow ] || hold slow; [ ! -e caller ] || grep \"$(cat caller)\" library";

/// The piece calls a function of the base's library.
fn in_review() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("library", "old_name\n");
    piece().flow("gate", GATE).task("a", "echo old_name > caller").ends(&sandbox, "review: a done");
    sandbox
}

fn with_remote(sandbox: &Sandbox) -> std::path::PathBuf {
    let remote = sandbox.root().join("remote.git");
    sandbox.git(&["clone", "--quiet", "--bare", "--single-branch", ".", remote.to_str().unwrap()]);
    sandbox.git(&["remote", "add", "origin", remote.to_str().unwrap()]);
    remote
}

#[test]
fn a_merge_that_would_break_its_target_changes_nothing() {
    let sandbox = in_review();
    let renamed = sandbox.commit("library", "new_name\n");
    sandbox.git(&["branch", "other"]);
    for options in ["", " --squash", " --into other"] {
        let refusal = attempt(&sandbox, &format!("merge p{options}")).refused("gate_failed");
        assert!(refusal["hint"].as_str().unwrap().contains("--no-gate"), "{refusal}");
    }
    assert_eq!(sandbox.git(&["rev-parse", "main", "other"]), format!("{renamed}\n{renamed}"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    sandbox.expect_at_rest(P, "review: a done");

    let merged = attempt(&sandbox, "merge p --no-gate").success().json();
    assert_eq!(merged["piece"]["gate_skipped"], true);
    assert!(events(&sandbox).contains("You skipped the gate"));
}

#[test]
fn only_files_that_have_not_passed_are_gated() {
    for (has_moved, runs) in [(false, 0), (true, 1)] {
        let sandbox = in_review();
        let before = sandbox.marks("gate").len();
        has_moved.then(|| sandbox.commit("unrelated", ""));
        let review = attempt(&sandbox, "review p").success().json();
        assert_eq!(review["merge"]["gate"].is_string(), has_moved);
        let merged = attempt(&sandbox, "merge p").success().json();
        assert_eq!(merged["piece"]["gate_skipped"], false);
        assert_eq!(sandbox.marks("gate").len() - before, runs);
        sandbox.expect_at_rest(P, "done: a done");
        assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    }
}

#[test]
fn a_merge_that_is_interrupted_or_overtaken_in_its_gate_changes_nothing() {
    let sandbox = in_review();
    let base = sandbox.commit("slow", "");
    let merge = sandbox.reprise_in_background(&["merge", P]);
    sandbox.wait_for_mark("slow", 1);
    let gate = sandbox.processes("gate", 1).pop().unwrap();
    drop(merge);
    sandbox.wait_until("the gate is stopped", || !gate.is_running());
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.git(&["rev-parse", "main"]), base);

    let merge = sandbox.reprise_in_background(&["merge", P, "--json"]);
    sandbox.wait_for_mark("slow", 2);
    let renamed = sandbox.commit("library", "new_name\n");
    sandbox.release("slow");
    merge.finish().refused("stale_view");
    assert_eq!(sandbox.git(&["rev-parse", "main"]), renamed);
}

#[test]
fn a_pull_request_gates_a_commit_that_a_person_added_to_the_branch() {
    let sandbox = in_review();
    let remote = with_remote(&sandbox);
    sandbox.git(&["switch", "--quiet", "reprise/p"]);
    sandbox.commit("caller", "misspelt\n");
    sandbox.git(&["switch", "--quiet", "main"]);
    let review = attempt(&sandbox, "review p").success().json();
    assert!(review["final_check"].is_null() && review["gate"]["covers_tip"] == false, "{review}");

    attempt(&sandbox, "pr p").refused("gate_failed");
    assert_eq!(sandbox.git_in(&remote, &["branch", "--list", "reprise/*"]), "");
    act(&sandbox, "pr p --no-gate");
    assert_eq!(sandbox.git_in(&remote, &["rev-parse", "reprise/p"]), sandbox.tip(P));
    assert_eq!(sandbox.status(P)["gate_skipped"], true);
}
