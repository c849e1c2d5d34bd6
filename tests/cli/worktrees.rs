//! Preparing a worktree, its snapshots, and when it goes.

use std::fs;
use std::path::Path;

use reprise_testkit::{Run, Sandbox};

use crate::piece::{P, act, attempts, expect_failure, piece, worktree};

fn snapshot(sandbox: &Sandbox, attempt: usize) -> String {
    attempts(sandbox, "a")[attempt]["snapshot"].as_str().expect("a snapshot").to_owned()
}

#[test]
fn included_files_and_what_setup_leaves_are_there_but_in_no_commit_or_snapshot() {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", ".env\n");
    sandbox.commit(".worktreeinclude", ".env\nlocal/*.key\n");
    sandbox.write(".env", "ignored\n");
    sandbox.write("local/dev.key", "untracked\n");
    sandbox.write("local/notes", "not asked for\n");
    let setup = "cat .env local/dev.key > seen; mkdir deps; touch deps/lib; echo lock >> README.md";
    let command = "mark seen $(cat seen) $(ls local deps/lib); touch work; git add -A; touch more";
    piece().flow("setup", setup).task("a", command).ends(&sandbox, "review: a done");

    assert_eq!(sandbox.marks("seen"), ["ignored untracked deps/lib local: dev.key"]);
    for revision in [sandbox.tip(P), snapshot(&sandbox, 0)] {
        let files = [".gitignore", ".worktreeinclude", "README.md", "more", "work"];
        assert_eq!(sandbox.files_at(&revision), files);
        assert_eq!(sandbox.file_at(&revision, "README.md").unwrap(), "A project");
    }
}

#[test]
fn what_setup_leaves_does_not_land_even_if_the_command_commits_everything() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("setup", "mkdir deps; touch deps/lib").flow("gate", "ls deps/lib");
    let piece = piece.task("a", "touch work; git add -A; git commit -qm all");
    piece.ends(&sandbox, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
}

#[test]
fn a_failed_setup_starts_no_command_and_is_run_again_on_retry() {
    let sandbox = Sandbox::new();
    let setup = "released setup || { printf 'no %s' network >&2; false; }";
    piece().flow("setup", setup).writer("a").ends(&sandbox, "halted: a failed");
    expect_failure(&sandbox, "a", Some("setup_failed"), &["no network"]);
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "halted: a failed");
    assert!(sandbox.marks("a").is_empty());

    sandbox.release("setup");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
}

#[test]
fn a_setup_that_outlasts_its_timeout_fails() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("setup", "hold never").flow("setup_timeout", "500ms").writer("a");
    piece.ends(&sandbox, "halted: a failed");
    expect_failure(&sandbox, "a", Some("setup_failed"), &["500"]);
    assert!(sandbox.marks("a").is_empty());
}

#[test]
fn a_crash_leaves_every_kind_of_change_in_the_worktree_and_the_snapshot() {
    let sandbox = Sandbox::new();
    let command = r"echo c > committed; git add .; git commit -qm work; echo s > staged; git add .;
        echo edited > README.md; echo u > untracked; printf '\0\1\2' > binary; kill -9 $$";
    piece().task("a", command).ends(&sandbox, "halted: a failed");

    let snapshot = snapshot(&sandbox, 0);
    assert!(snapshot.starts_with("refs/reprise/"), "{snapshot}");
    let files = ["README.md", "binary", "committed", "staged", "untracked"];
    assert_eq!(sandbox.files_at(&snapshot), files);
    assert_eq!(sandbox.file_at(&snapshot, "README.md").unwrap(), "edited");
    assert_eq!(sandbox.file_at(&snapshot, "binary").unwrap(), "\0\u{1}\u{2}");
    let status = sandbox.git_in(&worktree(&sandbox, "a"), &["status", "--porcelain"]);
    assert_eq!(status, " M README.md\nA  staged\n?? binary\n?? untracked");
}

#[test]
fn each_attempt_has_a_snapshot_of_its_own_and_no_hook_prevents_it() {
    let sandbox = Sandbox::new();
    let hook = sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\nmark hook; exit 1\n");
    Run::of(sandbox.command("chmod").arg("+x").arg(hook)).success();
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10ms");
    piece.task("a", "echo $REPRISE_ATTEMPT > file; false").ends(&sandbox, "halted: a failed");
    for (attempt, content) in ["1", "2", "3"].into_iter().enumerate() {
        assert_eq!(sandbox.file_at(&snapshot(&sandbox, attempt), "file").unwrap(), content);
    }
    assert!(sandbox.marks("hook").is_empty());
}

#[test]
fn a_landed_worktree_is_removed_and_an_unlanded_one_stays() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("setup", "touch deps").flow("gate", "touch report");
    let piece = piece.task("a", r#"mark a "$PWD"; touch work"#).failing("b");
    piece.ends(&sandbox, "halted: a done, b failed");
    let landed = sandbox.marks("a").remove(0);
    assert!(!Path::new(&landed).starts_with(sandbox.repo()));
    sandbox.wait_until("the landed worktree is gone", || !Path::new(&landed).exists());

    act(&sandbox, "advance p");
    sandbox.expect_at_rest(P, "review: a done, b failed");
    assert!(worktree(&sandbox, "b").join("b.txt").exists());
}

#[test]
fn removing_a_worktree_follows_no_link() {
    let sandbox = Sandbox::new();
    let kept = sandbox.write("shared/kept", "the user's");
    let setup = format!("ln -s '{}' shared", sandbox.repo().join("shared").display());
    let piece = piece().flow("setup", setup).task("a", r#"mark a "$PWD"; touch work"#);
    piece.ends(&sandbox, "review: a done");
    sandbox.wait_until("the worktree is gone", || !Path::new(&sandbox.marks("a")[0]).exists());
    assert_eq!(fs::read_to_string(kept).unwrap(), "the user's");
}

#[test]
fn a_task_whose_worktree_vanished_is_not_done_and_can_be_retried() {
    let sandbox = Sandbox::new();
    let piece = piece().unconfined().task("a", r#"touch work; released a || rm -rf "$PWD""#);
    piece.ends(&sandbox, "halted: a blocked");
    expect_failure(&sandbox, "a", Some("unverifiable"), &[]);
    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
}
