//! A base that fails the gate by itself. What agents do about it is in `tests/claude/queue.rs`.

use reprise_testkit::Sandbox;

use crate::piece::{P, act, expect_failure, piece};

const GATE: &str = "mark gate; released gate || cat fix";

fn halted() -> Sandbox {
    let sandbox = Sandbox::new();
    let piece = piece().flow("gate", GATE).writer("a").writer("b").writer("c");
    piece.ends(&sandbox, "halted: a failed, b failed, c failed");
    sandbox
}

#[test]
fn it_makes_one_card_which_names_the_base() {
    let sandbox = halted();
    expect_failure(
        &sandbox,
        "b",
        Some("gate_failed"),
        &["The base `main` fails the gate even without"],
    );
    let status = sandbox.status(P);
    assert_eq!(status["red_tip"]["holds_up"], 3, "{status}");
    let needs = sandbox.reprise(&["needs-you"]).stdout;
    assert_eq!(needs.matches("even without").count(), 1, "{needs}");
    assert!(sandbox.marks("gate").len() <= 5);
}

#[test]
fn a_fix_on_the_base_or_outside_the_repository_lets_the_tasks_land() {
    let sandbox = halted();
    sandbox.commit("fix", "");
    act(&sandbox, "sync p");
    sandbox.expect_at_rest(P, "review: a done, b done, c done, sync done");

    let sandbox = halted();
    sandbox.release("gate");
    act(&sandbox, "resume p");
    sandbox.expect_at_rest(P, "review: a done, b done, c done");
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn a_task_that_mends_it_lands_and_frees_the_others() {
    let sandbox = Sandbox::new();
    piece().flow("gate", GATE).writer("a").task("b", "hold b; touch fix").start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
}
