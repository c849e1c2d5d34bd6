//! A person's actions on one task. Each is sent twice, and has one effect.

use std::fs;

use reprise_testkit::Sandbox;

use crate::piece::{P, act, attempt, attempts, piece, repeat, worktree};
use crate::policies::graph;

const HALTED: &str = "halted: a failed, b pending, c pending, d done";
const ALL_DONE: &str = "review: a done, b done, c done, d done";

/// The first attempt commits one file, leaves another and fails. Later ones wait for the test.
const FAILS_ONCE: &str = "if [ $REPRISE_ATTEMPT = 1 ]; then \
     touch committed; git add .; git commit -qm early; touch loose; exit 1; \
     fi; hold again; touch late";

#[test]
fn continue_ends_a_wait() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10m");
    piece.task("a", FAILS_ONCE).start(&sandbox);
    sandbox.expect_soon(P, "running: a waiting");
    act(&sandbox, "continue p a");
    repeat(&sandbox, "continue p a");
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.marks("again").len(), 1);
}

#[test]
fn a_failed_command_has_no_conversation_to_continue() {
    let sandbox = Sandbox::new();
    piece().failing("a").ends(&sandbox, "halted: a failed");
    attempt(&sandbox, "continue p a").refused("not_offered");
    attempt(&sandbox, "try-again p a").refused("not_offered");
    sandbox.expect_now(P, "halted: a failed");
}

#[test]
fn retry_makes_one_new_attempt_in_the_same_worktree() {
    let sandbox = Sandbox::new();
    piece().task("a", FAILS_ONCE).ends(&sandbox, "halted: a failed");
    act(&sandbox, "retry p a");
    repeat(&sandbox, "retry p a");
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "committed", "late", "loose"]);
    let attempts = attempts(&sandbox, "a");
    assert_eq!(attempts.len(), 2);
    assert!(attempts[0]["failure"].is_object() && attempts[1]["failure"].is_null());
    assert!(sandbox.task(P, "a")["failure"].is_null());
}

#[test]
fn retries_sent_at_once_start_one_process() {
    let sandbox = Sandbox::new();
    piece().task("a", FAILS_ONCE).ends(&sandbox, "halted: a failed");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| repeat(&sandbox, "retry p a"));
        }
    });
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!((sandbox.marks("again").len(), attempts(&sandbox, "a").len()), (1, 2));
}

#[test]
fn a_retry_that_adds_nothing_lands_the_earlier_commits() {
    let sandbox = Sandbox::new();
    let command = "released a && exit; touch early; git add .; git commit -qm early; exit 1";
    piece().task("a", command).with("may_be_empty", false).ends(&sandbox, "halted: a failed");
    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "early"]);
}

#[test]
fn retry_fresh_starts_from_the_tip_and_keeps_the_old_work_in_a_snapshot() {
    let sandbox = Sandbox::new();
    piece().task("a", FAILS_ONCE).held("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b running");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "halted: a failed, b done");
    fs::write(worktree(&sandbox, "a").join("by-hand"), "edited after the failure").unwrap();

    act(&sandbox, "retry p a --fresh");
    sandbox.wait_for_mark("again", 1);
    repeat(&sandbox, "retry p a --fresh");
    assert!(worktree(&sandbox, "a").join("b.txt").exists());
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "b.txt", "late"]);

    let first = attempts(&sandbox, "a")[0]["snapshot"].as_str().unwrap().to_owned();
    assert!(["committed", "loose"].iter().all(|file| sandbox.file_at(&first, file).is_some()));
    let kept = sandbox.git(&["log", "--glob=refs/reprise/*", "--format=%H", "--", "by-hand"]);
    assert!(!kept.is_empty(), "the edit by hand is in no snapshot");
}

#[test]
fn retry_revives_the_dependents_that_the_failure_skipped() {
    let sandbox = Sandbox::new();
    graph("skip-dependents").ends(&sandbox, "review: a failed, b skipped, c skipped, d done");
    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, ALL_DONE);
    assert_eq!(sandbox.marks("d").len(), 1);
}

#[test]
fn a_dependent_stays_skipped_while_another_failure_holds_it() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "skip-dependents").failing("a").failing("b");
    let piece = piece.writer("c").with("needs", ["a", "b"]);
    piece.ends(&sandbox, "review: a failed, b failed, c skipped");
    for (id, states) in [("a", "a done, b failed, c skipped"), ("b", "a done, b done, c done")] {
        sandbox.release(id);
        act(&sandbox, &format!("retry p {id}"));
        sandbox.expect_at_rest(P, &format!("review: {states}"));
    }
}

#[test]
fn skip_takes_the_dependents_along_and_retry_brings_them_back() {
    let sandbox = Sandbox::new();
    graph("halt").ends(&sandbox, HALTED);
    act(&sandbox, "skip p a");
    repeat(&sandbox, "skip p a");
    sandbox.expect_at_rest(P, "review: a skipped, b skipped, c skipped, d done");
    assert!(worktree(&sandbox, "a").join("a.txt").exists(), "unlanded work stays");

    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, ALL_DONE);
}

#[test]
fn a_pending_task_that_is_skipped_never_runs() {
    let sandbox = Sandbox::new();
    piece().held("a").writer("b").needs("a").start(&sandbox);
    act(&sandbox, "skip p b");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b skipped");
    assert!(sandbox.marks("b").is_empty());
}

#[test]
fn complete_lands_the_work_without_the_gate_and_frees_the_dependents() {
    let sandbox = Sandbox::new();
    let piece = piece().failing("a").with("gate", "mark gate; false").writer("b").needs("a");
    piece.ends(&sandbox, "halted: a failed, b pending");
    act(&sandbox, "complete p a");
    repeat(&sandbox, "complete p a");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "b.txt"]);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "2");
    assert_eq!((sandbox.marks("a").len(), sandbox.marks("gate").len()), (1, 0));
    assert_eq!(sandbox.task(P, "a")["accepted_by_hand"], true);
}

#[test]
fn complete_is_refused_on_a_conflict_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let piece = piece().task("a", "hold a; echo mine > README.md; false");
    piece.task("b", "hold b; echo theirs > README.md").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    sandbox.release("a");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "halted: a failed, b done");

    let refusal = attempt(&sandbox, "complete p a").refused("conflict");
    assert!(refusal.to_string().contains("README.md"), "{refusal}");
    sandbox.expect_at_rest(P, "halted: a failed, b done");
    assert_eq!(sandbox.landed(P, "README.md").unwrap(), "theirs");
    assert_eq!(fs::read_to_string(worktree(&sandbox, "a").join("README.md")).unwrap(), "mine\n");
}

#[test]
fn again_asks_first_then_runs_on_the_tip_and_leaves_dependents_alone() {
    let sandbox = Sandbox::new();
    let command = "[ -e b.txt ] && hold again; echo $REPRISE_ATTEMPT >> log";
    piece().task("a", command).writer("b").needs("a").ends(&sandbox, "review: a done, b done");
    sandbox.reprise(&["again", P, "a", "--json"]).refused("needs_confirmation");
    sandbox.expect_now(P, "review: a done, b done");

    act(&sandbox, "again p a");
    repeat(&sandbox, "again p a");
    sandbox.expect_soon(P, "running: a running, b done");
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed(P, "log").unwrap(), "1\n2");
    assert_eq!((sandbox.marks("again").len(), sandbox.marks("b").len()), (1, 1));
}

#[test]
fn again_is_not_offered_while_the_piece_works() {
    let sandbox = Sandbox::new();
    piece().writer("a").held("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a done, b running");
    attempt(&sandbox, "again p a").refused("not_offered");
}

#[test]
fn a_live_task_cannot_be_retried_skipped_or_completed() {
    let sandbox = Sandbox::new();
    piece().held("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    for action in ["retry", "skip", "complete", "continue"] {
        attempt(&sandbox, &format!("{action} p a")).refused("not_offered");
    }
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn complete_takes_a_persons_edits_after_a_failed_gate_or_a_stop() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("gate", "touch report; false").writer("a");
    piece.task("b", "touch half; hold b").start(&sandbox);
    sandbox.wait_for_mark("b", 1);
    act(&sandbox, "stop p b");
    sandbox.expect_at_rest(P, "halted: a failed, b stopped");
    for id in ["a", "b"] {
        fs::write(worktree(&sandbox, id).join(format!("{id}-mended")), "").unwrap();
        act(&sandbox, &format!("complete p {id}"));
    }
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a-mended", "a.txt", "b-mended", "half"]);
}

#[test]
fn complete_settles_a_task_that_left_no_work() {
    let unchanged = piece().task("a", "true").with("may_be_empty", false);
    let never_set_up = piece().flow("setup", "touch half-installed; false").writer("a");
    for piece in [unchanged, never_set_up] {
        let sandbox = Sandbox::new();
        piece.ends(&sandbox, "halted: a failed");
        act(&sandbox, "complete p a");
        sandbox.expect_at_rest(P, "review: a done");
        assert_eq!(sandbox.landed_files(P), ["README.md"]);
    }
}
