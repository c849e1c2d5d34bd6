//! Checkpoints that interrupt a piece: the circuit breaker, a person's, and the deadline.

use reprise_testkit::Sandbox;

use crate::piece::{P, piece};

#[test]
fn live_reports_trip_the_breaker_which_auto_resume_does_not_pass_and_a_resume_acknowledges() {
    let sandbox = Sandbox::new();
    let reporter =
        |id| format!("reprise report anomaly outage --key 'Pay API' 'Down for {id}'; hold {id}");
    let tasks =
        piece().flow("auto_resume", true).task("a", &reporter("a")).task("b", &reporter("b"));
    tasks.task("c", &reporter("c")).needs("a").writer("d").needs("c").start(&sandbox);

    let status = sandbox.expect_soon(P, "checkpoint: a running, b running, c pending, d pending");
    assert_eq!(status["checkpoint"]["trigger"], "circuit_breaker");
    assert_eq!(status["checkpoint"]["breaker"][0]["pattern"], "external_service_outage");
    ["a", "b", "c"].iter().for_each(|id| sandbox.release(id));
    sandbox.expect_at_rest(P, "checkpoint: a done, b done, c pending, d pending");
    let shown = sandbox.reprise(&["status", P]).success().stdout;
    for words in ["an outside service", "Down for b", "reprise transcript p a --attempt 1"] {
        assert!(shown.contains(words), "{shown}");
    }

    sandbox.kill_engine("KILL");
    sandbox.reprise(&["resume", P]).success();
    sandbox.expect_at_rest(P, "review: a done, b done, c done, d done");
    let analysis = sandbox.reprise(&["analyze", P, "--json"]).success().json();
    assert_eq!(
        (&analysis["tripped"], &analysis["clusters"][0]["count"]),
        (&false.into(), &1.into())
    );
    assert_eq!(analysis["clusters"][0]["evidence"].as_array().unwrap().len(), 3);
    assert!(sandbox.reprise(&["analyze", P]).success().stdout.contains("1 of 2"));
}

#[test]
fn three_commands_that_fail_alike_trip_it_and_silent_failures_do_not() {
    let sandbox = Sandbox::new();
    let run = |name, command: &str| {
        let tasks = ["a", "b", "c"]
            .iter()
            .fold(piece().named(name).flow("parallel", 1), |all, id| all.task(id, command));
        tasks.writer("d")
    };
    run("loud", "echo \"cannot lock $PWD/db (pid $$)\" >&2; exit 1")
        .ends(&sandbox, "checkpoint: a failed, b failed, c failed, d pending");
    run("silent", "exit 1").ends(&sandbox, "halted: a failed, b failed, c failed, d done");
}

#[test]
fn nothing_starts_at_a_manual_checkpoint_or_after_the_deadline() {
    let sandbox = Sandbox::new();
    piece().held("a").writer("b").needs("a").start(&sandbox);
    sandbox.wait_for_mark("a", 1);
    sandbox.reprise(&["checkpoint", P]).success();
    sandbox.release("a");
    let status = sandbox.expect_at_rest(P, "checkpoint: a done, b pending");
    assert_eq!(status["checkpoint"]["trigger"], "manual");
    assert_eq!(status["checkpoint"]["summary"]["landed"][0]["task"], "a");

    piece().named("late").flow("deadline", "1s").held("c").writer("d").needs("c").start(&sandbox);
    sandbox.wait_until("the deadline", || {
        sandbox.status("late")["checkpoint"]["trigger"] == "deadline"
    });
    for name in [P, "late"] {
        sandbox.reprise(&["resume", name]).success();
    }
    sandbox.release("c");
    sandbox.expect_at_rest(P, "review: a done, b done");
    sandbox.expect_at_rest("late", "review: c done, d done");
}
