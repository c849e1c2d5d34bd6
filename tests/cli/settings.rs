//! Where a setting comes from, and when it may change.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, piece};

#[test]
fn a_setting_falls_back_from_the_piece_to_the_project_to_the_app() {
    let sandbox = Sandbox::new();
    let runs_of = |name, piece: crate::piece::Piece| {
        piece.named(name).failing(name).run(&sandbox).exits(1);
        sandbox.marks(name).len()
    };
    act(&sandbox, "config --app on_failure=auto-retry backoff=10ms max_retries=1");
    assert_eq!(runs_of("app", piece()), 2);
    act(&sandbox, "config --project max_retries=2");
    assert_eq!(runs_of("project", piece()), 3);
    assert_eq!(runs_of("own", piece().flow("max_retries", 3)), 4);
}

#[test]
fn settings_are_locked_while_the_piece_runs_or_an_agent_lives() {
    let sandbox = Sandbox::new();
    piece().held("a").failing("b").needs("a").writer("c").needs("b").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    let change = "config p parallel=7 on_failure=skip-dependents";
    attempt(&sandbox, change).refused("settings_locked");
    assert_eq!(sandbox.status(P)["parallel"], 4, "a refused change is refused whole");
    act(&sandbox, "pause p");
    attempt(&sandbox, change).refused("settings_locked");

    sandbox.release("a");
    sandbox.expect_at_rest(P, "paused: a done, b pending, c pending");
    act(&sandbox, change);
    act(&sandbox, "resume p");
    sandbox.expect_at_rest(P, "review: a done, b failed, c skipped");
}

#[test]
fn a_running_piece_keeps_the_values_it_started_with_until_it_is_resumed() {
    let sandbox = Sandbox::new();
    piece().held("a").writer("b").needs("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    act(&sandbox, "config --project gate=false");
    act(&sandbox, "pause p");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "paused: a done, b pending");
    act(&sandbox, "resume p");
    sandbox.expect_at_rest(P, "halted: a done, b failed");
}

#[test]
fn a_gate_mended_in_a_halted_piece_serves_the_retry() {
    let sandbox = Sandbox::new();
    piece().flow("gate", "false").writer("a").ends(&sandbox, "halted: a failed");
    act(&sandbox, "config p gate=true");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
}

#[test]
fn run_repeated_runs_nothing_twice() {
    let sandbox = Sandbox::new();
    let piece = piece().held("a").failing("b");
    piece.start(&sandbox);
    piece.start(&sandbox);
    sandbox.release("a");
    piece.run(&sandbox).exits(1);
    let tip = sandbox.tip(P);
    piece.run(&sandbox).exits(1);
    assert_eq!((sandbox.marks("a").len(), sandbox.marks("b").len()), (1, 1));
    assert_eq!(sandbox.tip(P), tip);
}

#[test]
fn run_repeated_applies_new_tasks_and_edits_to_pending_ones() {
    let sandbox = Sandbox::new();
    piece().held("a").task("b", "touch old").needs("a").start(&sandbox);
    let edited = piece().held("a").task("b", "touch new").needs("a");
    edited.start(&sandbox);
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done");
    edited.writer("c").run(&sandbox).success();
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "c.txt", "new"]);
}

#[test]
fn run_repeated_refuses_any_other_difference_whole() {
    let sandbox = Sandbox::new();
    piece().writer("a").writer("b").run(&sandbox).success();
    for other in [
        piece().task("a", "touch other").writer("b"),
        piece().writer("a"),
        piece().flow("gate", "false").writer("a").writer("b"),
    ] {
        other.writer("c").run(&sandbox).refused("piece_differs");
    }
    sandbox.expect_now(P, "review: a done, b done");
}
