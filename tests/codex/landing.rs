//! Work that lands, from inside Codex's sandbox.

use reprise_testkit::claude::{self, say};
use reprise_testkit::codex::{commit, http_error, shell};
use reprise_testkit::{Sandbox, is_running};

use crate::file;
use crate::piece::{Transcript, act, conversations, events, launches, live_pid, recoveries};

#[test]
fn codex_commits_and_reports_from_its_sandbox_and_claude_code_builds_on_it() {
    let (sandbox, codex) = Sandbox::new().with_codex();
    let (sandbox, claude) = sandbox.with_claude();
    let outside = sandbox.repo().join("outside.txt");
    let steps = vec![
        shell("reprise report decision 'Dates are in UTC'"),
        shell(&format!("echo no > {}", outside.display())),
        shell("mark allowed"),
        commit("a.txt"),
        say("The writer streams."),
    ];
    codex.script("a", [steps]);
    claude.script("b", [vec![claude::commit("b.txt"), say("Done.")]]);
    let flow = format!(
        "model = 'codex-model'\ngate = 'test -f a.txt'\nleftovers = 'park'\nallow = ['{}']",
        sandbox.shared().display()
    );
    let second = "[[task]]\nid = 'b'\nagent = 'claude'\nneeds = ['a']\nbrief = '@script b'";
    sandbox.run("p", &(file(&flow, &["a"]) + second));
    let status = sandbox.expect_now("p", "review: a done, b done");

    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "b.txt"]);
    assert!(sandbox.git(&["log", "--format=%s", "reprise/p"]).contains("Add a.txt"));
    assert!(!outside.exists() && sandbox.marks("allowed").len() == 1);
    assert!(events(&sandbox, "decision").concat().contains("Dates are in UTC"));
    let attempt = &status["tasks"][0]["attempts"][0];
    assert_eq!((attempt["turns"].as_u64(), attempt["tokens"].as_u64()), (Some(5), Some(600)));
    assert_eq!(codex.last_request("a").model, "codex-model");
    assert_ne!(claude.last_request("b").expect(&["The writer streams."]).model, "codex-model");
    let story = [("user", "Do a."), ("tool", "git commit"), ("", "The writer streams.")];
    Transcript::of(&sandbox, &["p", "a"]).expect(&story);
}

#[test]
fn a_conversation_resumes_warm_after_an_error_and_for_a_repair_and_counts_its_tokens_once() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let first = vec![shell("echo $((6 * 7)) marks"), http_error(500, "server_error", "Oh.")];
    let (second, third) =
        (vec![commit("a.txt"), say("Done.")], vec![commit("b.txt"), say("Mended.")]);
    model.script("a", [first, second, third]);
    let flow =
        "permissions = 'edits'\nleftovers = 'park'\ngate = 'echo b.txt is due; test -f b.txt'";
    sandbox.run("p", &file(flow, &["a"]));
    let task = &sandbox.expect_now("p", "review: a done")["tasks"][0];

    assert_eq!((launches(task), conversations(&model, "a")), (vec![3], 1));
    assert_eq!(recoveries(task), "turn_temporary 1, gate_failed 1");
    assert_eq!(task["attempts"][0]["tokens"], 600);
    model.last_request("a").expect(&["Do a.", "42 marks", "b.txt is due"]);
}

#[test]
fn a_take_over_stops_codex_and_names_its_conversation_and_a_lost_one_starts_afresh() {
    let (sandbox, model) = Sandbox::new().with_codex();
    model.script("a", [vec![shell("hold work")], vec![commit("a.txt"), say("Done.")]]);
    sandbox.start("p", &file("permissions = 'bypass'", &["a"]));
    sandbox.wait_for_mark("work", 1);
    sandbox.wait_until("the card shows the call", || {
        sandbox.task("p", "a")["stage"] == "Running hold work"
    });
    let pid = live_pid(&sandbox, "a");
    sandbox.reprise(&["nudge", "p", "a", "Mind the commas."]).success();

    act(&sandbox, "take-over", "a");
    assert!(!is_running(pid));
    let task = &sandbox.expect_at_rest("p", "halted: a stopped")["tasks"][0];
    let reopen = format!("&& codex resume {}", model.last_request("a").conversation);
    assert!(task["take_over"].as_str().unwrap().ends_with(&reopen), "{task:#}");
    let saved = sandbox.reprise(&["transcripts", "--json"]).success().stdout;
    assert!(saved.contains(&model.last_request("a").conversation), "{saved}");

    sandbox.kill_engine("TERM");
    let home = sandbox.root().join("another-codex");
    let config = std::fs::read_to_string(sandbox.home().join(".codex/config.toml")).unwrap();
    sandbox.write(home.join("config.toml"), &config);
    let sandbox = sandbox.with_var("CODEX_HOME", home.to_str().unwrap());
    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(conversations(&model, "a"), 2);
    model.last_request("a").expect(&["Do a.", "Mind the commas."]);
}
