//! Diagnose.

use std::fs;
use std::path::Path;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say, with, write};
use serde_json::{Value, json};

use crate::piece::{act, file};

fn recommend(action: &str) -> Value {
    json!({"tool": "StructuredOutput", "input": {"action": action, "explanation": "It lacks b.txt."}})
}

fn sessions(sandbox: &Sandbox) -> usize {
    let projects = fs::read_dir(sandbox.home().join(".claude/projects")).unwrap();
    let files = projects.flat_map(|project| fs::read_dir(project.unwrap().path()).unwrap());
    files.filter(|file| file.as_ref().unwrap().path().is_file()).count()
}

#[test]
fn a_diagnosis_gets_the_evidence_recommends_an_offered_action_and_changes_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let study = vec![
        bash("mark shell"),
        write("new.txt", "meddling"),
        json!({"tool": "Read", "input": {"file_path": "a.txt"}}),
        recommend("approve"),
        recommend("continue"),
    ];
    model.script("a", [vec![commit("a.txt"), say("All is well.")], study]);
    let flow = "repair_rounds = 0\ngate = 'echo b is $((6 * 7)) short; exit 1'";
    let before = sandbox.run("p", &file(flow, &["a"])).exits(1).json()["tasks"][0].clone();
    let refs = sandbox.git(&["for-each-ref"]);

    act(&sandbox, "diagnose", "a");
    let after = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert_eq!(after["diagnosis"], json!({"action": "continue", "explanation": "It lacks b.txt."}));
    assert_eq!((&after["attempts"], &after["actions"]), (&before["attempts"], &before["actions"]));
    assert!(after["cost_usd"].as_f64() > before["cost_usd"].as_f64());

    let request = model.last_request("a");
    request.expect(&["Gate failed", "[agent] All is well.", "b is 42 short", "1\twork"]);
    let tools = request.tools.iter().filter(|tool| !tool.ends_with("Placeholder"));
    assert_eq!(tools.collect::<Vec<_>>(), ["Glob", "Grep", "Read", "StructuredOutput"]);
    let worktree = Path::new(after["worktree"].as_str().unwrap());
    assert_eq!(sandbox.git_in(worktree, &["status", "--porcelain", "--ignored"]), "");
    assert_eq!((sandbox.git(&["for-each-ref"]), sessions(&sandbox)), (refs, 1));
    assert!(sandbox.marks("shell").is_empty());
}

#[test]
fn a_command_without_a_worktree_is_diagnosed_and_a_restarted_engine_adopts_the_launch() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let command = "echo disk $((6 * 7)) is full >&2; exit 3 # @script study";
    sandbox.run("p", &format!("[[task]]\nid = 'a'\ncommand = '{command}'")).exits(1);
    act(&sandbox, "clean", "a");

    model.script("study", [vec![with(recommend("retry"), json!({"delay": 2}))]]);
    let asking = sandbox.reprise_in_background(&["diagnose", "p", "a"]);
    sandbox.wait_until("the model is asked", || !model.requests("study").is_empty());
    sandbox.kill_engine("KILL");
    asking.finish();

    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert_eq!((&task["diagnosis"]["action"], &task["worktree"]), (&json!("retry"), &Value::Null));
    let [request] = &model.requests("study")[..] else { panic!("not one request") };
    request.expect(&["disk 42 is full", "has no worktree"]);
}

#[test]
fn a_diagnosis_without_an_answer_says_so_and_leaves_the_task_as_it_was() {
    let (sandbox, _model) = Sandbox::new().with_claude();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'exit 3'").exits(1);
    sandbox.reprise(&["diagnose", "p", "a"]);
    let task = &sandbox.expect_at_rest("p", "halted: a failed")["tasks"][0];
    assert!(task["mishap"].as_str().unwrap().contains("without a recommendation"), "{task:#}");
}
