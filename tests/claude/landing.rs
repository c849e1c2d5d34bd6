//! Launches that end well.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say, write};
use serde_json::json;

use crate::piece::{Transcript, act, expect_failure, file};

#[test]
fn work_lands_and_a_dependent_hears_the_goal_its_brief_and_the_summary() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("rows", [vec![commit("rows.txt"), say("Rows are tab-separated.")]]);
    model.script("writer", [vec![bash("cat rows.txt"), commit("writer.txt"), say("Done.")]]);
    let piece = "goal = 'Export any report as CSV.'\n\
                 [flow]\ngate = 'test -f rows.txt'\n\
                 [[task]]\nid = 'rows'\ntitle = 'Row model'\nbrief = '@script rows'\n\
                 [[task]]\nid = 'writer'\nneeds = ['rows']\nmodel = 'claude-sonnet-5-6'\n\
                 brief = 'Quote \"$(fields)\" properly. @script writer'";
    sandbox.run("p", piece).success();

    assert_eq!(sandbox.landed_files("p"), ["README.md", "rows.txt", "writer.txt"]);
    let request = model.last_request("writer");
    request.expect(&[
        "Export any report as CSV.",
        "Quote \"$(fields)\" properly.",
        "Row model",
        "Rows are tab-separated.",
        "test -f rows.txt",
        "user/tool_result: work",
    ]);
    assert_eq!(request.model, "claude-sonnet-5-6");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");

    let mut folders = std::fs::read_dir(sandbox.home().join(".claude/projects")).unwrap().flatten();
    let folder = folders.find(|it| it.file_name().to_string_lossy().ends_with("writer")).unwrap();
    let saved = folder.path().join(format!("{}.jsonl", request.conversation));
    Transcript::of(&sandbox, &["--file", saved.to_str().unwrap()])
        .expect(&[("tool", "cat rows.txt")]);
}

#[test]
fn the_transcript_has_the_brief_the_calls_with_their_results_and_the_gate() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let edit = json!({"file_path": "a.txt", "old_string": "two", "new_string": "2"});
    let steps = vec![
        json!({"thinking": "Start small.", "tool": "Bash", "input": {"command": "echo no; exit 3"}}),
        write("a.txt", "one\ntwo\n"),
        json!({"tool": "Edit", "input": edit}),
        say("Left **uncommitted**."),
    ];
    model.script("a", [steps]);
    sandbox.run("p", &file("gate = 'echo checked'", &["a"])).success();
    assert_eq!(sandbox.landed("p", "a.txt").unwrap(), "one\n2");

    let transcript = Transcript::of(&sandbox, &["p", "a"]);
    transcript.expect(&[
        ("user", "Do a."),
        ("thinking", "Start small."),
        ("tool", "Bash echo no; exit 3 -> no"),
        ("tool", "Write a.txt"),
        ("tool", "Edit a.txt"),
        ("assistant", "Left **uncommitted**."),
        ("tool", "Gate echo checked -> checked"),
    ]);
    let call = |name: &str| transcript.entries.iter().find(|entry| entry["call"]["name"] == name);
    assert_eq!(call("Bash").unwrap()["result"]["exit_code"], 3);
    let added = &call("Edit").unwrap()["call"]["diff"][2];
    assert_eq!(*added, json!({"change": "added", "number": 2, "text": "2"}));
}

#[test]
fn talk_of_limits_and_a_routine_limit_event_assume_no_limit() {
    let (sandbox, model) = Sandbox::new().with_subscription();
    let talk = "API Error: 429 rate_limit_error. You have hit your usage limit, resets 1pm";
    let mut closing = say(talk);
    closing["headers"] = json!({
        "anthropic-ratelimit-unified-status": "allowed_warning",
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
    });
    model.script("a", [vec![bash(&format!("echo '{talk}' >&2; false")), commit("a.txt"), closing]]);

    let status = sandbox.run("p", &file("", &["a"])).success().json();
    assert_eq!(status["holds"], json!([]));
    assert_eq!(status["tasks"][0]["attempts"][0]["summary"], talk);
}

#[test]
fn finishing_without_changes_fails_and_mark_completed_leads() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![say("All done!")]]);
    let task = &sandbox.run("p", &file("", &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "no_changes", "");
    assert_eq!(task["actions"][0], "complete");

    act(&sandbox, "complete", "a");
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn continue_after_a_failed_gate_gives_the_agent_its_output() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![commit("a.txt"), say("Done.")], vec![commit("b.txt"), say("Fixed.")]]);
    let flow =
        "repair_rounds = 0\ngate = 'test -f b.txt || { echo b is $((6 * 7)) short; exit 1; }'";
    expect_failure(
        &sandbox.run("p", &file(flow, &["a"])).exits(1).json()["tasks"][0],
        "gate_failed",
        "42",
    );

    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    model.last_request("a").expect(&["failed the gate", "b is 42 short"]);
}
