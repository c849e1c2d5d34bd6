//! What only a person can resolve.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say, write};
use serde_json::json;

use crate::piece::{act, expect_failure, launches, night};

#[test]
fn a_question_blocks_even_under_narrow_permissions_and_its_answer_resumes_warm() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let asks = vec![
        bash("reprise report decision 'Dates are in UTC'"),
        bash("reprise report blocked --question 'Which currency?' 'Rounded how?'"),
        say("I need to know."),
    ];
    model.script("a", [asks, vec![write("a.txt", "work"), say("Done.")]]);
    sandbox.start("p", &night("permissions = 'edits'\non_failure = 'auto-retry'", &["a"]));
    let task = &sandbox.expect_at_rest("p", "halted: a blocked")["tasks"][0];
    expect_failure(task, "question", "Which currency?\nRounded how?");
    assert_eq!(task["attempts"][0]["decisions"], json!(["Dates are in UTC"]));

    sandbox.reprise(&["unblock", "p", "a", "-m", "Euros, to the cent."]).success();
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
    model.last_request("a").expect(&["I need to know.", "Euros, to the cent."]);
}

#[test]
fn a_block_of_the_host_keeps_finished_work_from_landing_until_it_is_lifted() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let first =
        vec![commit("a.txt"), bash("reprise report blocked --host 'No psql'"), say("Stuck.")];
    model.script("a", [first, vec![say("It works now.")]]);
    sandbox.start("p", &night("", &["a"]));
    let status = sandbox.expect_at_rest("p", "halted: a blocked");
    expect_failure(&status["tasks"][0], "host_block", "No psql");
    assert_eq!(sandbox.landed("p", "a.txt"), None);

    act(&sandbox, "unblock", "a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [2]);
    model.last_request("a").expect(&["lifted the block"]);
}

#[test]
fn a_command_reads_its_answer_on_stdin() {
    let sandbox = Sandbox::new();
    let command = "if read answer; then echo $answer > a.txt; else reprise report blocked --question Which; fi";
    sandbox.start("p", &format!("[[task]]\nid = 'a'\ncommand = '{command}'"));
    sandbox.expect_at_rest("p", "halted: a blocked");
    sandbox.reprise(&["unblock", "p", "a", "-m", "Euros"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(sandbox.landed("p", "a.txt").unwrap(), "Euros");
}

#[test]
fn a_protected_path_waits_for_approval_and_parked_leftovers_for_a_person() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("ci", [vec![commit(".gitlab-ci.yml"), say("Done.")]]);
    model.script("untidy", [vec![commit("a.txt"), write("left.txt", "over"), say("Done.")]]);
    sandbox.start("p", &night("leftovers = 'park'\non_failure = 'auto-retry'", &["ci", "untidy"]));
    let status = sandbox.expect_at_rest("p", "halted: ci blocked, untidy blocked");
    expect_failure(&status["tasks"][0], "protected_path", ".gitlab-ci.yml");
    expect_failure(&status["tasks"][1], "unverifiable", "left.txt");

    act(&sandbox, "approve", "ci");
    let status = sandbox.expect_at_rest("p", "halted: ci done, untidy blocked");
    assert_eq!(launches(&status["tasks"][0]), [1]);
    assert_eq!(sandbox.landed_files("p"), [".gitlab-ci.yml", "README.md"]);
}
