//! Search, of small files and of those whose bytes are scanned.

use std::fs;

use reprise_agents::transcript::{Part, search};
use reprise_core::transcript::{Filter, Hit, Seek};

use crate::files::{Output, answer, bash, line, say};
use crate::transcripts::outline;
use crate::transcripts::saved::{FIXTURES, file, fixture};

/// One line's hits at a time, as a reader steps through them.
fn hits(parts: &[Part], text: &str, filter: Filter, from: Seek) -> Vec<Hit> {
    let (mut hits, mut next) = (Vec::new(), Some(from));
    while let Some(seek) = next {
        let found = search(parts, text, filter, &seek, 1, false).unwrap();
        hits.extend(found.hits);
        next = found.next;
    }
    hits
}

fn shown(hits: Vec<Hit>) -> Vec<String> {
    outline(&hits.into_iter().map(|hit| hit.entry).collect::<Vec<_>>())
}

#[test]
fn a_scan_finds_what_parsing_every_line_finds_however_the_text_is_escaped() {
    let queries: [&[(&str, Filter, usize)]; 3] = [
        &[
            ("CAFÉ_bill", Filter::All, 1),
            ("total\\(", Filter::All, 1),
            ("total", Filter::Commands, 1),
            ("sessionId\":\"c1\",\"type", Filter::All, 0),
            ("", Filter::Errors, 2),
        ],
        &[("-r \"basket\"", Filter::All, 1), ("cart", Filter::Edits, 1), ("", Filter::Errors, 2)],
        &[("npm test", Filter::All, 2), ("", Filter::Errors, 2)],
    ];
    for (name, queries) in FIXTURES.into_iter().zip(queries) {
        let large = Output::of(fs::read(fixture(name)).unwrap(), "");
        large.append((" ".repeat(60_000) + "\n").repeat(36));
        for &(text, filter, count) in queries {
            let parsed = hits(&file(&fixture(name)), text, filter, Seek::Start);
            assert_eq!(parsed.len(), count, "`{text}` in {name}");
            let mut back = hits(&file(&large.stdout), text, filter, Seek::End);
            back.reverse();
            assert_eq!(back, parsed, "`{text}` in {name}");
            assert_eq!(hits(&file(&large.stdout), text, filter, Seek::Start), parsed);
        }
    }
}

#[test]
fn a_scan_finds_a_text_whichever_character_starts_it() {
    let text = "a\"b/c\\d\te\nf<gÉh😀i";
    let plain = line(&say(text));
    let escaped = [("/", r"\/"), ("<", r"\u003c"), ("É", r"\u00C9"), ("😀", r"\ud83d\ude00")];
    let escaped = escaped.iter().fold(plain.clone(), |line, (c, escape)| line.replace(c, escape));
    let output = Output::of(plain + &escaped + &(" ".repeat(60_000) + "\n").repeat(36), "");
    for (at, _) in text.char_indices().skip(1).step_by(2) {
        let sought = text[at..].to_lowercase();
        let found = search(&[output.part(true)], &sought, Filter::All, &Seek::Start, 2, false);
        assert_eq!(found.unwrap().hits.len(), 2, "{sought:?}");
    }
}

#[test]
fn a_call_is_found_once_whether_it_or_its_result_has_the_words() {
    let events = [bash("x1"), bash("b"), answer("b", "x1"), answer("x1", "x1"), say("X1")];
    let output = Output::of_events(events);
    assert_eq!(
        shown(hits(&[output.part(true)], "x1", Filter::All, Seek::Start)),
        ["Bash run x1 -> x1", "Bash run b -> x1", "assistant: X1"]
    );
}

#[test]
fn a_match_is_found_across_the_edge_of_a_block_and_in_what_is_cut() {
    let long = "x".repeat(2 << 20) + " the needle at last";
    let start = line(&say("")).find("\"\"").unwrap() + 1;
    let on_the_edge = say(&("y".repeat(4096 - start - 3) + "needle"));
    let output = Output::of_events([on_the_edge, bash("a"), answer("a", &long)]);
    let found = hits(&[output.part(true)], "needle", Filter::All, Seek::Start);
    let [first, second] = &found[..] else { panic!("{} hits", found.len()) };
    assert!(first.excerpt.is_none() && second.entry.cut);
    assert!(second.excerpt.as_ref().unwrap().ends_with("x the needle at last"));
}
