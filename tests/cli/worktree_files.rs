//! What a task's worktree holds besides its commits: ignored source, and what `setup` made.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempts, events, piece, worktree};

#[test]
fn an_ignored_source_file_is_named_and_kept_in_the_snapshot_and_the_worktree() {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", "lib/\n.env\n");
    let command = "mkdir -p src/lib; echo util > src/lib/util.py; touch .env main.py";
    piece().task("a", command).ends(&sandbox, "review: a done");

    assert_eq!(sandbox.landed_files(P), [".gitignore", "README.md", "main.py"]);
    let snapshot = attempts(&sandbox, "a")[0]["snapshot"].as_str().unwrap().to_owned();
    assert_eq!(
        sandbox.files_at(&snapshot),
        [".gitignore", "README.md", "main.py", "src/lib/util.py"]
    );
    assert!(events(&sandbox).contains("Ignore rules keep src/lib/util.py from landing"));
    let kept = fs::read_to_string(worktree(&sandbox, "a").join("src/lib/util.py"));
    assert_eq!(kept.unwrap(), "util\n");
}

#[test]
fn setups_line_does_not_land_with_the_tasks_line_in_the_same_file() {
    let sandbox = Sandbox::new();
    sandbox.commit("notes", "first\n");
    let piece = piece().flow("setup", "echo setup >> notes").task("a", "echo task >> notes");
    piece.ends(&sandbox, "review: a done");
    assert_eq!(sandbox.landed(P, "notes").unwrap(), "first\ntask");
}

/// `a` blocks on its uncommitted work, and `b` then changes the lock file.
fn unblock_after_a_new_lock(sandbox: &Sandbox, setup: &str) {
    sandbox.commit("deps.lock", "v1\n");
    let a = "released again || { touch loose; exit; }; mark a $(cat installed); git add -A
             git commit -qm a";
    let piece = piece().flow("leftovers", "park").flow("setup", setup).task("a", a);
    piece.task("b", "hold b; echo v2 > deps.lock; git commit -qam b").start(sandbox);
    sandbox.expect_soon(P, "running: a blocked, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "halted: a blocked, b done");
    sandbox.release("again");
    act(sandbox, "unblock p a --rebase");
}

#[track_caller]
fn expect_only_the_work_landed(sandbox: &Sandbox) {
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "deps.lock", "loose"]);
}

#[test]
fn setup_runs_again_after_a_rebase_that_changes_a_lock_file() {
    let sandbox = Sandbox::new();
    unblock_after_a_new_lock(&sandbox, "cp *.lock installed; touch $(cat installed)");
    expect_only_the_work_landed(&sandbox);
    assert_eq!(sandbox.marks("a"), ["v2"]);
}

#[test]
fn a_second_setup_that_outlives_the_engine_is_taken_up_and_loses_no_work() {
    let sandbox = Sandbox::new();
    let setup = "if [ -e loose ]; then rm loose; hold setup; touch late; fi; cp *.lock installed";
    unblock_after_a_new_lock(&sandbox, setup);
    sandbox.wait_for_mark("setup", 1);
    sandbox.kill_engine("KILL");
    sandbox.status(P);
    sandbox.release("setup");
    expect_only_the_work_landed(&sandbox);
    assert_eq!((sandbox.marks("a"), sandbox.marks("setup").len()), (vec!["v2".to_owned()], 1));
}

#[test]
fn a_second_setup_that_fails_on_the_tasks_work_does_not_prevent_its_launch() {
    let sandbox = Sandbox::new();
    let setup =
        "[ ! -e loose ] || { touch half; printf 'bad %s' manifest; exit 1; }; cp *.lock installed";
    unblock_after_a_new_lock(&sandbox, setup);
    expect_only_the_work_landed(&sandbox);
    assert_eq!(sandbox.marks("a"), ["v1"]);
    assert!(events(&sandbox).contains("bad manifest"));
}
