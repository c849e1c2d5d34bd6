//! Pages, cursors and following.

mod anywhere;
mod search;

use std::io::ErrorKind;

use reprise_agents::transcript::Part;
use reprise_core::transcript::{Cursor, Entry, Level};
use serde_json::{Value, json};

use crate::files::{Output, answer, bash, line, read_page, read_to_end, say};
use crate::transcripts::outline;

/// Calls that overlap, with results out of order and some never given. Also the right outline.
fn tangle(seed: u64, length: usize) -> (Vec<Value>, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut events, mut expected, mut open) = (Vec::new(), Vec::new(), Vec::new());
    while events.len() < length {
        let index = expected.len();
        match random.u8(..5) {
            0 => {
                events.push(say(&index.to_string()));
                expected.push(format!("assistant: {index}"));
            }
            1 | 2 if open.len() < 8 => {
                events.push(bash(&index.to_string()));
                expected.push(format!("Bash run {index} -> (no result)"));
                open.extend((random.u8(..50) > 0).then_some(index));
            }
            _ if !open.is_empty() => {
                let call: usize = open.swap_remove(random.usize(..open.len()));
                events.push(answer(&call.to_string(), "ok"));
                expected[call] = format!("Bash run {call} -> ok");
            }
            _ => events.push(json!({"type": "tool_progress"})),
        }
    }
    (events, expected)
}

#[test]
fn every_call_meets_its_result_across_the_edges_of_pages() {
    for seed in 0..4 {
        let (events, expected) = tangle(seed, 1500);
        assert_eq!(outline(&Output::of_events(events).entries()), expected, "seed {seed}");
    }
}

#[test]
fn a_follower_ends_up_with_what_one_pass_reads_and_each_cursor_stays_good() {
    for seed in 0..4 {
        let text: String = tangle(seed, 500).0.iter().map(line).collect();
        let output = Output::missing();
        let (mut seen, mut cursors) = (Vec::<Entry>::new(), Vec::new());
        let mut from = None;
        let mut follow = |ended: bool| {
            let (mut at, mut unsettled): (Option<Cursor>, _) = (from.clone(), None);
            loop {
                let page = read_page(&[output.part(ended)], at.as_ref(), true).unwrap();
                for entry in page.entries {
                    match seen.iter_mut().find(|known| known.id == entry.id) {
                        Some(known) => *known = entry,
                        None => seen.push(entry),
                    }
                }
                cursors.extend(page.unsettled.iter().chain([&page.next]).cloned());
                (at, unsettled) = (Some(page.next), unsettled.or(page.unsettled));
                if !page.more {
                    break from = unsettled.or(at);
                }
            }
        };
        for chunk in text.as_bytes().chunks(text.len() / 9) {
            follow(false);
            output.append(chunk);
        }
        follow(true);

        let whole = output.entries();
        assert_eq!(seen, whole, "seed {seed}");
        for cursor in cursors {
            assert!(
                whole.ends_with(&read_to_end(&[output.part(true)], Some(cursor))),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn the_unfinished_last_line_of_a_live_stream_is_not_there_yet() {
    let output = Output::of(line(&say("one")) + "{\"type\":", "not shown yet");
    let page = read_page(&[output.part(false)], None, true).unwrap();
    assert_eq!(outline(&page.entries), ["assistant: one"]);
    assert_eq!((page.more, page.unsettled, page.live), (false, None, true));
}

#[test]
fn a_live_stream_stays_unsettled_when_another_part_follows_it() {
    let output = Output::of_events([say("one")]);
    let parts = [output.part(false), Part::Notice { level: Level::Info, text: "Stopping".into() }];
    let unsettled = read_page(&parts, None, true).unwrap().unsettled;
    output.append(line(&say("two")));
    let again = read_page(&parts, unsettled.as_ref(), true).unwrap();
    assert_eq!(outline(&again.entries), ["assistant: two", "Info: Stopping"]);
}

#[test]
fn a_follower_comes_back_for_a_prompt_that_was_not_written_yet() {
    let (prompt, stream) = (Output::missing(), Output::missing());
    let parts = [
        Part::Prompt {
            agent: reprise_core::flow::Agent::CLAUDE,
            path: prompt.stdout.clone(),
            brief: true,
        },
        stream.part(false),
    ];
    let early = read_page(&parts, None, true).unwrap();
    prompt.append("Do it.");
    let again = read_page(&parts, Some(&early.unsettled.unwrap_or(early.next)), true).unwrap();
    assert_eq!((outline(&again.entries), again.unsettled), (vec!["user: Do it.".into()], None));
}

#[test]
fn a_page_is_bounded_in_entries_and_in_bytes() {
    let many = Output::of_events((0..1000).map(|_| say("x")));
    let page = read_page(&[many.part(true)], None, false).unwrap();
    assert_eq!((page.entries.len(), page.more), (200, true));

    let ids = || (0..40).map(|id| id.to_string());
    let long = "x".repeat(100_000);
    let large =
        Output::of_events(ids().map(|id| bash(&id)).chain(ids().map(|id| answer(&id, &long))));
    let page = read_page(&[large.part(true)], None, false).unwrap();
    assert!(page.more && json!(page).to_string().len() < 1_200_000);
    assert_eq!(large.entries().len(), 40);
}

#[test]
fn a_result_far_beyond_its_call_shows_by_itself() {
    let filler = json!({"type": "stream_event", "data": "x".repeat(9 << 20)});
    let output = Output::of_events([bash("a"), filler, answer("a", "late")]);
    assert_eq!(
        outline(&output.entries()),
        ["Bash run a -> (no result)", "Result Of an earlier call -> late"]
    );
}

#[test]
fn the_first_page_of_a_huge_file_reads_only_its_start() {
    let output = Output::of_events((0..300).map(|_| say("x")));
    // Sparse on Unix, so it takes no space.
    let size = if cfg!(unix) { 1 << 40 } else { 1 << 28 };
    std::fs::File::options().write(true).open(&output.stdout).unwrap().set_len(size).unwrap();
    assert_eq!(read_page(&[output.part(true)], None, false).unwrap().entries.len(), 200);
}

#[test]
fn a_foreign_cursor_is_refused() {
    for cursor in ["", "-1", "1.x", "1.2.3.4"] {
        let error = read_page(&[], Some(&Cursor(cursor.into())), false).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
    }
}
