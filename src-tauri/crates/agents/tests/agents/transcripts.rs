//! What a transcript shows.

mod export;
pub mod saved;

use reprise_agents::transcript::{Part, raw_lines, recap, whole_text};
use reprise_core::transcript::{Entry, EntryBody, Level, LineChange};
use reprise_core::{Exit, ExitStatus, StopReason};
use serde_json::json;

use crate::files::{Output, answer, bash, call, code, init, line, read_page, read_to_end, say};

pub fn outline(entries: &[Entry]) -> Vec<String> {
    let show = |entry: &Entry| {
        let body = match &entry.body {
            EntryBody::User { text, .. } => format!("user: {text}"),
            EntryBody::Assistant { text } => format!("assistant: {text}"),
            EntryBody::Thinking { text } => format!("thinking: {text}"),
            EntryBody::Notice { level, text } => format!("{level:?}: {text}"),
            EntryBody::Context { title, .. } => format!("context: {title}"),
            EntryBody::Unknown { text } => format!("unknown: {text}"),
            EntryBody::Tool { call, result } => {
                let output = result.as_ref().map_or("(no result)", |result| &result.output);
                format!("{} {} -> {}", call.name, call.summary, output.replace('\n', " | "))
            }
        };
        format!("{}{body}", if entry.parent.is_some() { "    " } else { "" })
    };
    entries.iter().map(show).collect()
}

#[test]
fn recorded_runs_read_as_their_story() {
    let cases = "success thinking subagent 529 400_prompt_too_long_once permission_denied.accept_edits \
                 sigint_tool max_turns background_sigterm mcp session.reused";
    let story =
        |case| format!("===== {case}\n{}\n", outline(&Output::recorded(case).entries()).join("\n"));
    insta::assert_snapshot!(cases.split_whitespace().map(story).collect::<String>());
}

#[test]
fn a_subagents_entries_name_its_call() {
    let entries = Output::recorded("subagent_foreground").entries();
    let EntryBody::Tool { call, result: Some(_) } = &entries[0].body else { panic!("{entries:?}") };
    let parents: Vec<_> = entries.iter().filter_map(|entry| entry.parent.as_ref()).collect();
    assert!(!parents.is_empty() && parents.iter().all(|parent| **parent == call.call_id));
}

#[test]
fn an_edit_has_a_diff_and_its_result_gives_the_line_numbers() {
    use LineChange::{Added, Removed, Same};
    let input = json!({"file_path": "/repo/a.rs", "old_string": "a\nb", "new_string": "a\nc"});
    let output = Output::of_events([init(), call("e", "Edit", input)]);
    let diff = || match output.entries().remove(0).body {
        EntryBody::Tool { call, .. } => call
            .diff
            .into_iter()
            .map(|line| (line.change, line.number, line.text))
            .collect::<Vec<_>>(),
        other => panic!("{other:?}"),
    };
    let lines = |[a, b, c]: [Option<u32>; 3]| {
        [(Same, a, "a".to_owned()), (Removed, b, "b".into()), (Added, c, "c".into())]
    };
    assert_eq!(diff(), lines([None; 3]));

    let mut result = answer("e", "Updated.");
    let hunk =
        json!({"oldStart": 41, "newStart": 41, "lines": [" a", "-b", "\\ No newline", "+c"]});
    result["tool_use_result"] = json!({"structuredPatch": [hunk]});
    output.append(line(&result));
    assert_eq!(diff(), lines([41, 42, 42].map(Some)));
}

#[test]
fn the_input_of_any_tool_reads_as_text() {
    let input = json!({"body": "one\ntwo", "limit": 5, "query": "a \"b\""});
    let entry = Output::of_events([call("a", "mcp__search", input)]).entries().remove(0);
    let EntryBody::Tool { call, .. } = entry.body else { panic!() };
    assert_eq!(call.input, "body:\none\ntwo\nlimit: 5\nquery: a \"b\"");
}

#[test]
fn a_failed_command_has_its_exit_code() {
    let mut failed = answer("a", "Exit code 101\nFAILED");
    failed["message"]["content"][0]["is_error"] = json!(true);
    let entry = Output::of_events([bash("a"), failed]).entries().remove(0);
    let EntryBody::Tool { result: Some(result), .. } = entry.body else { panic!() };
    assert_eq!((result.exit_code, result.is_error, &*result.output), (Some(101), true, "FAILED"));
}

#[test]
fn a_bad_line_shows_as_such_and_hides_nothing() {
    let output = Output::of(format!("\u{FEFF}{}\r\n\r\n", say("one")), "\x1b[33mcareful\x1b[0m\n");
    output.append("{\"type\":\"assist\n{\"type\":\"novel\"}\n{\"type\":\"assistant\"}\n");
    output.append(b"{\"type\":\"user\",\"message\":{\"content\":\"caf\xE9\"}}\n");
    output.append(line(&say("two")) + "{\"torn");
    assert_eq!(
        outline(&output.entries()),
        [
            "assistant: one",
            "unknown: {\"type\":\"assist",
            "unknown: {\"type\":\"novel\"}",
            "unknown: {\"type\":\"assistant\"}",
            "user: caf\u{FFFD}",
            "assistant: two",
            "unknown: {\"torn",
            "Warning: careful",
        ]
    );
}

#[test]
fn a_line_of_ten_megabytes_is_cut_and_still_joined() {
    let output = Output::of_events([bash("a"), answer("a", &"é\n".repeat(3 << 20)), say("after")]);
    let entries = output.entries();
    let EntryBody::Tool { result: Some(result), .. } = &entries[0].body else { panic!() };
    assert!(entries[0].cut && result.output.starts_with("é\n") && result.output.len() <= 64 << 10);
    assert_eq!((entries.len(), entries[1].cut), (2, false));

    let (parts, id) = ([output.part(true)], &entries[0].id);
    let last = whole_text(&parts, id, 72).unwrap();
    assert!(last.parts == 73 && last.text.ends_with("é\n"));
    let count = raw_lines(&parts, id, 0).unwrap().parts;
    let raw = [0, 1, count - 1].map(|number| raw_lines(&parts, id, number).unwrap().text);
    let file = std::fs::read_to_string(&output.stdout).unwrap();
    assert!(file.starts_with(&raw[..2].concat()));
    assert!(file.ends_with(&(raw[2].clone() + &line(&say("after")))));
}

#[test]
fn an_attempt_reads_as_its_parts_in_order() {
    let (prompt, gate) = (Output::of("Do it.\n", ""), Output::of("ok\n", "warning\n"));
    let stream = Output::of_events([say("Done.")]);
    let timed_out = Exit { status: ExitStatus::Signal(9), stopped_for: Some(StopReason::Timeout) };
    let parts = [
        Part::Prompt {
            agent: reprise_core::flow::Agent::CLAUDE,
            path: prompt.stdout.clone(),
            brief: true,
        },
        stream.part(true),
        Output::missing().part(true),
        shell(&gate, Some(timed_out)),
        Part::Notice { level: Level::Error, text: "Gate failed".into() },
    ];
    assert_eq!(
        outline(&read_to_end(&parts, None)),
        [
            "user: Do it.",
            "assistant: Done.",
            "Gate make -> ok | warning | It timed out.",
            "Error: Gate failed"
        ]
    );
}

#[test]
fn a_reviewers_entries_are_marked_and_are_not_the_agents_last_words() {
    let (own, review) = (Output::of_events([say("Done.")]), Output::of_events([say("It is not.")]));
    let parts = [own.part(true), Part::Review(review.part(true).into())];
    let marks: Vec<_> = read_to_end(&parts, None).iter().map(|entry| entry.reviewer).collect();
    assert_eq!(marks, [false, true]);
    assert_eq!(recap(&parts).unwrap().last_words.unwrap(), "Done.");
}

#[test]
fn a_recap_is_the_end_in_order_and_has_the_last_words_however_far_back() {
    let calls = (0..40).map(|n| n.to_string());
    let calls = calls.flat_map(|id| [bash(&id), answer(&id, &"x".repeat(1000))]);
    let output = Output::of_events([say("First."), say("Last.")].into_iter().chain(calls));
    let recap = recap(&[output.part(true)]).unwrap();
    let headings: Vec<_> = recap.text.lines().step_by(2).collect();
    assert_eq!(headings, (28..40).map(|n| format!("[Bash] run {n}")).collect::<Vec<_>>());
    assert_eq!(recap.last_words.unwrap(), "Last.");
}

#[test]
fn a_shell_command_keeps_the_end_of_its_output_and_shows_it_while_it_runs() {
    let output = Output::of("noise\n".repeat(200_000) + "the end\n", "");
    for exit in [None, Some(code(2))] {
        let page = read_page(&[shell(&output, exit.clone())], None, true).unwrap();
        let EntryBody::Tool { result: Some(result), .. } = &page.entries[0].body else { panic!() };
        assert!(page.entries[0].cut && result.output.ends_with("noise\nthe end"));
        assert_eq!((page.unsettled.is_none(), result.is_error), (exit.is_some(), exit.is_some()));
    }
}

fn shell(output: &Output, exit: Option<Exit>) -> Part {
    let (stdout, stderr) = (output.stdout.clone(), output.stderr.clone());
    Part::Shell { name: "Gate", command: "make".into(), stdout, stderr, exit }
}
