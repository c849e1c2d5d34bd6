//! Piece files and other tools' plans, from their bytes to a piece.

mod import_documents;
mod import_faults;
mod import_properties;
mod imports;
mod piece_file;

use proptest::test_runner::{Config, RngSeed};
use reprise_core::{Code, Refusal};
use reprise_plans::{Imported, export, import, parse};

const SPEC_KIT: &str = include_str!("plans/spec-kit.md");
const SPEC_KIT_HEADED: &str = include_str!("plans/spec-kit-headed.md");
const KIRO: &str = include_str!("plans/kiro.md");
const CHECKLIST: &str = include_str!("plans/checklist.md");
const TASK_MASTER: &str = include_str!("plans/task-master.json");
const BEADS: &str = include_str!("plans/beads.jsonl");
const RALPH: &str = include_str!("plans/ralph.json");
const HEADINGS: &str = include_str!("plans/task-headings.md");
const PLANS: [&str; 8] =
    [HEADINGS, SPEC_KIT, SPEC_KIT_HEADED, KIRO, CHECKLIST, TASK_MASTER, BEADS, RALPH];

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn import_text(text: &str, tag: Option<&str>) -> Result<Imported, Refusal> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan");
    std::fs::write(&path, text).unwrap();
    import(&path, tag)
}

/// Every import is also checked to be a piece file that reads back the same.
#[track_caller]
fn imported(text: &str) -> Imported {
    let imported = import_text(text, None).unwrap();
    assert_eq!(parse(&export(&imported.spec), "other").as_ref(), Ok(&imported.spec));
    imported
}

/// `id`, then `✓` if it is done, then `<` and its needs.
fn graph(imported: &Imported) -> String {
    let tasks = imported.spec.tasks.iter().map(|task| {
        let needs = if task.needs.is_empty() { "" } else { "<" };
        format!("{}{}{needs}{}", task.id, if task.done { "✓" } else { "" }, task.needs.join(","))
    });
    tasks.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check_refused<T: std::fmt::Debug>(
    result: Result<T, Refusal>,
    line: Option<u32>,
    cause: &str,
    fix: &str,
) {
    let refusal = result.unwrap_err();
    assert_eq!((refusal.code, refusal.line), (Code::BadPiece, line), "{refusal:?}");
    let place = line.map(|line| format!(", line {line}: ")).unwrap_or_default();
    assert!(refusal.message.contains(&place) && refusal.message.contains(cause), "{refusal:?}");
    assert!(refusal.hint.as_ref().is_some_and(|hint| hint.contains(fix)), "{refusal:?}");
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let ways = [("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n"), ("\u{feff}", "\r")];
    let encode = |(mark, ending)| {
        let text = format!("{mark}{}", text.replace('\n', ending));
        let little = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        [text.into_bytes(), little, big]
    };
    ways.into_iter().flat_map(encode).collect()
}
