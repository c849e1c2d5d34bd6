use reprise_agents::{
    Assignment, Background, DiagnosisRequest, HandoffFacts, RedBase, Templates,
    diagnosis_invocation,
};
use reprise_core::flow::{Agent, Flow};
use reprise_core::{
    Action, Cue, Duty, Environment, Failure, FailureKind, Note, NoteKind, Quote, SprintPhase,
};

use crate::invocations::{assignment, prompt_of};

fn prompt(cue: &Cue, resume: Option<&str>) -> String {
    let flow = Flow { gate: Some("cargo test".into()), ..Flow::default() };
    prompt_of(&Assignment { cue, resume, ..assignment(&flow) })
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
    insta::assert_snapshot!(prompt_of(&whole));
}

#[test]
fn what_a_piece_does_not_have_is_not_mentioned() {
    let prompt = prompt_of(&assignment(&Flow::default()));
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
        (
            "handoff",
            Cue::Handoff { after: after(FailureKind::Looping).unwrap(), note: "(the note)".into() },
        ),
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
        ("unfinished", go_on(after(FailureKind::Unfinished), None)),
        ("stall", go_on(after(FailureKind::Stalled), None)),
        ("usage limit", go_on(after(FailureKind::UsageLimit), None)),
        ("last allowance", go_on(after(FailureKind::Budget), None)),
        ("question, answered", go_on(after(FailureKind::Question), Some("Euros."))),
        ("question, not answered", go_on(after(FailureKind::Question), None)),
        ("host block, lifted", go_on(after(FailureKind::HostBlock), None)),
        ("protected path", go_on(after(FailureKind::ProtectedPath), None)),
        ("permission", go_on(after(FailureKind::Permission), None)),
    ];
    insta::assert_snapshot!(cases.map(resume).concat());
}

#[test]
fn a_fresh_retry_after_a_filter_is_not_sent_looking_for_earlier_work() {
    let (flow, cue) =
        (Flow::default(), Cue::Retry { after: after(FailureKind::TurnContentFilter) });
    let prompt = prompt_of(&Assignment { cue: &cue, has_earlier_work: false, ..assignment(&flow) });
    insta::assert_snapshot!(prompt.split("## How to work").next().unwrap());
}

#[test]
fn a_repair_round_gets_the_end_of_the_gates_output() {
    let output = crate::files::Output::of("noise\n".repeat(9000) + "\x1b[31mFAILED\x1b[m\n", "");
    let excerpt = reprise_agents::output_excerpt(&output.stdout).unwrap();
    assert!((8000..8300).contains(&excerpt.len()) && excerpt.ends_with("noise\nFAILED"));

    let flow = Flow { gate: Some("cargo test".into()), ..Flow::default() };
    let (lead, quote) =
        ("The gate exited with status 1", Quote::LastLines("the last lines".into()));
    let cue = go_on(Some(Failure::quoting(Some(FailureKind::GateFailed), lead, Some(quote))), None);
    let gate_output = Some("(the last 8 KB)");
    let repair = Assignment { cue: &cue, resume: Some("c1"), gate_output, ..assignment(&flow) };
    insta::assert_snapshot!(prompt_of(&repair));
}

#[test]
fn only_a_repair_after_the_gate_hears_of_ignored_files_and_a_red_base() {
    let flow = Flow { gate: Some("pytest".into()), ..Flow::default() };
    let background = &Background {
        ignored_files: (0..52).map(|n| format!("src/lib/m{n}.py")).collect(),
        red_base: Some(RedBase { name: "trunk".into(), output: "FAILED test_old\n".into() }),
        ..Background::default()
    };
    let words = [
        "- `src/lib/m0.py`\n",
        "m49.py`\n- and 2 more\n",
        "git add -f",
        "fails on `trunk` without your work",
        "````text\nFAILED test_old\n````",
    ];
    for (cue, resume, is_told) in [
        (go_on(after(FailureKind::GateFailed), None), Some("c1"), true),
        (Cue::Retry { after: after(FailureKind::GateFailed) }, None, true),
        (go_on(after(FailureKind::Conflict), None), Some("c1"), false),
        (Cue::Begin, None, false),
    ] {
        let prompt = prompt_of(&Assignment { cue: &cue, resume, background, ..assignment(&flow) });
        assert_eq!(words.map(|words| prompt.contains(words)), [is_told; 5], "{prompt}");
    }
}

#[test]
fn the_reviewer_of_a_resolution_is_not_asked_to_judge_the_whole_task() {
    let (flow, duty) = (Flow::default(), Duty::Review { phase: SprintPhase::Build });
    let asked = |resolution| {
        let background = &Background { resolution, ..Background::default() };
        let prompt = prompt_of(&Assignment { duty, background, ..assignment(&flow) });
        ["You approved this task earlier", "- `NEWS.md`", "does not do what was asked"]
            .map(|words| prompt.contains(words))
    };
    assert_eq!(asked(vec!["NEWS.md".into()]), [true, true, false]);
    assert_eq!(asked(vec![]), [false, false, true]);
}

#[test]
fn notes_in_the_inbox_come_last_and_a_wrap_up_does_not_ask_for_a_finish() {
    let flow = Flow::default();
    let with = |kind, text: &str, resume| {
        let notes = &[Note { id: 7, kind, text: text.into() }];
        prompt_of(&Assignment { notes, resume, ..assignment(&flow) })
    };
    let first = with(NoteKind::Nudge, "Use tabs.", None);
    let cases = [
        ("a first start", first.strip_prefix(&prompt_of(&assignment(&flow))).unwrap()),
        ("a resume", &with(NoteKind::Nudge, "Use tabs.", Some("c1"))),
        ("a wrap-up", &with(NoteKind::WrapUp, "(What was seen.)", Some("c1"))),
    ];
    insta::assert_snapshot!(cases.map(|(title, text)| format!("===== {title}\n{text}\n")).concat());
}

#[test]
fn the_engines_handoff_note_names_the_commits_what_is_parked_and_what_to_verify() {
    let left = HandoffFacts { commits: "- abc1234 Add rows", parked: "- a.rs", last_words: "Hm." };
    insta::assert_snapshot!(Templates::default().handoff_note(left));
}

#[test]
fn a_diagnosis_gets_the_evidence_and_only_reading_tools() {
    let (flow, failure) = (Flow::default(), after(FailureKind::GateFailed));
    let case = DiagnosisRequest {
        agent: Agent::CLAUDE,
        task: assignment(&flow).task,
        failure: failure.as_ref(),
        attempts: &[],
        transcript: "(the transcript)",
        gate_output: Some("(the output)"),
        in_worktree: true,
        launch_folder: "launch".as_ref(),
        actions: &[Action::Retry, Action::Skip],
        model: None,
        flow: &flow,
        templates: &Templates::default(),
    };
    let launch = diagnosis_invocation(&case, &mut Environment::default()).unwrap();
    let schema: serde_json::Value = serde_json::from_str(launch.args.last().unwrap()).unwrap();
    assert_eq!(schema["properties"]["action"]["enum"], serde_json::json!(["retry", "skip"]));
    let flags = launch.args[..launch.args.len() - 1].join(" ");
    insta::assert_snapshot!(format!("{flags}\n\n{}", launch.stdin));
}
