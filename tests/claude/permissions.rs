use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, say, write};

use crate::piece::{Transcript, act, expect_failure, file, launches, night};

#[test]
fn edits_lets_the_agent_commit_and_run_the_gate_and_the_allow_list_only() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let gate = "mark gate first && mark gate '(second)' 2>&1";
    let steps = vec![
        write("a.txt", "work\n"),
        bash(gate),
        bash("mark allowed"),
        bash("mark allowed with arguments"),
        bash("mark forbidden"),
        bash("git add a.txt && git commit -m 'Made by the agent'"),
        say("Done."),
    ];
    model.script("a", [steps]);
    let flow = format!("permissions = 'edits'\nallow = ['mark allowed']\ngate = \"{gate}\"");
    sandbox.run("p", &file(&flow, &["a"])).success();

    assert_eq!(sandbox.git(&["log", "-1", "--format=%s", "reprise/p"]), "Made by the agent");
    assert_eq!(sandbox.marks("allowed"), ["", "with arguments"]);
    assert!(sandbox.marks("forbidden").is_empty());
    let transcript = Transcript::of(&sandbox, &["p", "a"]);
    let errors = transcript.entries.iter().filter(|entry| entry["result"]["is_error"] == true);
    assert_eq!(
        errors.map(|entry| &entry["call"]["summary"]).collect::<Vec<_>>(),
        ["mark forbidden"]
    );
    transcript.expect(&[("tool", gate), ("tool", "mark forbidden"), ("notice", "denied")]);
}

#[test]
fn a_launch_with_every_call_denied_blocks_and_names_them() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("mark one"), bash("mark two"), say("Done.")]]);
    sandbox.start("p", &file("permissions = 'edits'\non_failure = 'auto-retry'", &["a"]));
    let task = &sandbox.expect_at_rest("p", "halted: a blocked")["tasks"][0];
    expect_failure(task, "permission", "Bash `mark one`; Bash `mark two`");
    assert_eq!(model.requests("a").len(), 3);
}

#[test]
fn denied_calls_that_kept_the_work_from_being_done_block() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let denied = vec![bash("git status"), bash("mark generate"), say("I could not.")];
    model.script("a", [denied, vec![bash("mark generate"), write("a.txt", "work"), say("Done.")]]);
    sandbox.start("p", &night("permissions = 'edits'", &["a"]));
    let task = &sandbox.expect_at_rest("p", "halted: a blocked")["tasks"][0];
    expect_failure(task, "permission", "mark generate");

    sandbox.reprise(&["config", "p", "allow=mark generate"]).success();
    act(&sandbox, "unblock", "a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
    assert_eq!(sandbox.marks("generate").len(), 1);
}

#[test]
fn auto_mode_without_its_safety_check_blocks() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("mark one"), say("Done.")]]);
    sandbox.start("p", &file("permissions = 'auto'", &["a"]));
    let task = &sandbox.expect_at_rest("p", "halted: a blocked")["tasks"][0];
    expect_failure(task, "permission", "Bash `mark one`");
}
