use reprise_agents::{check_failure, classify_command};
use reprise_core::ExitStatus::{Code, NotSpawned, Signal, Unknown};
use reprise_core::{Exit, StopReason};

use crate::files::{Output, code, exit, name, reason};

#[test]
fn a_command_is_judged_by_its_status() {
    let output = Output::of("429 usage limit\n", "");
    for (exit, expected) in [
        (code(0), "finished"),
        (code(1), "no kind"),
        (code(255), "no kind"),
        (code(126), "never_started"),
        (code(127), "never_started"),
        (exit(NotSpawned("no sh".into())), "never_started"),
        (code(137), "crashed"),
        (exit(Signal(11)), "crashed"),
        (exit(Unknown), "lost"),
        (Exit { status: Code(0), stopped_for: Some(StopReason::Operator) }, "stopped"),
    ] {
        let ending = classify_command(&exit, &output.stdout, &output.stderr);
        assert_eq!(name(&ending.outcome), expected, "{exit:?}");
    }
}

#[test]
fn a_failed_command_gives_its_status_and_the_end_of_stderr() {
    for (stdout, stderr, expected) in [
        (
            "out",
            "10%\r100%\r\x1b[31mno space\x1b[0m\r\n",
            "The command exited with status 3: no space",
        ),
        ("one\n\ntwo\n", "", "The command exited with status 3. Its output ends:\none\ntwo"),
        ("", "", "The command exited with status 3."),
    ] {
        let output = Output::of(stdout, stderr);
        let ending = classify_command(&code(3), &output.stdout, &output.stderr);
        assert_eq!(reason(&ending.outcome).as_deref(), Some(expected));
    }
}

#[test]
fn a_check_passes_only_if_it_exits_0_by_itself() {
    let output = Output::of("noise\n".repeat(100_000) + "test x FAILED\n", "");
    let failure = |exit| {
        check_failure(reprise_core::FailureKind::GateFailed, "The gate", &exit, &output.stdout)
            .map(|it| it.reason())
    };
    assert_eq!(failure(code(0)), None);

    let failed = failure(code(101)).unwrap();
    assert!(failed.starts_with("The gate exited with status 101.") && failed.len() < 1000);
    assert!(failed.ends_with("test x FAILED"));

    let timed_out = failure(Exit { status: Code(0), stopped_for: Some(StopReason::Timeout) });
    assert!(timed_out.unwrap().starts_with("The gate timed out."));
    assert!(failure(exit(Unknown)).is_some());
}
