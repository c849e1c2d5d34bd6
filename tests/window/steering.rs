//! Answering, nudging and diagnosing the real Claude Code CLI, and waiting out its limits.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use reprise_testkit::claude::{bash, commit, say, usage_limit, with};
use serde_json::json;

use crate::window::{ENTER, PASTE, Window, sandbox};

const TASK: &str = "[[task]]\nid = 'a'\ntitle = 'Server'\nbrief = 'Add a server. @script a#once'";

#[test]
fn a_question_is_answered_and_a_protected_path_approved() {
    let (sandbox, model) = sandbox().with_claude();
    let ask = "reprise report decision 'Logs go to stderr.' && \
               reprise report blocked --question 'Which port?' --question 'Is TLS needed?'";
    let change = bash("mkdir deploy; for n in 1 2 3 4 5 6; do echo $n > deploy/$n.conf; done");
    model.script("a", [vec![bash(ask), say("I need to know.")], vec![change, say("Done.")]]);
    sandbox.start("p", &format!("flow.protected = ['deploy']\n{TASK}"));
    let window = Window::open(&sandbox);
    let (card, dialog) = (window.part("1 Server"), window.dialog());
    card.shows("Needs an answer").offers(&["1 Server", "Unblock"]).press("1 Server");
    window.part("Inspector").shows("Logs go to stderr.").press("More");
    window.picture("blocked");
    window.menu().choose("Acknowledge");
    card.shows("Acknowledged").press("Unblock");
    dialog.shows("Which port?").shows("Is TLS needed?").fill("Your answer", "Port 8443.");
    window.picture("unblock");
    dialog.choose("Rebase first").press("Unblock").closes();

    card.shows("Protected path changed").press("Approve");
    model.last_request("a").expect(&["Port 8443."]);
    dialog.shows("deploy/1.conf").shows("deploy/6.conf");
    window.picture("approve");
    assert_eq!(sandbox.landed("p", "deploy/6.conf"), None);
    dialog.press("Approve and Land");
    window.all().press("Open Review");
    window.part("Decisions").shows("Logs go to stderr.");
    window.picture("review-decisions");
    assert_eq!(sandbox.landed("p", "deploy/6.conf").as_deref(), Some("6"));
}

#[test]
fn a_nudge_gets_its_receipt_and_a_wrap_up_leaves_work_to_take_over_and_land() {
    let (sandbox, model) = sandbox().with_claude();
    let poll_until = |words| with(bash("sleep 0.2"), json!({"until": words}));
    let steps = vec![
        bash("hold first"),
        poll_until("Use port 8443."),
        bash("hold second"),
        poll_until("wrap up"),
        bash(
            "for n in 1 2 3 4 5 6; do echo Rule $n of the design of the server.; done > design.md; \
              git add -A; git commit -qm 'Design the server'",
        ),
        say("The design is committed. **TLS** is parked."),
    ];
    model.script("a", [steps]);
    sandbox.start("p", TASK);
    let window = Window::open(&sandbox);
    let (all, composer, dialog) = (window.all(), window.action_bar(), window.dialog());
    sandbox.wait_for_mark("first", 1);
    all.press("Actions of task 1");
    window.menu().offers(&["Nudge", "Wrap Up", "Stop"]);
    window.picture("live-card");
    window.menu().choose("Nudge");
    dialog.fill("Note to the agent", "Use port 8443.");
    window.picture("nudge");
    dialog.press("Cancel").closes();

    all.press("Open Agent View").holds("Message to the agent", "Use port 8443.");
    composer.press("Nudge").shows("Use port 8443.Waiting for the agent");
    window.picture("nudge-waiting");
    sandbox.release("first");
    composer.shows("Your nudge has reached the agent").lacks("Waiting for the agent");
    window.part("Transcript").shows("Use port 8443.");
    sandbox.wait_for_mark("second", 1);
    composer.press("Wrap Up").shows("Wrapping up");
    window.picture("wrapping-up");
    sandbox.release("second");

    all.shows("The agent stopped");
    window.header().press("p");
    window.part("1 Server").press("1 Server");
    window.part("Inspector").shows("TLS is parked.").press("More");
    window.menu().choose("Take Over");
    dialog.shows("--resume").shows("Land hands the work back").press("Copy").shows("Copied");
    window.picture("take-over");
    dialog.press("Close").closes();
    window.picture("stopped");
    let command = sandbox.task("p", "a")["take_over"].as_str().unwrap().to_owned();
    all.press("Tasks").fill("Filter tasks", PASTE).holds("Filter tasks", &command);
    window.part("Inspector").press("Land");
    all.shows("Ready for review");
    assert!(sandbox.landed("p", "design.md").is_some());
}

#[test]
fn a_diagnosis_offers_its_advice_and_a_change_of_model_becomes_evidence() {
    let (sandbox, model) = sandbox().with_claude();
    let advice = json!({"action": "retry", "explanation": "The gate wants `b.txt`, and no attempt wrote it."});
    let launches = [
        vec![commit("a.txt"), say("Done.")],
        vec![say("Nothing is wrong.")],
        vec![json!({"tool": "StructuredOutput", "input": advice})],
        vec![bash("reprise report blocked --host 'The tool `protoc` is missing.'"), say("Stuck.")],
        vec![commit("b.txt"), say("Done.")],
    ];
    model.script("a", launches);
    sandbox.start(
        "p",
        &format!("flow.gate = '! [ -e a.txt ] || [ -e b.txt ]'\nflow.repair_rounds = 1\n{TASK}"),
    );
    let window = Window::open(&sandbox);
    let (all, card) = (window.all(), window.part("1 Server"));
    card.shows("Gate failed").shows("×1").press("Diagnose").press("1 Server");
    window.part("Diagnosis").shows("no attempt wrote it").offers(&["Retry"]);
    window.picture("diagnosis");

    window.part("Inspector").press("More");
    window.menu().choose("Retry with Another Agent or Model");
    window.dialog().fill("Model", &format!("opus{ENTER}")).closes();
    card.shows("Blocked by the host").press("Open Agent View");
    all.shows("The task is blocked").fill("Message to the agent", "It is installed now.");
    window.picture("agent-blocked");
    all.press("Unblock").shows("Landed");
    model.last_request("a").expect(&["It is installed now."]);

    window.header().press("p").press("More for this piece");
    window.menu().choose("Model Advice");
    window.dialog().shows("Short briefs: opus").shows("1 of 1").shows("Too little evidence");
    window.picture("models");
}

#[test]
fn a_usage_limit_counts_down_until_check_again_ends_the_wait() {
    let (sandbox, model) = sandbox().with_subscription();
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap() + Duration::from_secs(3000);
    let launches = [vec![usage_limit(reset.as_secs())], vec![commit("a.txt"), say("Done.")]];
    model.script("a", launches);
    let window = Window::on_repository(&sandbox);
    let (all, sheet) = (window.all(), window.dialog());
    let file = sandbox.piece_file("p", &format!("flow.piece_budget_usd = 20\n{TASK}"));
    all.press("From a File")
        .fill("Plan or piece file", &file)
        .press("Read File")
        .press("Save Draft");
    window.action_bar().shows("Who pays: Claude subscription");
    window.picture("who-pays");
    window.action_bar().press("Start");

    all.shows("Claude Code is waiting: Usage limit reached");
    window.part("1 Server").shows("resumes in 4");
    window.header().shows("of $20 est.").shows("100% of the 5-hour window");
    window.picture("waiting");
    window.part("Inspector").press("$20");
    sheet.fill("Cap for the piece", "35");
    window.picture("caps");
    sheet.press("Save").closes();
    window.header().shows("of $35 est.");
    all.press("Check Again").shows("Ready for review").lacks("is waiting");
}
