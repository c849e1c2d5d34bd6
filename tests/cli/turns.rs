//! Pieces that wait their turn, and a file as a template.

use reprise_testkit::Sandbox;

const FILE: &str = "[[task]]\nid = 'a'\ncommand = 'hold $REPRISE_PIECE; ! released fail && echo $REPRISE_PIECE >> log.txt'";

#[test]
fn a_piece_builds_on_the_one_before_and_is_merged_where_that_was() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("first", FILE);
    sandbox.reprise(&["run", &file, "--detach"]).success();
    let queued = sandbox
        .reprise(&[
            "run",
            &file,
            "--name",
            "second",
            "--after",
            "first",
            "--set",
            "parallel=1",
            "--detach",
        ])
        .success();
    assert!(queued.stdout.contains("It comes after `first`, which is still at work."), "{queued}");
    assert_eq!(sandbox.expect_now("second", "running: a pending")["parallel"], 1);
    sandbox.reprise(&["start", "first", "--after", "second", "--json"]).exits(2);
    sandbox.kill_engine("KILL");
    sandbox.release("first");
    sandbox.release("second");
    sandbox.expect_at_rest("second", "review: a done");
    assert_eq!(sandbox.landed("second", "log.txt").as_deref(), Some("first\nsecond"));

    assert!(sandbox.reprise(&["run", &file]).success().stderr.contains("Nothing ran"));
    sandbox.reprise(&["merge", "first", "--yes"]).success();
    sandbox.reprise(&["merge", "second", "--yes"]).success();
    assert_eq!(sandbox.git(&["show", "main:log.txt"]), "first\nsecond");
}

#[test]
fn a_piece_after_one_that_halts_waits_and_says_why() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("first", FILE);
    ["fail", "first"].iter().for_each(|name| sandbox.release(name));
    sandbox.reprise(&["run", &file]).exits(1);
    sandbox.reprise(&["run", &file, "--name", "second", "--after", "first", "--detach"]).success();
    let status = sandbox.expect_now("second", "running: a pending");
    assert_eq!(status["queued"]["reason"], "It comes after `first`, which has halted.");
    sandbox.reprise(&["start", "second"]).success();
    sandbox.wait_for_mark("second", 1);
}

#[test]
fn a_time_that_has_passed_means_tomorrow_and_the_piece_builds_on_the_base_as_it_then_is() {
    let sandbox = Sandbox::new();
    let file = sandbox.piece_file("p", FILE);
    for (option, value, code) in [
        ("--at", "tonight", "bad_usage"),
        ("--after", "q", "unknown_piece"),
        ("--set", "fallback=claude", "bad_setting"),
        ("--set", "agent=codex@work", "bad_setting"),
    ] {
        sandbox.reprise(&["run", &file, option, value, "--json"]).refused(code);
    }
    assert_eq!(sandbox.git(&["branch", "--list", "reprise/*"]), "");
    let queued = sandbox.reprise(&["run", &file, "--at", "0:00", "--detach"]).success();
    assert!(queued.stdout.contains("It starts tomorrow at 00:00."), "{queued}");
    sandbox.commit("log.txt", "evening\n");
    sandbox.release("p");
    sandbox.reprise(&["start", "p", "--at", "1s"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed("p", "log.txt").as_deref(), Some("evening\np"));
}
