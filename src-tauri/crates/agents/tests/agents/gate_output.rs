//! What is kept of a gate's output when it is cut.

use std::fs;

use reprise_agents::{check_failure, output_excerpt};
use reprise_core::flow::Agent;

use crate::files::{Output, code, recordings};

/// The card's reason and the repair's evidence.
fn cut(output: &str) -> [String; 2] {
    let output = Output::of(output, "");
    let card =
        check_failure(reprise_core::FailureKind::GateFailed, "The gate", &code(1), &output.stdout)
            .unwrap()
            .reason();
    [card, output_excerpt(&output.stdout).unwrap()]
}

/// Between the logs of passing tests and a long coverage table.
fn buried(output: &str) -> String {
    let logs: String = (0..300).map(|n| format!("Error: retry {n} is expected\nok\n")).collect();
    let table: String = (0..600).map(|n| format!("src/errors/e{n}.x | 100 | 100\n")).collect();
    format!("{logs}{output}\n{table}All done\n")
}

#[track_caller]
fn assert_kept(output: &str, words: &[&str]) {
    let [card, excerpt] = cut(&buried(output));
    for text in [&card, &excerpt] {
        assert!(words.iter().all(|words| text.contains(words)), "{words:?} in:\n{text}");
        assert!(text.ends_with("All done") && !text.contains("Error: retry"), "{text}");
    }
    assert!(card.lines().count() <= 15 && !card.contains("reports error"), "{card}");
    assert!(excerpt.len() < 32 << 10);
}

#[test]
fn what_failed_and_why_is_kept_of_each_recorded_tool() {
    let name = "rounds half up";
    for (tool, words) in [
        ("cargo-test", &["a_rounds_half_up", "t.rs:1:33", "half goes up", "right: 3.0"][..]),
        ("jest", &[name, "Expected: 3", "Received: 2"]),
        ("mocha", &[name, "AssertionError", "2 !== 3"]),
        ("node-spec", &[name, "AssertionError", "2 !== 3"]),
        ("node-tap", &[name, "strictly equal", "2 !== 3"]),
        ("pytest", &["test_rounds_half_up", "E       assert 2 == 3"]),
        ("rustc", &["mismatched types", "b.rs:1:30"]),
        ("tsc", &["a.ts(1,7): error TS2322"]),
        ("unittest", &["test_rounds_half_up", "2 != 3"]),
        ("vitest", &[name, "expected 2 to be 3"]),
    ] {
        let path = recordings(Agent::CLAUDE).with_file_name("gates").join(format!("{tool}.txt"));
        assert_kept(&fs::read_to_string(path).unwrap(), words);
    }
}

#[test]
fn a_message_of_go_is_kept_before_or_after_the_name_of_its_test() {
    let (name, message) = ("--- FAIL: TestRound (0.00s)", "    round_test.go:9: got 2, want 3");
    assert_kept(&format!("{name}\n{message}\nFAIL\tledger\t0.002s"), &[name, message]);
    assert_kept(&format!("=== RUN   TestRound\n{message}\n{name}"), &[name, message]);
    assert_kept("# ledger\n./round.go:4:2: undefined: half", &["undefined: half"]);
}

#[test]
fn many_failed_tests_leave_room_for_the_first_cause() {
    let names: String = (0..500).map(|n| format!("test t{n} ... FAILED\n")).collect();
    let cause = "thread 't0' panicked at src/db.rs:4:9:\nno such table";
    assert_kept(&(names + cause), &["test t0 ... FAILED", "no such table"]);
}

#[test]
fn a_lone_error_is_kept_where_no_test_is_named() {
    let output = "x".repeat(50_000) + "\nerror: no rule for `docs`\n" + &"cleaning\n".repeat(2000);
    assert!(cut(&output).iter().all(|text| text.contains("no rule for `docs`")));
}

#[test]
fn a_short_output_is_quoted_whole() {
    let output = "FAIL: one\nbecause";
    let card = format!("The gate exited with status 1. Its output ends:\n{output}");
    assert_eq!(cut(output), [card, output.to_owned()]);
}
