//! The gate, and its run on the untouched base.

use reprise_testkit::Sandbox;

use crate::piece::{P, attempts, expect_failure, piece, worktree};

#[test]
fn two_tasks_that_pass_alone_and_fail_together_never_both_land() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("gate", "! { [ -e a.txt ] && [ -e b.txt ]; }");
    piece.held("a").task("b", "mark b; hold a; touch b.txt").start(&sandbox);
    sandbox.wait_for_mark("a", 2);
    sandbox.release("a");
    sandbox.reprise(&["wait", P]).exits(1);

    let a_won = sandbox.task(P, "a")["state"] == "done";
    let (winner, loser) = if a_won { ("a", "b") } else { ("b", "a") };
    assert_eq!(sandbox.landed_files(P), ["README.md".to_owned(), format!("{winner}.txt")]);
    expect_failure(&sandbox, loser, Some("gate_failed"), &[]);
}

#[test]
fn a_failing_gate_is_run_twice_and_its_output_is_the_reason() {
    let sandbox = Sandbox::new();
    let gate = "mark gate; printf '%s tests failed' 3; false";
    piece().writer("a").with("gate", gate).ends(&sandbox, "halted: a failed");
    expect_failure(&sandbox, "a", Some("gate_failed"), &["3 tests failed"]);
    assert_eq!(sandbox.marks("gate").len(), 2);
    assert_eq!(sandbox.landed_files(P), ["README.md"]);
    assert!(worktree(&sandbox, "a").join("a.txt").exists());
}

#[test]
fn a_flaky_gate_passes_the_second_time_at_no_cost() {
    let sandbox = Sandbox::new();
    let gate = r#"mark gate; [ -e "$SHARED/flaked" ] || { touch "$SHARED/flaked"; false; }"#;
    piece().writer("a").with("gate", gate).ends(&sandbox, "review: a done");
    assert_eq!((sandbox.marks("gate").len(), attempts(&sandbox, "a").len()), (2, 1));
}

#[test]
fn the_gate_sees_the_clean_commit_that_lands_and_what_it_writes_never_does() {
    let sandbox = Sandbox::new();
    let gate = "mark gated $(git rev-parse HEAD^{tree}) $(git status --porcelain); \
                touch report staged; git add staged; echo formatted >> a.txt";
    piece().writer("a").with("gate", gate).ends(&sandbox, "review: a done");
    assert_eq!(sandbox.marks("gated"), [sandbox.git(&["rev-parse", "reprise/p^{tree}"])]);
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt"]);
    assert_eq!(sandbox.landed(P, "a.txt").unwrap(), "a");
}

#[test]
fn a_commit_that_the_gate_makes_never_lands() {
    let sandbox = Sandbox::new();
    let gate = "touch report; git add report; git commit -qm report";
    piece().writer("a").with("gate", gate).ends(&sandbox, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt"]);
}

#[test]
fn what_a_failed_gate_wrote_helps_no_second_run_and_lands_with_no_retry() {
    let sandbox = Sandbox::new();
    let gate = "[ -e report ] && mark stale; touch report; echo junk >> README.md; [ -e 2.txt ]";
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10ms");
    let piece = piece.task("a", "touch $REPRISE_ATTEMPT.txt").with("gate", gate);
    piece.ends(&sandbox, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["1.txt", "2.txt", "README.md"]);
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "A project");
    assert!(sandbox.marks("stale").is_empty());
}

#[test]
fn a_tasks_own_gate_replaces_the_pieces() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("gate", "false").writer("a").with("gate", "true").writer("b");
    piece.ends(&sandbox, "halted: a done, b failed");
}

#[test]
fn a_gate_that_outlasts_its_timeout_fails_even_if_it_then_exits_cleanly() {
    let sandbox = Sandbox::new();
    let gate = "trap 'exit 0' INT; mark-process pids $$; hold never";
    let piece = piece().flow("gate_timeout", "500ms").writer("a").with("gate", gate);
    piece.ends(&sandbox, "halted: a failed");
    expect_failure(&sandbox, "a", Some("gate_failed"), &["500"]);
    assert!(!sandbox.processes("pids", 1).iter().any(|it| it.is_running()));
    assert_eq!(sandbox.landed_files(P), ["README.md"]);
}

#[test]
fn a_base_that_fails_the_gate_is_shown_at_once_and_holds_nothing_up() {
    let sandbox = Sandbox::new();
    piece().flow("gate", "cat a.txt").held("a").start(&sandbox);
    let check = sandbox.wait_for("the base has failed", || {
        Some(sandbox.status(P)["base_check"].clone()).filter(|check| check["state"] == "failed")
    });
    assert!(check["reason"].as_str().unwrap().contains("a.txt"), "{check}");
    sandbox.expect_soon(P, "running: a running");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done");
}

#[test]
fn the_base_is_set_up_and_gated_once_outside_the_users_checkout() {
    let sandbox = Sandbox::new();
    let gate = "[ -e prepared ] && touch report && { [ -e a.txt ] || mark base; }";
    piece().flow("setup", "touch prepared").flow("gate", gate).held("a").start(&sandbox);
    sandbox.wait_until("the base passed", || sandbox.status(P)["base_check"]["state"] == "passed");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.marks("base").len(), 1);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_slow_check_of_the_base_delays_no_landing() {
    let sandbox = Sandbox::new();
    piece().flow("gate", "[ -e a.txt ] || hold base").held("a").start(&sandbox);
    sandbox.wait_for_mark("base", 1);
    sandbox.release("a");
    sandbox.expect_soon(P, "review: a done");
}
