//! Nothing typed is lost, and no click does what was not meant.

use reprise_testkit::claude::{bash, say};
use serde_json::json;

use crate::window::{Window, sandbox};

#[test]
fn edits_of_a_draft_that_waited_do_not_undo_what_changed_meanwhile() {
    let sandbox = sandbox();
    let file = sandbox.piece_file("p", "[[task]]\nid = 'a'\ntitle = 'Old'\ncommand = 'true'");
    sandbox.reprise(&["import", &file]).success();
    let window = Window::open(&sandbox);
    let all = window.all();
    all.press("Edit Draft").fill("Title of task 1", "Typed");
    window.part("Projects").choose("p");
    sandbox.reprise(&["config", "p", "gate=make check", "piece_budget_usd=5"]).success();
    sandbox.reprise(&["add", "p", "added", "--command", "true"]).success();

    all.shows("2 added").press("Edit Draft").holds("Title of task 1", "Typed").press("Save Draft");
    window.header().shows("Draft");
    let saved = sandbox.reprise(&["export", "p"]).success().stdout;
    for line in ["Typed", "gate = \"make check\"", "piece_budget_usd = 5", "id = \"added\""] {
        assert!(saved.contains(line), "{line} is missing from {saved}");
    }
}

#[test]
fn a_reload_and_another_tag_keep_what_was_typed() {
    let sandbox = sandbox();
    let plan = json!({"master": {"tasks": [{"id": 1, "title": "One"}]}, "other": {"tasks": [{"id": 1, "title": "Two"}]}});
    sandbox.write("tasks.json", &plan.to_string());
    let window = Window::on_repository(&sandbox);
    let (all, preview) = (window.all(), window.part("Preview"));
    all.press("By Hand").fill("Name", "typed").fill("Title of task 1", "Writer");
    window.reload();
    all.holds("Name", "typed").holds("Title of task 1", "Writer");

    all.press("From a File").fill("Plan or piece file", "missing.json").press("Read File");
    window.alert().shows("missing.json");
    all.fill("Plan or piece file", "tasks.json");
    window.alert().closes();
    all.press("Read File");
    preview
        .fill("Name", "mine")
        .fill("Goal", "My goal")
        .fill("Gate", "make")
        .choose("other")
        .shows("1 Two");
    preview.holds("Name", "mine").holds("Goal", "My goal").holds("Gate", "make");
}

#[test]
fn a_double_click_does_not_press_the_card_that_slides_up_and_skipping_a_gate_asks() {
    let sandbox = sandbox();
    let task = |id| {
        format!(
            "[[task]]\nid = '{id}'\ncommand = 'released again && hold {id}; touch {id}; false'\n"
        )
    };
    sandbox.run("p", &format!("flow.gate = 'true'\n{}{}", task("a"), task("b"))).exits(1);
    sandbox.release("again");
    let window = Window::as_it_opens(&sandbox);
    window.part("2 b").offers(&["Retry"]);

    // The second click is dated 350 ms after the first, however long the card takes to go.
    let click = |at| {
        format!(
            "element.dispatchEvent(Object.defineProperty(\
         new MouseEvent('click', {{bubbles: true, detail: 1, clientX: 500, clientY: 200}}), 'timeStamp', {{value: {at}}}))"
        )
    };
    window.run_on("//*[@aria-label='1 a']//button", &click(0)).unwrap();
    window.part("1 a").closes();
    window.run_on("//*[@aria-label='2 b']//button", &click(350)).unwrap();

    window.part("2 b").press("More");
    window.menu().choose("Mark Completed");
    window.dialog().shows("Without the Gate");
    window.picture("mark-completed");
    sandbox.expect_now("p", "running: a running, b failed");
    window.dialog().press("Land Unchecked");
    sandbox.expect_soon("p", "running: a running, b done");
}

#[test]
fn a_comment_stays_on_its_line_while_work_lands_and_the_agent_gets_that_line() {
    let (sandbox, model) = sandbox().with_claude();
    model.script("mend", [vec![bash("hold mend; sed -i '1i top' list"), say("Done.")]]);
    let piece = "goal = '@script mend'\nflow.verdict = false\n[[task]]\nid = 'a'\ncommand = 'printf \"one\\ntwo\\nthree\\n\" > list'";
    sandbox.run("p", piece).success();
    let window = Window::open(&sandbox);
    let lines = window.part("Changes to list");
    window.part("Changed files").press("list");
    lines.press("Comment on line 1").fill("Comment", "Add a top.").press("Add Follow-up Task");
    lines.shows("Follow-up: task 2").press("Comment on line 3").fill("Comment", "Spell");

    sandbox.release("mend");
    sandbox.expect_at_rest("p", "review: a done, follow-up done");
    window.all().shows("+4");
    window.focus_is_on("Comment").type_keys(" it out.");
    lines.holds("Comment", "Spell it out.").press("Add Follow-up Task").shows("Follow-up: task 3");
    sandbox.expect_at_rest("p", "review: a done, follow-up done, follow-up-2 done");
    model.last_request("mend").expect(&["line 4 of `list`", "three", "Spell it out."]);

    window.reload();
    window
        .at("//*[@data-index][.//*[@aria-label='Comment on line 5']]")
        .shows("three")
        .shows("Spell it out.");
    window.picture("review-follow-ups");
}
