//! Reading from any byte, either way, of files that are damaged in any way.

use std::fs;

use reprise_agents::transcript::{Part, export, raw_lines, read, search, whole_text};
use reprise_core::flow::Agent;
use reprise_core::transcript::{Cursor, Entry, Filter, Level, Seek};
use serde_json::{Value, json};

use super::tangle;
use crate::files::{Output, answer, bash, line, read_to_end, say};
use crate::transcripts::saved::{FIXTURES, fixture};

fn read_back(parts: &[Part], mut seek: Seek) -> Vec<Entry> {
    let mut entries = Vec::new();
    loop {
        let page = read(parts, &seek, Filter::All, false).unwrap();
        entries.splice(..0, page.entries);
        if !page.earlier {
            return entries;
        }
        seek = Seek::Before(page.previous);
    }
}

#[track_caller]
fn assert_splits(parts: &[Part], whole: &[Entry], cursors: impl Iterator<Item = String>) {
    assert!(read_back(parts, Seek::End) == whole, "from the end");
    for cursor in cursors.map(Cursor) {
        let before = read_back(parts, Seek::Before(cursor.clone()));
        let after = read_to_end(parts, Some(cursor.clone()));
        assert!([before, after].concat() == whole, "at {cursor:?}");
    }
}

/// Gives some fields a value of another type.
fn warp(value: &mut Value, random: &mut fastrand::Rng) {
    let odd =
        [json!(null), json!(-1), json!(1e300), json!(""), json!("é\n@@"), json!([[]]), json!({})];
    match value {
        _ if random.u8(..14) == 0 => *value = random.choice(odd).unwrap(),
        Value::Array(items) => items.iter_mut().for_each(|item| warp(item, random)),
        Value::Object(fields) => fields.values_mut().for_each(|field| warp(field, random)),
        _ => {}
    }
}

/// Lines in any order and any number of times, warped, torn and with wrong bytes.
fn damaged(text: &str, random: &mut fastrand::Rng) -> Vec<u8> {
    let lines: Vec<_> = text.lines().collect();
    let mut file = Vec::new();
    for _ in 0..50 {
        let mut event = serde_json::from_str(random.choice(&lines).unwrap()).unwrap();
        warp(&mut event, random);
        let mut bytes = line(&event).into_bytes();
        let at = random.usize(..bytes.len());
        match random.u8(..12) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.u8(..),
            2 => bytes.extend(b"\r\n"),
            _ => {}
        }
        file.extend(bytes);
    }
    file
}

#[test]
fn any_offset_of_any_damaged_file_splits_it_into_what_one_pass_reads() {
    for seed in 0..90 {
        let mut random = fastrand::Rng::with_seed(seed);
        let name = FIXTURES[seed as usize % 3];
        let bytes = damaged(&fs::read_to_string(fixture(name)).unwrap(), &mut random);
        let output = Output::of(&bytes, "");
        let agent = if name.starts_with("codex") { Agent::CODEX } else { Agent::CLAUDE };
        let parts = [Part::File { agent, path: output.stdout.clone() }];
        let whole = read_to_end(&parts, None);
        let offsets = (0..3).map(|_| format!("0.{}", random.usize(..bytes.len() + 9)));
        assert_splits(&parts, &whole, offsets);

        let written = export(&parts, "t", Filter::All, &mut Vec::new()).unwrap();
        assert_eq!(written as usize, whole.len(), "seed {seed}");
        let errors = search(&parts, "", Filter::Errors, &Seek::End, 99, false).unwrap().hits;
        let expected = whole.iter().filter(|entry| Filter::Errors.admits(&entry.body));
        assert_eq!(errors.len(), expected.count(), "seed {seed}");
        let id = &random.choice(&whole).unwrap().id;
        assert!(whole_text(&parts, id, 0).is_ok() && raw_lines(&parts, id, 0).is_ok());
    }
}

#[test]
fn an_attempt_of_many_pages_and_parts_reads_the_same_from_anywhere() {
    let (long, gone) = (Output::of_events(tangle(7, 900).0), Output::missing());
    let short = Output::of(line(&say("one")) + "{\"torn", "careful");
    let note = Part::Notice { level: Level::Info, text: "Resumed".into() };
    let parts = [note.clone(), long.part(true), gone.part(true), note, short.part(true)];
    let whole = read_to_end(&parts, None);
    let cursors = "0 1 1.1 1.30000 1.61234 1.999999 1.stderr 2.5 3.7 4.9 4.stderr 5 9.9";
    assert_splits(&parts, &whole, cursors.split(' ').map(str::to_owned));

    let middle = read(&parts, &Seek::Share(500), Filter::All, false).unwrap();
    assert!((500..505).contains(&middle.share) && middle.earlier);
}

#[test]
fn a_call_and_its_result_agree_on_whether_they_are_too_far_apart() {
    for (beyond, entries) in [(0, 1), (1, 2)] {
        let filler = " ".repeat((8 << 20) + beyond - 1) + "\n";
        let output = Output::of(line(&bash("a")) + &filler + &line(&answer("a", "late")), "");
        let whole = output.entries();
        assert_eq!(whole.len(), entries);
        assert_splits(&[output.part(true)], &whole, std::iter::empty());
    }
}

#[test]
fn the_last_page_of_a_huge_file_reads_only_its_end() {
    let output = Output::of("", "");
    // Sparse on Unix, so it takes no space.
    let size = if cfg!(unix) { 1 << 40 } else { 1 << 28 };
    fs::File::options().write(true).open(&output.stdout).unwrap().set_len(size).unwrap();
    output.append("\n".to_owned() + &line(&say("x")).repeat(300));
    let page = read(&[output.part(true)], &Seek::End, Filter::All, false).unwrap();
    assert_eq!((page.entries.len(), page.earlier, page.more), (200, true, false));
}

#[test]
fn the_end_of_a_live_stream_is_where_its_next_line_will_start() {
    let output = Output::of(line(&bash("a")) + "{\"type\":", "");
    let parts = [output.part(false)];
    let end = read(&parts, &Seek::End, Filter::All, true).unwrap();
    output.append("\"user\",\"message\":{\"content\":\"next\"}}\n");
    let next = read(&parts, &Seek::After(end.next), Filter::All, true).unwrap();
    assert_eq!((end.entries.len(), next.entries.len()), (1, 1));
    assert_eq!(end.unsettled, Some(end.previous));
}
