//! Reading, refusing and writing piece files.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::{option, sample};
use reprise_core::Refusal;
use reprise_core::flow::{Agent, Layer, Value};
use reprise_core::spec::{MAX_TASKS, PieceSpec, SpecFile, TaskSpec};
use reprise_plans::{export, parse, read, read_spec_file};

use crate::{check_refused, encodings, seeded};

const SAMPLE: &str = r#"name = "csv-export"
goal = "Export any report as CSV, naïve ones too 🎼"
base = "main"

[flow]
on_failure = "auto-retry"
max_retries = 2
gate = "cargo test"

[[task]]
id = "writer"
title = "CSV writer"
brief = """
Add a streaming CSV writer.
Quote as RFC 4180 says."""

[[task]]
id = "docs"
needs = ["writer"]
command = "./scripts/gen-docs"
"#;

fn read_bytes(bytes: &[u8]) -> Result<PieceSpec, Refusal> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("night shift.toml");
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

/// Lines are separated by `|`, and `T` is a sound task of three lines.
#[track_caller]
fn check(lines: &str, line: u32, cause: &str, fix: &str) {
    let expand = |line| if line == "T" { "[[task]]\nid = 'a'\nbrief = 'b'" } else { line };
    let text = lines.split('|').map(expand).collect::<Vec<_>>().join("\n");
    check_refused(parse(&text, "piece"), Some(line), cause, fix);
}

#[test]
fn a_tidy_file_exports_as_it_was_written() {
    assert_eq!(export(&parse(SAMPLE, "unused").unwrap()), SAMPLE);
}

#[test]
fn every_usual_encoding_and_line_ending_gives_the_same_piece() {
    let expected = parse(SAMPLE, "unused").unwrap();
    for bytes in encodings(SAMPLE) {
        assert_eq!(read_bytes(&bytes).unwrap(), expected);
    }
}

#[test]
fn a_title_on_top_and_the_letter_case_of_keys_make_no_difference() {
    let shouted =
        SAMPLE.replace("[[task]]", "[[Task]]").replace("id =", "ID =").replace("max_r", "MAX_R");
    for text in [shouted, format!("Plan: Friday\n\n{SAMPLE}"), format!("\n# Plan\n{SAMPLE}")] {
        assert_eq!(parse(&text, "unused"), parse(SAMPLE, "unused"));
    }
    check("T|ID = 'b'", 4, "`id` is given twice", "one way");
    check("A title|T|zzz = 1", 5, "`zzz`", "id, title");
    check("goal build it|T", 1, "Invalid TOML", "key = ");
}

#[test]
fn a_spec_file_is_found_beside_the_piece_file_in_any_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let (piece, spec) = (folder.path().join("piece.toml"), folder.path().join("wish.md"));
    std::fs::write(&piece, "\nspec = 'wish.md'").unwrap();
    check_refused(read(&piece), Some(2), "wish.md: There is no such file", "path");
    let expected = SpecFile { name: "wish.md".into(), text: "# Café\nOpen it.\n".into() };
    for bytes in encodings(&expected.text) {
        std::fs::write(&spec, bytes).unwrap();
        assert_eq!(read(&piece).unwrap().spec_file.as_ref(), Some(&expected));
    }
    std::fs::write(&spec, "a".repeat(300_000)).unwrap();
    check_refused(read_spec_file(&spec), None, "larger than 256 KB", "Commit it");
    check("[spec]|path = 'wish.md'", 2, "Unknown key `path`", "name, text");
}

#[test]
fn the_name_defaults_to_the_stem_and_settings_take_their_usual_spelling() {
    let text = "flow.on_failure = 'Skip_Dependents'\nflow.deadline = 07:30:00\n\
                task = [{ id = 'a', brief = 'b', agent = 'CLAUDE' }]";
    let spec = read_bytes(text.as_bytes()).unwrap();
    assert_eq!(spec.name, "night shift");
    assert_eq!(spec.flow.0["on_failure"], Value::Text("skip-dependents".into()));
    assert_eq!(spec.flow.0["deadline"], Value::Text("07:30:00".into()));
    assert_eq!(spec.tasks[0].agent, Some(Agent::CLAUDE));
}

#[test]
fn an_unknown_or_misplaced_key_is_refused_with_the_likely_one() {
    check("gaol = 'x'|T", 1, "Unknown key `gaol`", "`goal`");
    check("[flow]|max_retry = 2|T", 2, "`max_retry`", "`max_retries`");
    check("T|need = []", 4, "Unknown key `need` in a task", "`needs`");
    check("T|zzz = 1", 4, "`zzz`", "id, title, brief");
    check("|[[tasks]]|id = 'a'", 2, "`tasks`", "`task`");
    check("name = 'x'|on_failure = 'halt'|T", 2, "`on_failure`", "[flow]");
    check("T|max_retries = 3", 4, "`max_retries`", "[flow]");
    check("[flow]|goal = 'x'|T", 2, "`goal`", "top of the file");
    check("id = 'a'|brief = 'b'", 1, "`id`", "[[task]]");
}

#[test]
fn a_value_of_the_wrong_type_is_refused_with_the_way_to_write_it() {
    check("[task]|id = 'a'|brief = 'b'", 1, "`task`", "double brackets");
    check("[[flow]]|T", 1, "`flow`", "`[flow]`");
    check("[[task]]|id = 7", 2, "not a number", "id = \"7\"");
    check("T|needs = 'x, y'", 4, "must be a list", "needs = [\"x\", \"y\"]");
    check("T|needs = [|'a',|2,|]", 6, "not a number", "needs = [\"2\"]");
    check("T|done = 'yes'", 4, "true or false", "done = true");
    check("T|agent = 'gpt'", 4, "one of claude", "`agent`");
    check("[flow]|backoff = 15|T", 2, "ms, s, m or h", "`backoff`");
    for count in ["0", "6", "-1", "2.5", "'many'", "99999999999999999999"] {
        check(&format!("[flow]|max_retries = {count}|T"), 2, "from 1 to 5", "`max_retries`");
    }
}

#[test]
fn a_flaw_in_the_graph_is_placed_on_its_line() {
    check("T|T", 5, "Duplicate task id `a`", "of its own");
    check("T|[[task]]|brief = 'b'", 4, "no `id`", "id = ");
    check("T|[[task]]|id = 'c'", 5, "neither a brief nor a command", "`brief`");
    check("T|[[task]]|id = 'c'|brief = 'b'|needs = [|'a',|'aa',|]", 9, "unknown task", "`a`");
    check("T|needs = ['a']", 4, "cycle: a needs a", "Drop");
    check("T|touches = ['[']", 4, "no glob", "src/");
    check("|name = ''|T", 2, "name is empty", "short name");
}

#[test]
fn broken_toml_is_refused_with_its_line() {
    check("T|title = writer", 4, "`title = writer`", "quotes");
    check("T|title = “writer”", 4, "Invalid TOML", "curly");
    check("T|title = \"C:\\dir\"", 4, "Invalid TOML", "backslash");
    check("T|id = 'b'", 4, "duplicate", "[[task]]");
    check("[task]|[task]", 2, "duplicate", "double brackets");
    check("```toml|T|```", 1, "Invalid TOML", "code fence");
    check("name: x", 1, "Invalid TOML", "YAML");
}

#[test]
fn a_file_that_holds_no_piece_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    check_refused(read(folder.path()), None, "a folder", "a file in it");
    let missing = folder.path().join("gone.toml");
    check_refused(read(&missing), None, "gone.toml: There is no such file", "path");
    check_refused(read_bytes(b"# soon\n"), None, "shift.toml: The file is empty", "[[task]]");
    check_refused(read_bytes(b"name = 'x'"), None, "no tasks", "Add a task");
    check_refused(read_bytes(b"\r\n\r\ngoal = 'na\xefve'"), Some(3), "not valid UTF-8", "UTF-8");
    check_refused(read_bytes(b"\xff\xfe\n\0\0\xd8#\0"), Some(2), "not valid UTF-16", "UTF-8");
    check_refused(read_bytes(&vec![b' '; (16 << 20) + 1]), None, "16 MB", "Split");
}

#[cfg(unix)]
#[test]
fn a_device_without_an_end_is_read_only_up_to_the_limit() {
    check_refused(read("/dev/zero".as_ref()), None, "16 MB", "Split");
}

#[test]
fn the_longest_chain_is_accepted_and_one_task_more_is_not() {
    let link = |n: usize| format!("[[task]]\nid = 't{n}'\nbrief = 'b'\nneeds = ['t{}']\n", n - 1);
    let mut text = "[[task]]\nid = 't0'\nbrief = 'b'\n\n".to_owned();
    text.extend((1..MAX_TASKS).map(link));
    assert_eq!(parse(&text, "chain").unwrap().tasks.len(), MAX_TASKS);
    text += &link(MAX_TASKS);
    check_refused(parse(&text, "chain"), Some(80_001), "more than 20000", "Split");
}

fn text() -> impl Strategy<Value = String> {
    let awkward: Vec<_> =
        "ab \"\"''\\\n\n\r\t#[]=é🎼\u{1b}\u{7f}\u{9b}\u{202e}\u{feff}".chars().collect();
    vec(sample::select(awkward), 0..12).prop_map(String::from_iter)
}

prop_compose! {
    fn task()(
        texts in vec(option::of(text()), 5),
        work in text(),
        agent in option::of(sample::select(vec![Agent::CLAUDE, Agent::CODEX, Agent::SCRIPTED])),
        touches in vec(Just("src/{core,api}/**/*.rs".to_owned()), 0..6),
        (done, may_be_empty, is_command) in any::<(bool, Option<bool>, bool)>(),
    ) -> TaskSpec {
        let [title, model, gate, area, brief] = texts.try_into().unwrap();
        let work = Some(format!("{work}x"));
        let (brief, command) = if is_command { (brief, work) } else { (work, None) };
        let rest = TaskSpec::default();
        TaskSpec { title, brief, command, agent, model, gate, area, touches, done, may_be_empty, ..rest }
    }
}

prop_compose! {
    fn piece()(
        goal in option::of(text()),
        base in option::of(Just("release/1.0".to_owned())),
        spec_text in option::of(text()),
        gate in text(),
        allow in vec(text(), 0..4),
        (retries, dollars, flag) in (1..=5_i64, 0.01..1e6_f64, any::<bool>()),
        keys in sample::subsequence((0..5).collect::<Vec<usize>>(), 0..=5),
        mut tasks in vec(task(), 1..5),
    ) -> PieceSpec {
        let settings = [
            ("gate", Value::Text(gate)),
            ("allow", Value::List(allow)),
            ("max_retries", Value::Whole(retries)),
            ("piece_budget_usd", Value::Amount(if flag { dollars.ceil() } else { dollars })),
            ("ride_out", Value::Flag(flag)),
        ];
        let flow = keys.iter().map(|&key| (settings[key].0.to_owned(), settings[key].1.clone()));
        let id = |index| format!("-it's \"task\" {index}");
        for (index, task) in tasks.iter_mut().enumerate() {
            task.id = id(index);
            task.needs = (0..index).step_by(2).map(id).collect();
        }
        let spec_file = spec_text.map(|text| SpecFile { name: "it's.md".into(), text: text + "x" });
        let name = "a $(piece)".to_owned();
        PieceSpec { closes: Some("#12".into()), name, goal, base, flow: Layer(flow.collect()), tasks, spec_file }.checked().unwrap()
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_export_reads_back_as_the_same_piece_and_is_safe_to_print(spec in piece()) {
        let toml = export(&spec);
        let steers = |c: char| (c.is_control() && c != '\n' && c != '\t') || c == '\u{202e}';
        prop_assert!(!toml.contains(steers));
        prop_assert_eq!(parse(&toml, "other"), Ok(spec));
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_fix(at in 0..SAMPLE.len(), cut in 0..9_usize, insert in text()) {
        let mut damaged = SAMPLE.to_owned();
        damaged.replace_range(SAMPLE.floor_char_boundary(at)..SAMPLE.floor_char_boundary(at + cut), &insert);
        if let Err(refusal) = parse(&damaged, "piece") {
            prop_assert!(refusal.hint.is_some() && refusal.line.is_some(), "{refusal:?}");
        }
    }
}
