//! An agent that goes in circles, and the wrap-up.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{Model, bash, commit, say, with};
use serde_json::{Value, json};

use crate::piece::{
    Transcript, act, conversations, expect_failure, file, launches, live_pid, night, recoveries,
};

const OWN_NOTE: &str = "Commit: the design. Parked: the writer. Verify: the quoting.";

/// Until a note moves the script on. The delay keeps it far from the turn ceiling meanwhile.
fn circles(step: Value) -> Vec<Value> {
    vec![with(step, json!({"delay": 0.1}))]
}

fn commit_a_design() -> Value {
    let design = "# Design\\n\\nRows are streamed one at a time.\\nFields are quoted when they hold \
                  a comma.\\nOpen question: which line ending do readers expect?\\n";
    bash(&format!(
        "printf '{design}' > design.md && git add -A && git commit -qm 'Design the writer'"
    ))
}

/// The first conversation goes in circles and answers the wrap-up so. The second one finishes.
fn wrapped_up(answer: Vec<Value>) -> (Sandbox, Model, Value) {
    let (sandbox, model) = Sandbox::new().with_claude();
    let read = json!({"tool": "Read", "input": {"file_path": "README.md"}});
    model.script("a", [circles(read), answer, vec![commit("a.txt"), say("Done.")]]);
    let task = sandbox.run("p", &night("", &["a"])).success().json()["tasks"][0].clone();
    assert_eq!((launches(&task), conversations(&model, "a")), (vec![1, 1], 2), "{task:#}");
    assert_eq!((recoveries(&task), &task["retries"]), ("looping 1".into(), &json!(0)));
    let attempt = task["attempts"][0].clone();
    expect_failure(&attempt, "looping", "Read `README.md` gave the same result 4 times");
    model.last_request("a").expect(&["Do a.", attempt["handoff"].as_str().unwrap()]);
    (sandbox, model, attempt)
}

#[test]
fn a_wrap_up_with_a_real_commit_hands_the_agents_own_note_on() {
    let (sandbox, _model, attempt) = wrapped_up(vec![commit_a_design(), say(OWN_NOTE)]);
    assert_eq!(attempt["handoff"], OWN_NOTE);
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "design.md"]);
    let transcript = Transcript::of(&sandbox, &["p", "a", "--attempt", "1"]);
    transcript.expect(&[
        ("user", "Do a."),
        ("tool", "Read README.md"),
        ("user", "the same result 4 times"),
        ("tool", "Bash printf"),
        ("notice", "Handoff note"),
    ]);
    assert_eq!(transcript.entries.iter().filter(|entry| entry["kind"] == "user").count(), 2);
}

#[test]
fn a_wrap_up_whose_calls_run_out_is_interrupted_and_the_engine_writes_the_note() {
    let five = with(bash("echo {n} >> parked.txt"), json!({"times": 5}));
    let (sandbox, _model, attempt) = wrapped_up(vec![five, bash("hold sixth")]);
    expect_failure(&attempt, "looping", "5 tool calls ran out");
    assert!(attempt["handoff"].as_str().unwrap().contains("- parked.txt"), "{attempt:#}");
    assert_eq!(sandbox.landed("p", "parked.txt").unwrap().lines().count(), 5);
}

#[test]
fn a_placeholder_is_no_real_commit_whatever_the_agent_says() {
    let placeholder = bash("echo TODO > stub.md && git add -A && git commit -qm 'Add a stub'");
    let (_sandbox, _model, attempt) = wrapped_up(vec![placeholder, say(OWN_NOTE)]);
    expect_failure(&attempt, "looping", "No real commit came");
    let note = attempt["handoff"].as_str().unwrap();
    assert!(note.starts_with("Reprise wrote") && note.contains("Add a stub"), "{note}");
}

#[test]
fn a_third_conversation_in_circles_meets_the_policy() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let round = [circles(bash("git status")), vec![say("I am stuck.")]];
    model.script("a", round.into_iter().cycle().take(5));
    let task = &sandbox.run("p", &night("", &["a"])).exits(1).json()["tasks"][0];
    expect_failure(task, "looping", "Still so after 2 handoffs");
    assert_eq!(launches(task), [1, 1, 1]);
}

#[test]
fn an_essay_in_place_of_work_gets_its_wrap_up_in_a_resume() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let (essay, finish) = (say(&"word ".repeat(501)), vec![commit("a.txt"), say("Done.")]);
    model.script("a", [vec![essay], vec![commit_a_design(), say(OWN_NOTE)], finish]);
    let task = &sandbox.run("p", &night("", &["a"])).success().json()["tasks"][0];
    expect_failure(&task["attempts"][0], "looping", "501 words");
    assert_eq!((launches(task), &task["attempts"][0]["handoff"]), (vec![2, 1], &json!(OWN_NOTE)));
}

#[test]
fn the_wrap_up_button_stops_the_task_with_its_note_and_lands_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let waits = with(bash("mark a; sleep 0.1"), json!({"until": "what you are doing and wrap up"}));
    model.script("a", [vec![waits, commit_a_design(), say(OWN_NOTE)]]);
    sandbox.start("p", &night("", &["a"]));
    sandbox.wait_for_mark("a", 1);
    live_pid(&sandbox, "a");
    act(&sandbox, "wrap-up", "a");

    let task = &sandbox.expect_at_rest("p", "halted: a stopped")["tasks"][0];
    assert_eq!((launches(task), &task["attempts"][0]["handoff"]), (vec![1], &json!(OWN_NOTE)));
    assert_eq!(sandbox.landed_files("p"), ["README.md"]);
}

#[test]
fn polling_writing_the_same_way_and_a_long_summary_are_no_loop() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let often = |command| with(bash(command), json!({"times": 6, "delay": 0.15}));
    let steps = [often("sleep 0.01; cat README.md"), often("echo row >> a.txt")];
    model.script("a", [[&steps[..], &[say(&"word ".repeat(900))]].concat()]);
    // Without `ride_out`, a false alarm would fail the task.
    assert_eq!(launches(&sandbox.run("p", &file("", &["a"])).success().json()["tasks"][0]), [1]);
}
