//! Notes, and the CLI's echo of them.

use reprise_agents::transcript::Part;
use reprise_agents::{Assignment, Templates, note_line};
use reprise_core::flow::{Agent, Flow};
use reprise_core::transcript::EntryBody;
use reprise_core::{Note, NoteKind};
use serde_json::{Value, json};

use crate::files::{Output, bash, code, init, line, read_to_end, say};
use crate::invocations::{assignment, invoke};

fn note(id: u32, kind: NoteKind) -> Note {
    Note { id, kind, text: "Use\n\"tabs\".".into() }
}

fn echo(id: u32, kind: NoteKind) -> Value {
    let line = note_line(Agent::CLAUDE, &note(id, kind), &Templates::default()).unwrap();
    assert!(!line.contains('\n'));
    serde_json::from_str(&line).unwrap()
}

fn stdin(notes: &[Note]) -> String {
    invoke(&Assignment { notes, ..assignment(&Flow::default()) }).stdin
}

#[test]
fn a_note_is_received_when_it_starts_and_not_when_it_is_queued() {
    let uuid = &echo(300, NoteKind::Nudge)["uuid"];
    let lifecycle =
        |state| json!({"type": "command_lifecycle", "command_uuid": uuid, "state": state});
    let output = Output::of(stdin(&[]) + &line(&lifecycle("queued")), "");
    assert!(output.classify(&code(0)).received.is_empty());
    output.append(line(&echo(300, NoteKind::Nudge)) + &line(&lifecycle("started")));
    assert_eq!(output.classify(&code(0)).received, [300]);
    assert!(Output::recorded("live_inject_tool").classify(&code(0)).received.is_empty());
}

#[test]
fn calls_are_counted_from_a_wrap_up_note_whether_sent_later_or_in_the_prompt() {
    let calls = |opening: String| {
        let output = Output::of(line(&bash("a")) + &opening + &line(&bash("b")), "");
        output.watcher().advance(&mut || None).wrap_up_calls
    };
    assert_eq!(calls(line(&echo(3, NoteKind::WrapUp))), Some(1));
    assert_eq!(calls(stdin(&[note(3, NoteKind::WrapUp)])), Some(1));
    assert_eq!(calls(stdin(&[note(3, NoteKind::Nudge)]) + &line(&echo(4, NoteKind::Nudge))), None);
}

#[test]
fn the_prompt_shows_once_and_a_note_in_its_place() {
    let input = Output::of(stdin(&[]), "");
    let echoed = serde_json::from_str(&stdin(&[])).unwrap();
    let output = Output::of_events([init(), echoed, say("On it."), echo(2, NoteKind::Nudge)]);
    let prompt = Part::Prompt { agent: Agent::CLAUDE, path: input.stdout.clone(), brief: true };
    let first_line = |entry: reprise_core::transcript::Entry| match entry.body {
        EntryBody::User { text, .. } | EntryBody::Assistant { text } => {
            text.lines().next().unwrap().to_owned()
        }
        other => panic!("{other:?}"),
    };
    let lines = read_to_end(&[prompt, output.part(true)], None).into_iter().map(first_line);
    assert_eq!(lines.collect::<Vec<_>>(), ["# Your task: CSV writer", "On it.", "Use"]);
}
