//! `transcript --file`, its search and export, and `transcripts`.

use std::fs;

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{assert_holds, assert_says};

const CLAUDE: &str = include_str!("../fixtures/transcripts/claude-saved.jsonl");
const CODEX: &str = include_str!("../fixtures/transcripts/codex-saved.jsonl");

#[test]
fn a_saved_conversation_is_listed_read_searched_and_exported() {
    let sandbox = Sandbox::new();
    assert_says(
        &sandbox.reprise(&["transcripts"]).success().stdout,
        &["No conversation", ".codex"],
    );
    sandbox.write(sandbox.home().join(".claude/projects/-shop/c1.jsonl"), CLAUDE);
    sandbox.write(sandbox.home().join(".codex/sessions/2026/03/02/rollout.jsonl"), CODEX);
    let listed = sandbox.reprise(&["transcripts"]).success().stdout;
    assert_says(
        &listed,
        &["Round the totals", "Claude Code", "Rename the basket", "rollout.jsonl"],
    );
    let found = sandbox.reprise(&["transcripts", "BASKET", "--json"]).success().json();
    assert_holds(&found, &json!({"conversations": [{"agent_label": "Codex", "folder": "/shop"}]}));

    let file = found["conversations"][0]["path"].as_str().unwrap();
    let transcript =
        |more: &[&str]| sandbox.reprise(&[&["transcript", "--file", file], more].concat());
    assert_says(&transcript(&[]).success().stdout, &["Shell ls", "+ cart", "Failed with status 2"]);
    let kinds = |more: &[&str]| {
        let entries = transcript(&[more, &["--json"]].concat()).success().json_lines();
        entries.iter().map(|entry| entry["kind"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let known = ["user", "assistant", "thinking", "tool", "notice", "unknown"];
    assert!(kinds(&[]).iter().all(|kind| known.contains(&kind.as_str())), "{:?}", kinds(&[]));
    assert_eq!(kinds(&["--only", "messages"]), ["user", "assistant"]);
    assert_eq!(kinds(&["--search", "CART"]), ["user", "tool", "tool", "assistant"]);
    assert_says(
        &transcript(&["--search", "trolley"]).success().stderr,
        &["No entry has `trolley`"],
    );

    let export = sandbox.root().join("out.md");
    let to = export.to_str().unwrap();
    transcript(&["--export", to]).success();
    assert_says(&fs::read_to_string(&export).unwrap(), &["# Codex: rollout.jsonl", "```diff"]);
    transcript(&["--export", to, "--json"]).refused("needs_confirmation");
    transcript(&["--export", to, "--yes", "--only", "messages"]).success();
    assert_says(&fs::read_to_string(&export).unwrap(), &["It has only the messages"]);
    transcript(&["--export", file, "--yes", "--json"]).refused("bad_usage");
    assert_eq!(fs::read_to_string(file).unwrap(), CODEX);

    let refusal = sandbox.reprise(&["transcript", "--file", "/", "--json"]).refused("bad_usage");
    assert_says(refusal["message"].as_str().unwrap(), &["is a folder"]);
}

#[test]
fn a_sort_that_the_transcript_lacks_is_named_on_stderr() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("c.jsonl", r#"{"type":"user","message":{"content":"Hello"}}"#);
    let only = |more: &[&str]| {
        let args = ["transcript", "--file", file.to_str().unwrap(), "--only"];
        let run = sandbox.reprise(&[&args, more].concat()).success();
        (run.stdout, run.stderr)
    };
    assert_eq!(only(&["errors"]), (String::new(), "The transcript has no errors.\n".into()));
    assert_eq!(only(&["errors", "--json"]).0, "");
    assert_eq!(only(&["edits", "--search", "Hello"]).1, "No entry among the edits has `Hello`.\n");
    assert_eq!(only(&["messages"]).1, "");
}

#[test]
fn no_escape_in_a_file_reaches_the_terminal() {
    let sandbox = Sandbox::new();
    let text = "be\x1b]0;title\x07fore\x1b[2J \u{9b}31m\u{202e}after";
    let call = json!({"type": "tool_use", "id": "a", "name": text, "input": {"command": text}});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": text});
    let lines = [
        json!({"type": "user", "cwd": text, "message": {"content": text}}).to_string(),
        json!({"type": "assistant", "message": {"content": [call]}}).to_string(),
        json!({"type": "user", "message": {"content": [result]}}).to_string(),
        text.into(),
    ];
    let file = sandbox.write(sandbox.home().join(".claude/projects/p/c.jsonl"), &lines.join("\n"));
    let read = ["transcript", "--file", file.to_str().unwrap()];
    let search = [&read[..], &["--search", "after"]].concat();
    for args in [&read[..], &search, &["transcripts"]] {
        let shown = sandbox.reprise(args).success().stdout;
        assert_says(&shown, &["before", "after"]);
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{shown:?}");
    }
}
