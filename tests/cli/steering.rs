//! Pausing, stopping, and the actions on a whole piece.

use reprise_testkit::{Sandbox, is_running};

use crate::piece::{P, act, attempts, pid, piece, repeat, worktree};

#[test]
fn retry_all_failed_retries_each_failed_task_once() {
    let sandbox = Sandbox::new();
    let fails_once = "[ $REPRISE_ATTEMPT != 1 ] && hold again";
    let piece = piece().task("a", fails_once).task("b", fails_once).writer("c");
    piece.ends(&sandbox, "halted: a failed, b failed, c done");
    act(&sandbox, "retry p --all-failed");
    repeat(&sandbox, "retry p --all-failed");
    sandbox.release("again");
    sandbox.expect_at_rest(P, "review: a done, b done, c done");
    assert_eq!((sandbox.marks("again").len(), sandbox.marks("c").len()), (2, 1));
}

#[test]
fn advance_stops_live_agents_and_skips_what_is_unfinished() {
    let sandbox = Sandbox::new();
    piece().failing("a").writer("b").needs("a").held("c").writer("d").start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b pending, c running, d done");
    let live = pid(&sandbox, "c");
    act(&sandbox, "advance p");
    repeat(&sandbox, "advance p");
    sandbox.expect_at_rest(P, "review: a failed, b skipped, c skipped, d done");
    assert!(!is_running(live));
    assert_eq!(sandbox.landed_files(P), ["README.md", "d.txt"]);
    sandbox.reprise(&["wait", P]).exits(1);
}

#[test]
fn pause_lets_the_running_task_land_and_starts_nothing_until_resume() {
    let sandbox = Sandbox::new();
    piece().held("a").held("b").needs("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    act(&sandbox, "pause p");
    repeat(&sandbox, "pause p");
    sandbox.expect_now(P, "paused: a running, b pending");
    sandbox.release("a");
    sandbox.expect_at_rest(P, "paused: a done, b pending");

    act(&sandbox, "resume p");
    repeat(&sandbox, "resume p");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.marks("b").len(), 1);
}

#[test]
fn no_action_lifts_a_pause() {
    let sandbox = Sandbox::new();
    piece().failing("a").held("b").start(&sandbox);
    sandbox.expect_soon(P, "running: a failed, b running");
    act(&sandbox, "pause p");
    sandbox.release("a");
    sandbox.release("b");
    sandbox.expect_at_rest(P, "paused: a failed, b done");
    act(&sandbox, "retry p a");
    act(&sandbox, "again p b");
    sandbox.expect_at_rest(P, "paused: a pending, b pending");

    act(&sandbox, "resume p");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!((sandbox.marks("a").len(), sandbox.marks("b").len()), (2, 2));
}

#[test]
fn a_stopped_task_keeps_its_work_and_stays_stopped_under_any_policy() {
    for policy in ["halt", "skip-dependents", "auto-retry"] {
        let sandbox = Sandbox::new();
        let piece = piece().flow("on_failure", policy).flow("backoff", "10ms");
        piece.task("a", "touch half; hold a").writer("b").needs("a").held("c").start(&sandbox);
        sandbox.wait_for_mark("a", 1);
        let live = pid(&sandbox, "a");
        act(&sandbox, "stop p a");
        repeat(&sandbox, "stop p a");
        sandbox.release("c");
        sandbox.expect_at_rest(P, "halted: a stopped, b pending, c done");

        assert!(!is_running(live));
        assert!(sandbox.task(P, "a")["failure"].is_null(), "a stop is no crash");
        let [only] = &attempts(&sandbox, "a")[..] else { panic!("{policy} retried it") };
        assert!(sandbox.file_at(only["snapshot"].as_str().unwrap(), "half").is_some());
        assert!(worktree(&sandbox, "a").join("half").exists());
    }
}

#[test]
fn a_command_that_exits_cleanly_when_stopped_is_not_done() {
    let sandbox = Sandbox::new();
    piece().task("a", "trap 'exit 0' INT TERM; touch half; hold a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest(P, "halted: a stopped");
    assert_eq!(sandbox.landed_files(P), ["README.md"]);
}

#[test]
fn stopping_a_piece_stops_all_of_it_and_retry_goes_on() {
    let sandbox = Sandbox::new();
    piece().flow("parallel", 2).held("a").held("b").writer("c").start(&sandbox);
    let live = [pid(&sandbox, "a"), pid(&sandbox, "b")];
    act(&sandbox, "stop p");
    repeat(&sandbox, "stop p");
    sandbox.expect_at_rest(P, "halted: a stopped, b stopped, c stopped");
    assert!(!live.into_iter().any(is_running));
    assert!(sandbox.marks("c").is_empty());

    sandbox.release("a");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "halted: a done, b stopped, c stopped");
}

#[test]
fn a_stop_ends_a_wait_for_good() {
    let sandbox = Sandbox::new();
    piece().flow("on_failure", "auto-retry").flow("backoff", "10m").failing("a").start(&sandbox);
    sandbox.expect_soon(P, "running: a waiting");
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest(P, "halted: a stopped");
    assert!(sandbox.task(P, "a")["waiting_until"].is_null());
}

#[test]
fn a_stop_reaches_setup_and_the_gate() {
    let in_setup = piece().flow("setup", "hold $REPRISE_TASK-step").writer("a");
    let in_gate = piece().writer("a").with("gate", "hold a-step");
    for piece in [in_setup, in_gate] {
        let sandbox = Sandbox::new();
        piece.start(&sandbox);
        sandbox.wait_for_mark("a-step", 1);
        act(&sandbox, "stop p a");
        sandbox.release("-step");
        sandbox.expect_at_rest(P, "halted: a stopped");
        assert_eq!(sandbox.marks("a-step").len(), 1);
        assert_eq!(sandbox.landed_files(P), ["README.md"]);
    }
}

#[test]
fn a_task_stopped_in_the_landing_queue_never_lands_and_holds_up_no_other() {
    let sandbox = Sandbox::new();
    let piece = piece().writer("a").with("gate", "touch report; hold gate");
    piece.held("b").held("c").start(&sandbox);
    sandbox.wait_for_mark("gate", 1);
    sandbox.release("b");
    sandbox.release("c");
    sandbox.expect_soon(P, "running: a landing, b landing, c landing");
    act(&sandbox, "stop p b");
    act(&sandbox, "stop p a");
    sandbox.expect_at_rest(P, "halted: a stopped, b stopped, c done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "c.txt"]);

    sandbox.release("gate");
    act(&sandbox, "retry p a");
    sandbox.expect_at_rest(P, "halted: a done, b stopped, c done");
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt", "c.txt"]);
}
