//! Files that were not written for Reprise.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_agents::transcript::{Part, SavedConversations, recognise};
use reprise_core::Environment;
use reprise_core::flow::Agent;
use reprise_core::transcript::{Entry, EntryBody};
use tempfile::TempDir;

use super::outline;
use crate::files::{Output, read_to_end};

pub const FIXTURES: [&str; 3] = ["claude-saved", "codex-saved", "codex-stream"];

pub fn fixture(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/fixtures/transcripts");
    folder.join(name).with_extension("jsonl")
}

pub fn file(path: &Path) -> [Part; 1] {
    [Part::File { agent: recognise(path).unwrap(), path: path.into() }]
}

fn entries(path: &Path) -> Vec<Entry> {
    read_to_end(&file(path), None)
}

#[test]
fn a_byte_order_mark_crlf_blank_lines_and_a_stray_start_change_nothing() {
    for name in FIXTURES {
        let text = fs::read_to_string(fixture(name)).unwrap();
        let awkward = Output::of(format!("\u{FEFF}stray\n{}", text.replace('\n', "\r\n\r\n")), "");
        let shown = outline(&entries(&awkward.stdout));
        assert_eq!(shown[0], "unknown: stray");
        assert_eq!(shown[1..], outline(&entries(&fixture(name))));
    }
}

#[test]
fn a_file_is_known_by_its_content_and_one_that_is_no_transcript_is_told_so() {
    let agents = FIXTURES.map(|name| recognise(&fixture(name)).unwrap());
    assert_eq!(agents, [Agent::CLAUDE, Agent::CODEX, Agent::CODEX]);
    assert_eq!(recognise(&Output::recorded("success").stdout), Ok(Agent::CLAUDE));

    let cause = |path: &Path| recognise(path).unwrap_err().message;
    let others: [&[u8]; 4] =
        [b"# Notes\n", b"{\"type\":\"user\",\"id\":1}\n", b"[1]\n", b"\x89PNG\0\xff"];
    for content in others {
        let told = cause(&Output::of(content, "").stdout);
        assert!(told.ends_with("is not a transcript of Claude Code or Codex."), "{told}");
    }
    assert!(cause(&Output::of("", "").stdout).contains("is empty"));
    assert!(cause(&Output::missing().stdout).contains("There is no file"));
    assert!(cause(TempDir::new().unwrap().path()).contains("is a folder"));
}

#[test]
fn the_clis_own_folders_are_listed_and_a_subagent_is_reached_from_its_call() {
    let home = TempDir::new().unwrap();
    let put = |name, place: &str| {
        let place = home.path().join(place);
        fs::create_dir_all(place.parent().unwrap()).unwrap();
        fs::copy(fixture(name), &place).unwrap();
        place
    };
    let claude = put("claude-saved", ".claude/projects/-shop/c1.jsonl");
    let subagent = put("claude-saved", ".claude/projects/-shop/c1/subagents/agent-a1.jsonl");
    put("codex-saved", "elsewhere/sessions/2026/03/02/rollout.jsonl");
    fs::write(claude.with_file_name("other.jsonl"), "{}\n").unwrap();
    let old = fs::File::options().write(true).open(&claude).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();

    let mut env = Environment::default();
    env.set(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, home.path().display().to_string());
    env.set("CODEX_HOME", home.path().join("elsewhere").display().to_string());
    let shelf = SavedConversations::find(&env);
    let listed = shelf.conversations().map(|one| [one.title.unwrap(), one.folder.unwrap()]);
    assert_eq!(
        listed.collect::<Vec<_>>(),
        [["Rename the basket to cart", "/shop"], ["Round the totals on the invoice", "/shop"]]
    );
    let linked = entries(&claude).into_iter().find_map(|entry| match entry.body {
        EntryBody::Tool { result, .. } => result?.transcript,
        _ => None,
    });
    assert_eq!(linked.map(PathBuf::from), Some(subagent));
}
