//! Each failure policy, on a failing task `a`, its dependents `b` and `c`, and a bystander `d`.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::piece::{P, Piece, act, attempts, piece};

pub fn graph(policy: &str) -> Piece {
    let piece = piece().flow("on_failure", policy).flow("backoff", "10ms");
    piece.failing("a").writer("b").needs("a").writer("c").needs("b").writer("d")
}

#[test]
fn without_a_failure_all_lands_and_run_succeeds() {
    let sandbox = Sandbox::new();
    sandbox.release("a");
    let printed = graph("halt").run(&sandbox).success().json();
    assert_eq!((&printed["name"], &printed["branch"]), (&json!(P), &json!("reprise/p")));
    sandbox.expect_now(P, "review: a done, b done, c done, d done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt", "c.txt", "d.txt"]);
}

#[test]
fn halt_holds_the_dependents_and_lets_the_bystander_land() {
    let sandbox = Sandbox::new();
    graph("halt").run(&sandbox).exits(1);
    sandbox.expect_now(P, "halted: a failed, b pending, c pending, d done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "d.txt"]);
    assert_eq!((sandbox.marks("a").len(), sandbox.marks("b").len()), (1, 0));
    assert_eq!(sandbox.task(P, "a")["actions"], json!(["retry", "skip", "complete", "diagnose"]));
}

#[test]
fn a_piece_halts_only_once_nothing_else_can_move() {
    let sandbox = Sandbox::new();
    piece().failing("a").held("b").writer("c").needs("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b running, c pending");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "halted: a failed, b done, c done");
}

#[test]
fn skip_dependents_skips_all_below_the_failure_and_reaches_review() {
    let sandbox = Sandbox::new();
    graph("skip-dependents").run(&sandbox).exits(1);
    sandbox.expect_now(P, "review: a failed, b skipped, c skipped, d done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "d.txt"]);
}

#[test]
fn auto_retry_spends_its_retries_and_then_halts() {
    let sandbox = Sandbox::new();
    graph("auto-retry").flow("max_retries", 3).run(&sandbox).exits(1);
    sandbox.expect_now(P, "halted: a failed, b pending, c pending, d done");
    assert_eq!(sandbox.marks("a").len(), 4);
    let attempts = attempts(&sandbox, "a");
    assert_eq!(attempts.iter().map(|each| &each["number"]).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert!(attempts.iter().all(|each| each["failure"]["reason"].is_string()), "{attempts:?}");
}

#[test]
fn auto_retry_builds_on_earlier_work_and_frees_the_dependents() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10ms");
    piece
        .task("a", "echo $REPRISE_ATTEMPT >> log; [ $REPRISE_ATTEMPT = 3 ]")
        .writer("b")
        .needs("a")
        .ends(&sandbox, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "log").unwrap(), "1\n2\n3");
}

#[test]
fn a_persons_retry_gives_auto_retry_its_retries_back() {
    let sandbox = Sandbox::new();
    let halted = "halted: a failed, b pending, c pending, d done";
    graph("auto-retry").flow("max_retries", 1).ends(&sandbox, halted);
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, halted);
    assert_eq!(sandbox.marks("a").len(), 4);
}

#[test]
fn auto_retry_leaves_what_cannot_work_to_a_person() {
    let retrying = piece().flow("on_failure", "auto-retry").flow("backoff", "10ms");
    let no_program = retrying.clone().task("a", "no-such-program");
    for piece in [no_program, retrying.flow("setup", "false").writer("a")] {
        let sandbox = Sandbox::new();
        piece.ends(&sandbox, "halted: a failed");
        assert_eq!(attempts(&sandbox, "a").len(), 1);
    }
}

#[test]
fn a_backoff_shows_its_end_and_delays_nothing_else() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10m").flow("parallel", 1);
    piece.failing("a").writer("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a waiting, b done");
    let waiting = sandbox.task(P, "a");
    assert!(waiting["waiting_until"].is_string() && waiting["pid"].is_null(), "{waiting}");
    assert_eq!(waiting["actions"], json!(["continue", "stop", "skip"]));
}
