//! The engine's life: one at a time, and no work lost when it goes.

use reprise_testkit::{Sandbox, is_running, keeper_of, signal};

use crate::piece::{P, act, attempts, expect_failure, pid, piece};

const WAYS_TO_END: [&str; 3] = ["engine stop", "TERM", "KILL"];

fn end_engine(sandbox: &Sandbox, way: &str) {
    match way {
        "engine stop" => act(sandbox, way),
        signal => sandbox.kill_engine(signal),
    }
    assert_eq!(sandbox.engine_pid(), None);
}

fn wait_for_exit_records(sandbox: &Sandbox) {
    let have_ended = || sandbox.launches().iter().all(|launch| launch.exit().is_some());
    sandbox.wait_until("every launch has ended", have_ended);
}

#[test]
fn clients_that_start_at_once_share_one_engine() {
    let sandbox = Sandbox::new();
    let clients = ["a", "b", "c", "d", "e", "f"].map(|name| {
        let file = sandbox.piece_file(name, &piece().writer(name).toml());
        (name, sandbox.reprise_in_background(&["run", &file]))
    });
    for (name, client) in clients {
        client.finish().success();
        assert_eq!(sandbox.marks(name).len(), 1);
    }
    let status = || sandbox.reprise(&["engine", "status", "--json"]).json();
    assert_eq!(status()["pid"], sandbox.engine_pid().unwrap());
    act(&sandbox, "engine stop");
    assert!(status()["pid"].is_null());
}

#[test]
fn a_piece_outlives_the_client_that_follows_it() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file(P, &piece().held("a").writer("b").needs("a").toml());
    let client = sandbox.reprise_in_background(&["run", &file]);
    sandbox.wait_for_mark("a", 1);
    signal(client.pid(), "KILL");
    client.finish();
    sandbox.release("a");
    sandbox.wait_until("all has landed with no client", || sandbox.landed(P, "b.txt").is_some());
}

#[test]
fn a_live_launch_is_adopted_however_the_engine_ended() {
    let sandbox = Sandbox::new();
    piece().held("a").writer("b").needs("a").start(&sandbox);
    let live = pid(&sandbox, "a");
    for way in WAYS_TO_END {
        end_engine(&sandbox, way);
        assert!(is_running(live), "{way} ended the command");
        sandbox.expect_now(P, "running: a running, b pending");
        assert_eq!(pid(&sandbox, "a"), live);
    }
    sandbox.release("a");
    sandbox.expect_at_rest(P, "review: a done, b done");
    let attempts = attempts(&sandbox, "a");
    assert_eq!((attempts.len(), &attempts[0]["launches"]), (1, &1.into()));
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn what_ended_while_no_engine_ran_is_read_from_its_exit_record() {
    let sandbox = Sandbox::new();
    piece().held("a").task("b", "hold a; echo too late >&2; exit 42").start(&sandbox);
    sandbox.wait_for_mark("a", 2);
    end_engine(&sandbox, "KILL");
    sandbox.release("a");
    wait_for_exit_records(&sandbox);

    sandbox.expect_at_rest(P, "halted: a done, b failed");
    expect_failure(&sandbox, "b", None, &["42", "too late"]);
    assert_eq!(sandbox.marks("a").len(), 2);
}

#[test]
fn a_live_setup_or_gate_is_adopted_and_the_task_lands_once() {
    let sandbox = Sandbox::new();
    let setup = "touch deps; [ -z \"$REPRISE_TASK\" ] || hold setup";
    piece()
        .flow("setup", setup)
        .writer("a")
        .with("gate", "touch report; hold gate")
        .start(&sandbox);
    for step in ["setup", "gate"] {
        sandbox.wait_for_mark(step, 1);
        end_engine(&sandbox, "KILL");
        act(&sandbox, "engine start");
        sandbox.release(step);
    }
    sandbox.expect_at_rest(P, "review: a done");
    assert_eq!(["setup", "a", "gate"].map(|step| sandbox.marks(step).len()), [1, 1, 1]);
    assert_eq!(sandbox.landed_files(P), ["README.md", "a.txt"]);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "1");
}

#[test]
fn an_adopted_launch_can_be_stopped_and_stays_stopped() {
    let sandbox = Sandbox::new();
    piece().flow("on_failure", "auto-retry").flow("backoff", "10ms").held("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    let live = pid(&sandbox, "a");
    end_engine(&sandbox, "KILL");
    act(&sandbox, "stop p a");
    end_engine(&sandbox, "KILL");
    sandbox.expect_at_rest(P, "halted: a stopped");
    assert!(!is_running(live));
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn a_pause_a_wait_and_the_retries_spent_survive_a_restart() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "auto-retry").flow("max_retries", 1);
    piece.flow("backoff", "10m").failing("a").start(&sandbox);
    sandbox.expect_soon(P, "running: a waiting");
    act(&sandbox, "pause p");
    let before = sandbox.task(P, "a");
    end_engine(&sandbox, "KILL");
    sandbox.expect_now(P, "paused: a waiting");
    assert_eq!(sandbox.task(P, "a"), before);
}

#[test]
fn a_task_whose_keeper_is_killed_is_never_doubled() {
    let sandbox = Sandbox::new();
    let command = r#"mkdir "$SHARED/alone" || mark doubled; hold a; rmdir "$SHARED/alone""#;
    piece().task("a", command).start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    let keeper = keeper_of(&sandbox.launches()[0]);
    let live = pid(&sandbox, "a");
    signal(keeper, "KILL");
    end_engine(&sandbox, "KILL");
    sandbox.expect_now(P, "running: a running");
    assert_eq!(pid(&sandbox, "a"), live);
    sandbox.release("a");
    assert!(sandbox.reprise(&["wait", P]).code < 2);
    assert!(sandbox.marks("doubled").is_empty());
}

#[test]
fn a_shutdown_is_no_crash_and_loses_no_work() {
    let sandbox = Sandbox::new();
    piece().task("a", "released a && exit; touch half; hold a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    let keeper = keeper_of(&sandbox.launches()[0]);
    let live = pid(&sandbox, "a");
    end_engine(&sandbox, "TERM");
    for process in [keeper, live] {
        signal(process, "TERM");
        sandbox.wait_until("it is gone", || !is_running(process));
    }
    sandbox.release("a");
    assert!(sandbox.reprise(&["wait", P]).code < 2);
    let first = attempts(&sandbox, "a").remove(0);
    assert_eq!(first["failure"]["kind"], "lost", "{first}");
    assert!(sandbox.file_at(first["snapshot"].as_str().unwrap(), "half").is_some());
}

#[test]
fn a_follower_outlasts_an_engine_that_dies() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file(P, &piece().held("a").writer("b").needs("a").toml());
    let follower = sandbox.reprise_in_background(&["run", &file]);
    sandbox.wait_until("it follows", || follower.stdout_so_far().contains("Attempt 1"));
    sandbox.kill_engine("KILL");
    sandbox.release("a");
    let run = follower.finish().success();
    assert!(run.stderr.contains("engine"), "it says that the last engine died: {run}");
}

#[test]
fn an_engine_stays_for_a_pending_timer_and_exits_once_idle() {
    let sandbox = Sandbox::new().with_var("REPRISE_IDLE_EXIT", "1s");
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "3s");
    piece.task("a", "touch work; [ $REPRISE_ATTEMPT = 2 ]").start(&sandbox);
    sandbox.wait_until("the engine has exited", || sandbox.engine_pid().is_none());
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
    assert_eq!(sandbox.reprise(&["status", P]).success().stderr, "");
}
