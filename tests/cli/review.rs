//! Review from the command line, and what is done with the branch.

use std::fs;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, say};
use serde_json::{Value, json};

use crate::piece::{P, act, attempt, piece};

pub fn review(sandbox: &Sandbox, options: &str) -> Value {
    attempt(sandbox, format!("review p {options}").trim()).success().json()
}

pub fn paths(review: &Value) -> Vec<&str> {
    review["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()).collect()
}

#[test]
fn a_piece_is_reviewed_updated_from_its_base_and_merged() {
    let sandbox = Sandbox::new();
    let deciding = "reprise report decision 'Chose tabs.'; echo b > b.txt";
    let tasks = piece().flow("gate", "mark gate").writer("a").task("b", deciding).needs("a");
    tasks.failing("c").needs("b").ends(&sandbox, "halted: a done, b done, c failed");
    attempt(&sandbox, "merge p").refused("not_offered");
    act(&sandbox, "advance p");

    let whole = review(&sandbox, "");
    assert_eq!(paths(&whole), ["a.txt", "b.txt"]);
    assert_eq!(paths(&review(&sandbox, "--task b")), ["b.txt"]);
    let gate = json!({"command": "mark gate", "outcome": "passed", "task": "b", "attempt": 1, "covers_tip": true});
    assert_eq!((&whole["gate"], &whole["holes"][0]["task"]), (&gate, &json!("c")));
    let shown = sandbox.reprise(&["review", P]).success().stdout;
    for words in ["It changes 2 files +2", "c: Failed.", "b: Chose tabs.", "reprise merge p"] {
        assert!(shown.contains(words), "{shown}");
    }
    let patch = sandbox.reprise(&["review", P, "--file", "b.txt"]).success().stdout;
    assert_eq!(patch, "--- /dev/null\n+++ b/b.txt\n@@ -0,0 +1 @@\n+b\n");

    for path in ["b.text", "../a.txt", "*.txt"] {
        attempt(&sandbox, &format!("follow-up p Mend --file {path}")).refused("bad_usage");
    }

    assert!(sandbox.reprise(&["sync", P]).success().stdout.contains("No task was added"));
    sandbox.git(&["switch", "-qc", "other"]);
    sandbox.commit("other.txt", "not the base's");
    sandbox.git(&["switch", "-q", "-"]);
    attempt(&sandbox, "sync p --from other").refused("bad_usage");
    sandbox.git(&["branch", "reprise/another"]);
    attempt(&sandbox, "merge p --into reprise/another").refused("bad_usage");
    sandbox.commit("base.txt", "moved");
    assert_eq!(review(&sandbox, "")["behind"], 1);
    attempt(&sandbox, "merge p --ff").refused("conflict");
    act(&sandbox, "sync p --detach");
    sandbox.expect_at_rest(P, "review: a done, b done, c failed, sync done");
    let synced = review(&sandbox, "");
    assert_eq!((paths(&synced), &synced["gate"]["task"]), (vec!["a.txt", "b.txt"], &json!("sync")));

    let mine = sandbox.write("a.txt", "mine");
    let refusal = attempt(&sandbox, "merge p --ff").refused("conflict");
    assert!(refusal["message"].as_str().unwrap().contains("a.txt"), "{refusal}");
    assert_eq!(sandbox.status(P)["state"], "review");
    fs::remove_file(mine).unwrap();
    act(&sandbox, "merge p --ff");
    assert_eq!(sandbox.git(&["rev-parse", "HEAD"]), sandbox.tip(P));
    assert_eq!(sandbox.status(P)["conclusion"], json!({"how": "merged", "into": "main"}));
    assert_eq!(paths(&review(&sandbox, "")), ["a.txt", "b.txt"]);
}

#[test]
fn an_agent_resolves_a_conflict_with_the_base_and_takes_up_a_finding() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let finding = json!({"text": "It lacks a line.", "path": "a.txt", "line": 1});
    let verdict =
        json!({"outcome": "ready_with_gaps", "summary": "Nearly.", "findings": [finding]});
    model.script(
        "verdict",
        [vec![json!({"tool": "StructuredOutput", "input": verdict}), say("Done.")]],
    );
    model.script("mend", [vec![bash("echo both > a.txt; git add a.txt"), say("Resolved.")]]);
    let file = "goal = 'Write a. @script mend'\n[[task]]\nid = 'a'\ncommand = 'echo a > a.txt'";
    sandbox.run(P, file).success();
    assert_eq!(review(&sandbox, "")["verdict"], Value::Null);
    sandbox.commit("a.txt", "theirs");
    attempt(&sandbox, "merge p").refused("conflict");
    act(&sandbox, "sync p");
    let mut finding = finding;
    finding["version"] = format!("{}:a.txt", sandbox.tip(P)).into();
    assert_eq!(review(&sandbox, "")["verdict"]["findings"], json!([finding]));

    model.script("mend", [vec![bash("echo more >> a.txt"), say("Added.")]]);
    attempt(&sandbox, "follow-up p --finding 2").refused("bad_usage");
    act(&sandbox, "follow-up p --finding 1");
    sandbox.expect_at_rest(P, "review: a done, sync done, follow-up done");
    model.last_request("mend").expect(&["line 1 of `a.txt`", "It lacks a line."]);
    assert_eq!(review(&sandbox, "")["verdict"]["outdated"], false);
    assert_eq!(review(&sandbox, "")["follow_ups"], json!(["follow-up"]));
    act(&sandbox, "merge p --squash");
    assert_eq!(fs::read_to_string(sandbox.repo().join("a.txt")).unwrap(), "both\nmore\n");

    sandbox.reprise(&["add", P, "z", "--command", "echo last > a.txt"]).success();
    sandbox.expect_at_rest(P, "review: a done, sync done, follow-up done, z done");
    act(&sandbox, "merge p --squash");
    assert_eq!(fs::read_to_string(sandbox.repo().join("a.txt")).unwrap(), "last\n");
}

/// The remote bears the address, and leads to a bare repository.
pub fn with_remote<'a>(sandbox: &'a Sandbox, address: &str) -> impl Fn() -> String + use<'a> {
    let bare = sandbox.root().join("bare").to_str().unwrap().to_owned();
    sandbox.git(&["init", "--quiet", "--bare", &bare]);
    sandbox.git(&["remote", "add", "origin", address]);
    sandbox.git(&["config", &format!("url.{bare}.insteadOf"), address]);
    move || sandbox.git(&["-C", &bare, "for-each-ref", "--format=%(objectname)"])
}

#[test]
fn a_piece_on_a_bare_commit_asks_for_a_target_and_falls_back_on_the_compare_page() {
    let sandbox = Sandbox::new();
    piece().base(&sandbox.git(&["rev-parse", "HEAD"])).writer("a").run(&sandbox).success();
    attempt(&sandbox, "pr p --into main").refused("repository_not_ready");
    let pushed = with_remote(&sandbox, "https://github.com/o/r");
    for command in ["merge p", "pr p", "pr p --into a..b", "pr p --into main --remote=--all"] {
        attempt(&sandbox, command).refused("bad_usage");
    }
    assert_eq!(pushed(), "");
    let page = "https://github.com/o/r/compare/main...reprise/p?expand=1";
    assert!(sandbox.reprise(&["pr", P, "--into", "main"]).success().stdout.contains(page));
    assert_eq!(pushed(), sandbox.tip(P));
}
