//! A hook or a helper that keeps git waiting.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{P, act, piece, worktree};

#[track_caller]
fn expect_ended(sandbox: &Sandbox, mark: &str) {
    let hung = sandbox.processes(mark, 1).remove(0);
    sandbox.wait_until("what hung is ended", || !hung.is_running());
}

#[test]
fn a_commit_hook_that_hangs_holds_up_no_other_task_and_no_stop() {
    let hook = "[ ! -e a.txt ] || { trap '' TERM; mark-process pid $$; hold hook; }";
    let sandbox = Sandbox::new().with_script("pre-commit", hook);
    sandbox.git(&["config", "core.hooksPath", sandbox.bin().to_str().unwrap()]);
    piece().writer("a").held("b").start(&sandbox);
    sandbox.wait_for_mark("hook", 1);
    sandbox.release("b");
    sandbox.expect_soon(P, "running: a landing, b done");
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest(P, "halted: a stopped, b done");
    expect_ended(&sandbox, "pid");

    sandbox.release("hook");
    act(&sandbox, "land p a");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt"]);
}

#[test]
fn a_rebase_that_is_force_quit_in_a_hung_helper_leaves_the_work_as_it_was() {
    let sandbox = Sandbox::new().with_script("merger", "mark-process pid $$; hold merger");
    sandbox.git(&["config", "merge.slow.driver", "merger"]);
    sandbox.commit(".gitattributes", "README.md merge=slow\n");
    let piece = piece().task("a", "hold a; echo theirs > README.md; touch theirs");
    piece.task("b", "hold b; echo mine > README.md").start(&sandbox);
    sandbox.wait_for_mark("b", 1);
    sandbox.release("a");
    sandbox.expect_soon(P, "running: a done, b running");
    sandbox.release("b");
    sandbox.wait_for_mark("merger", 1);
    act(&sandbox, "stop p b --force");
    sandbox.expect_at_rest(P, "halted: a done, b stopped");
    expect_ended(&sandbox, "pid");

    let path = worktree(&sandbox, "b");
    let status = sandbox.git_in(&path, &["status", "--porcelain", "--branch"]);
    assert!(status.starts_with("## reprise-task/") && status.lines().count() == 1, "{status}");
    assert_eq!(fs::read_to_string(path.join("README.md")).unwrap(), "mine\n");
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "theirs");
}
