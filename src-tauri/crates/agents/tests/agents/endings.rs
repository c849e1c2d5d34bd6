//! Endings that the recordings alone do not show.

use reprise_core::ExitStatus::{Code, NoFolder, NotSpawned, Signal, Unknown};
use reprise_core::StopReason::{Lingering, Operator, Stalled, Timeout, WrapUpSpent};
use reprise_core::{Exit, Outcome};
use serde_json::json;

use crate::files::{Output, answer, bash, code, completed, exit, init, line, name, reason, say};

#[test]
fn a_stop_by_reprise_or_a_missing_record_changes_the_outcome() {
    for (case, status, stopped_for, expected) in [
        ("sigint_tool", Code(0), Some(Operator), "stopped"),
        ("sigterm_api", Code(143), Some(Timeout), "stopped"),
        ("529", Code(1), Some(Operator), "stopped"),
        ("background_sigterm", Code(143), Some(Operator), "stopped"),
        ("success", Code(143), Some(Operator), "finished"),
        ("success", Code(143), Some(Lingering), "finished"),
        ("529", Signal(15), Some(Lingering), "turn_temporary"),
        ("sigint_api", Code(0), Some(Stalled), "stalled"),
        ("sigterm_api", Code(143), Some(Stalled), "stalled"),
        ("success", Code(143), Some(Stalled), "finished"),
        ("401", Code(1), Some(Stalled), "turn_auth"),
        ("sigint_tool", Code(0), Some(WrapUpSpent), "stopped"),
        ("sigkill_tool", Unknown, None, "lost"),
        ("sigkill_tool", Unknown, Some(Operator), "stopped"),
        ("background_sigterm", Unknown, None, "lost"),
        ("success", Unknown, None, "finished"),
        ("401", Unknown, None, "turn_auth"),
        // SIGINT exits 0, and stops the background command too.
        ("background_sigterm", Code(0), None, "crashed"),
    ] {
        let exit = Exit { status, stopped_for };
        let found = name(&Output::recorded(case).classify(&exit).outcome);
        assert_eq!(found, expected, "{case} with {exit:?}");
    }
}

#[test]
fn a_cause_common_to_all_tasks_makes_the_agent_unavailable() {
    let old = "error: option '--permission-mode <mode>' argument 'auto' is invalid. \
               Allowed choices are acceptEdits, plan.";
    for (status, stderr, expected) in [
        (NotSpawned("/bin/claude: Permission denied (os error 13)".into()), "", "unavailable"),
        (NoFolder("the folder /gone does not exist".into()), "", "never_started"),
        (Code(127), "/usr/bin/env: 'node': No such file or directory", "unavailable"),
        (Code(1), old, "unavailable"),
        (Code(1), "Error: something about this folder", "never_started"),
        (Signal(9), "", "crashed"),
        (Unknown, "", "lost"),
    ] {
        let ending = Output::of("", stderr).classify(&exit(status.clone()));
        assert_eq!(name(&ending.outcome), expected, "{status:?} {stderr}");
        assert_eq!(ending.conversation, None);
    }
    assert_eq!(name(&Output::missing().classify(&code(0)).outcome), "never_started");
}

#[test]
fn a_turn_that_was_cut_short_voids_the_result_before_it() {
    let output = Output::of_events([init(), completed("Done."), init(), say("One more thing")]);
    assert_eq!(name(&output.classify(&exit(Signal(9))).outcome), "crashed");
}

#[test]
fn the_empty_result_that_opens_a_resume_is_not_the_result() {
    let events = Output::recorded("background_sigterm.resume").events();
    let output = Output::of_events(events.into_iter().take(3));
    assert_eq!(name(&output.classify(&exit(Signal(9))).outcome), "crashed");
}

#[test]
fn talk_of_limits_and_filters_is_no_evidence() {
    let talk =
        "API Error: 429 usage limit reached, content filtering policy, specified API usage limits";
    let allowed = json!({"type": "rate_limit_event", "rate_limit_info": {"status": "allowed"}});
    let before = [init(), allowed, bash("a"), answer("a", talk), say(talk)];
    let outcome = |last: Vec<_>, exit| {
        name(&Output::of_events(before.iter().cloned().chain(last)).classify(&exit).outcome)
    };
    assert_eq!(outcome(vec![completed(talk)], code(0)), "finished");
    assert_eq!(outcome(vec![], code(1)), "crashed");
    let mut flagged = completed(talk);
    flagged["is_error"] = json!(true);
    assert_eq!(outcome(vec![flagged], code(1)), "turn_error");
    assert_eq!(outcome(Output::recorded("400_other").events(), code(1)), "turn_error");
}

#[test]
fn an_error_that_the_turn_got_over_does_not_name_a_later_one() {
    let mut events = Output::recorded("401").events();
    events.pop();
    events.extend([say("Back again."), json!({"type": "result", "is_error": true})]);
    assert_eq!(name(&Output::of_events(events).classify(&code(1)).outcome), "turn_error");
}

#[test]
fn a_usage_limit_names_its_reset_time_even_if_the_message_does_not() {
    let mut events = Output::recorded("429_unified_subscriber").events();
    events.last_mut().unwrap()["result"] = json!("You've hit your limit");
    let outcome = Output::of_events(events).classify(&code(1)).outcome;
    assert!(
        reason(&outcome).unwrap().ends_with("It resets at 07:03 UTC on Dec 25."),
        "{outcome:?}"
    );
}

#[test]
fn an_ending_carries_the_conversation_the_cost_and_the_turns() {
    let ending = Output::recorded("permission_denied.accept_edits").classify(&code(0));
    let denied = vec!["Bash `git add hello.txt && git commit -m 'Add hello'`".to_owned()];
    assert_eq!(ending.outcome, Outcome::Finished { summary: "Done.".into(), denied });
    assert_eq!((ending.turns, ending.answered), (3, true));
    assert!((ending.cost_usd.unwrap() - 0.0024).abs() < 1e-9);

    let refused = Output::recorded("no_api_key");
    let ending = refused.classify(&code(1));
    assert_eq!(json!(ending.conversation), refused.events()[0]["session_id"]);
    assert!(!ending.answered);

    let unknown = Output::recorded("session.resume_unknown").classify(&code(1));
    assert_eq!((unknown.conversation, unknown.cost_usd), (None, None));
}

#[test]
fn huge_torn_and_foreign_lines_do_not_hide_the_result() {
    let output = Output::of(b"\xEF\xBB\xBF", "");
    output.append(line(&init()) + "Welcome!\r\n\r\n{\"type\":\"assist\n[1]\n");
    output.append(b"\xFF\xFE\n");
    output.append(completed(&"All done. ".repeat(1 << 20)).to_string());
    let Outcome::Finished { summary, .. } = output.classify(&code(0)).outcome else { panic!() };
    assert!(summary.starts_with("All done.") && summary.len() < 10_000);
}

#[test]
fn a_reason_has_no_terminal_escapes_and_is_short() {
    let stderr = format!("\x1b]0;title\x07\x1b[31mout of\x1b[0m\x07 memory {}", "x".repeat(300));
    let outcome = Output::of(line(&init()), &stderr).classify(&exit(Signal(6))).outcome;
    let reason = reason(&outcome).unwrap();
    assert!(reason.contains("SIGABRT") && reason.contains(": out of memory x"), "{reason}");
    assert!(reason.len() < 400);
}

#[test]
fn a_conversation_of_another_account_is_not_resumed_but_begun_anew() {
    let said = "To continue on the current sign-in, add --allow-account-switch";
    assert_eq!(name(&Output::of("", said).classify(&code(1)).outcome), "conversation_unknown");
}
