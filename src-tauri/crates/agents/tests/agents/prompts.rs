use reprise_agents::Assignment;
use reprise_core::flow::Flow;
use reprise_core::{Cue, Failure, FailureKind};

use crate::invocations::{assignment, invoke};

fn prompt(cue: &Cue, resume: Option<&str>) -> String {
    let flow = Flow { gate: Some("cargo test".into()), ..Flow::default() };
    invoke(&Assignment { cue, resume, ..assignment(&flow) }).prompt
}

fn after(kind: FailureKind) -> Option<Failure> {
    Some(Failure::new(kind, "(the reason on the card)"))
}

fn go_on(after: Option<Failure>, message: Option<&str>) -> Cue {
    Cue::Continue { after, message: message.map(str::to_owned) }
}

#[test]
fn a_first_start_gets_the_goal_the_brief_and_the_summaries() {
    let flow = Flow { gate: Some("cargo test".into()), ..Flow::default() };
    let needs = [("Row model".into(), "Added `Row`.".into()), ("Fixtures".into(), String::new())];
    let whole =
        Assignment { goal: Some("Export any report as CSV."), needs: &needs, ..assignment(&flow) };
    insta::assert_snapshot!(invoke(&whole).prompt);
}

#[test]
fn what_a_piece_does_not_have_is_not_mentioned() {
    let prompt = invoke(&assignment(&Flow::default())).prompt;
    assert!(!["goal", "gate", "builds on"].iter().any(|word| prompt.contains(word)), "{prompt}");
}

#[test]
fn a_new_conversation_gets_the_whole_brief_and_hears_of_earlier_work() {
    let first = prompt(&Cue::Begin, None);
    let (brief, rules) = first.split_at(first.find("## How to work").unwrap());
    let addition = |(title, cue)| {
        let prompt = prompt(&cue, None);
        let added = prompt.strip_prefix(brief).and_then(|rest| rest.strip_suffix(rules)).unwrap();
        format!("===== {title}\n{added}")
    };
    let cases = [
        ("retry", Cue::Retry { after: None }),
        ("retry after a crash", Cue::Retry { after: after(FailureKind::Crashed) }),
        ("retry after a filter", Cue::Retry { after: after(FailureKind::TurnContentFilter) }),
        ("run again", Cue::Again),
        ("the conversation is gone", go_on(None, Some("Use CRLF."))),
    ];
    insta::assert_snapshot!(cases.map(addition).concat());
}

#[test]
fn a_resume_is_never_empty_and_does_not_repeat_the_brief() {
    let resume = |(title, cue)| {
        let prompt = prompt(&cue, Some("c1"));
        assert!(!prompt.trim().is_empty() && !prompt.contains("streaming CSV"), "{title}");
        format!("===== {title}\n{prompt}\n")
    };
    let cases = [
        ("temporary error", go_on(after(FailureKind::TurnTemporary), None)),
        ("blank message", go_on(None, Some(" \n"))),
        ("own words", go_on(after(FailureKind::TurnTemporary), Some("Use CRLF."))),
        ("own words that look like a command", go_on(None, Some("/clear is a path"))),
        ("content filter", go_on(after(FailureKind::TurnContentFilter), None)),
        ("gate, with own words", go_on(after(FailureKind::GateFailed), Some("See the log."))),
        ("conflict", go_on(after(FailureKind::Conflict), None)),
        ("no changes", go_on(after(FailureKind::NoChanges), None)),
        ("permission", go_on(after(FailureKind::Permission), None)),
    ];
    insta::assert_snapshot!(cases.map(resume).concat());
}
