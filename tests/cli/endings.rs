//! How the end of a command is read.

use reprise_testkit::{Sandbox, signal};

use crate::piece::{P, expect_failure, pid, piece};

#[test]
fn a_signal_is_a_crash() {
    let sandbox = Sandbox::new();
    piece().task("a", "kill -9 $$").task("b", "kill -9 0").held("c").start(&sandbox);
    signal(pid(&sandbox, "c"), "TERM");
    sandbox.expect_at_rest(P, "halted: a failed, b failed, c failed");
    for id in ["a", "b", "c"] {
        expect_failure(&sandbox, id, Some("crashed"), &[]);
    }
}

#[test]
fn a_program_that_is_missing_or_not_executable_never_started() {
    let sandbox = Sandbox::new();
    let piece = piece().task("a", "no-such-program").task("b", "./README.md").writer("c");
    let status = piece.ends(&sandbox, "halted: a failed, b failed, c done");
    expect_failure(&sandbox, "a", Some("never_started"), &["no-such-program"]);
    expect_failure(&sandbox, "b", Some("never_started"), &["README.md"]);
    assert_eq!(status["holds"], serde_json::json!([]));
}

#[test]
fn any_other_failure_has_no_kind_and_gives_the_status_and_the_end_of_stderr() {
    let sandbox = Sandbox::new();
    let noise = r#"awk 'BEGIN { for (i = 0; i < 50000; i++) print "noise" }'"#;
    let command = format!(r"{noise} >&2; printf '\377 429 usage limit\nlast words\n' >&2; exit 42");
    piece().task("a", &command).ends(&sandbox, "halted: a failed");
    expect_failure(&sandbox, "a", None, &["42", "last words"]);
    assert!(sandbox.task(P, "a")["failure"]["reason"].as_str().unwrap().len() < 10_000);
}

#[test]
fn a_command_may_change_nothing_unless_it_is_told_to() {
    let sandbox = Sandbox::new();
    let piece = piece().task("a", "true").task("b", "true").with("may_be_empty", false);
    piece.ends(&sandbox, "halted: a done, b failed");
    expect_failure(&sandbox, "b", Some("no_changes"), &[]);
    assert_eq!(sandbox.task(P, "b")["actions"][0], "complete");
    assert_eq!(sandbox.tip(P), sandbox.git(&["rev-parse", "main"]));
}

#[test]
fn a_grandchild_that_holds_the_output_open_is_ended_and_the_result_stands() {
    let sandbox = Sandbox::new();
    piece()
        .task("a", "hold forever & mark-process server $!; touch work")
        .ends(&sandbox, "review: a done");
    assert!(!sandbox.processes("server", 1)[0].is_running());
    assert_eq!(sandbox.landed_files(P), ["README.md", "work"]);
}

#[test]
fn a_command_that_reads_its_input_does_not_hang() {
    Sandbox::new().run(P, &piece().task("a", "cat > /dev/null").toml()).success();
}

#[test]
fn each_attempt_keeps_its_own_transcript() {
    let sandbox = Sandbox::new();
    let piece = piece().flow("on_failure", "auto-retry").flow("backoff", "10ms");
    let command =
        "echo out-$REPRISE_ATTEMPT; echo err-$REPRISE_ATTEMPT >&2; [ $REPRISE_ATTEMPT = 2 ]";
    piece.task("a", command).ends(&sandbox, "review: a done");
    for (own, other) in [("1", "2"), ("2", "1")] {
        let text = sandbox.reprise(&["transcript", P, "a", "--attempt", own]).success().stdout;
        assert!(text.contains(&format!("out-{own}")), "{text}");
        assert!(text.contains(&format!("err-{own}")), "{text}");
        assert!(!text.contains(&format!("out-{other}")), "{text}");
    }
}
