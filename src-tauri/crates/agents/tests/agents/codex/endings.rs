use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use jiff::civil::date;
use jiff::tz::TimeZone;
use reprise_core::flow::Flow;
use reprise_core::{Exit, ExitStatus, Outcome, StopReason, Time};
use serde_json::{Value, json};

use super::{Site, command, completed, say};
use crate::files::{code, name, reason};

fn launched(events: &[Value]) -> Site {
    let site = Site::launched(&Flow::default(), None, &[]);
    site.print(events);
    site
}

fn failed(message: &str) -> Value {
    json!({"type": "turn.failed", "error": {"message": message}})
}

#[test]
fn errors_that_no_recording_has_get_their_kind() {
    for (message, kind) in [
        ("Your workspace is out of credits. Add credits to continue.", "billing"),
        ("You hit your spend cap set in your workspace.", "billing"),
        ("To use Codex with your ChatGPT plan, upgrade to Plus.", "billing"),
        ("You've hit your usage limit. Upgrade to Plus to continue using Codex.", "usage_limit"),
        (
            "Your access token could not be refreshed. Please log out and sign in again.",
            "turn_auth",
        ),
        ("unexpected status 403 Forbidden: No., url: http://localhost/?key=secret", "turn_auth"),
        ("stream disconnected before completion: Rate limit reached for a model", "rate_limited"),
        ("This request has been flagged for possible cybersecurity risk.", "turn_content_filter"),
        ("stream disconnected before completion: reason: content_filter", "turn_content_filter"),
        ("stream disconnected before completion: reason: max_output_tokens", "turn_error"),
        ("unexpected status 502 Bad Gateway: <html>", "turn_temporary"),
        ("Connection failed: error sending request", "turn_temporary"),
        ("", "turn_error"),
    ] {
        let outcome = launched(&[failed(message)]).classify(&code(1)).outcome;
        assert_eq!(name(&outcome), kind, "{message}");
        assert!(!reason(&outcome).unwrap().contains("secret"));
    }
}

#[test]
fn a_turn_that_completes_without_the_model_fails_and_leaves_nothing_to_resume() {
    let complaint = json!({"type": "item.completed", "item": {"type": "error", "message": "No."}});
    let ending = launched(&[complaint, json!({"type": "turn.completed"})]).classify(&code(0));
    assert_eq!(
        reason(&ending.outcome).as_deref(),
        Some("Codex ended with no reply from the model: No.")
    );
    assert_eq!(ending.conversation, None);
}

#[test]
fn a_stop_decides_only_where_the_turn_has_no_ending_of_its_own() {
    use StopReason::{Lingering, Operator, Stalled, TurnsSpent};
    let error = || Some(failed("unexpected status 401 Unauthorized"));
    for (ending, stop, expected) in [
        (None, Operator, "stopped"),
        (None, Stalled, "stalled"),
        (None, TurnsSpent, "turn_ceiling"),
        (Some(completed()), TurnsSpent, "finished"),
        (error(), Lingering, "turn_auth"),
        (error(), Operator, "stopped"),
    ] {
        let exit = Exit { status: ExitStatus::Code(1), stopped_for: Some(stop) };
        let events = [&[say("Done.")], ending.as_slice()].concat();
        assert_eq!(name(&launched(&events).classify(&exit).outcome), expected, "{stop:?}");
    }
}

#[test]
fn a_reset_that_is_given_only_in_words_is_read_in_local_time() {
    let site =
        launched(&[failed("You’ve hit your usage limit. Try again at Mar 3rd, 2026 3:46 PM.")]);
    let at = |day| TimeZone::system().to_timestamp(date(2026, 3, day).at(15, 46, 0, 0)).unwrap();
    let stdout = File::options().append(true).open(site.path("launch/stdout")).unwrap();
    stdout.set_modified(UNIX_EPOCH + Duration::from_secs(at(1).as_second() as u64)).unwrap();
    assert_eq!(site.classify(&code(1)).resets_at, Some(Time(at(3))));
}

#[test]
fn only_the_closing_message_is_the_answer() {
    let answer = |events: &[Value]| launched(events).classify(&code(0)).answer;
    assert_eq!(answer(&[say("```json\n{\"a\": 1}\n```"), completed()]), Some(json!({"a": 1})));
    assert_eq!(answer(&[say("{\"a\": 1}"), command("completed", "c", "ls"), completed()]), None);
    assert_eq!(answer(&[say("{\"a\": 1}"), failed("Oh.")]), None);
}

#[test]
fn the_calls_that_the_sandbox_refused_come_from_the_rollout() {
    let ended = |outputs: &[&str]| {
        let site = launched(&[say("Done."), completed()]);
        for (id, output) in outputs.iter().enumerate() {
            let arguments = json!({"cmd": format!("call {id}")}).to_string();
            site.record(&[
                json!({"payload": {"type": "function_call", "call_id": id, "arguments": arguments}}),
                json!({"payload": {"type": "function_call_output", "call_id": id, "output": output}}),
            ]);
        }
        site.classify(&code(0)).outcome
    };
    let quoted = "Process exited with code 0\nOutput:\nRead-only file system";
    let refused = "Process exited with code 1\nOutput:\nsh: /etc/a: Read-only file system";
    let Outcome::Finished { denied, .. } = ended(&[quoted, refused, "patch rejected: outside"])
    else {
        panic!("it did not finish")
    };
    assert_eq!(denied, ["Shell `call 1`", "Shell `call 2`"]);

    let broken = ended(&[
        "Process exited with code 1\nOutput:\nbwrap: No permissions to create a namespace",
    ]);
    assert_eq!(name(&broken), "permission");
    assert!(
        reason(&broken).unwrap().contains("does not work on this machine: bwrap: No permissions")
    );
}
