//! From a goal to a merge, with the checkpoints on the way.

use reprise_testkit::claude::{commit, say};
use serde_json::{Value, json};

use crate::window::{Window, sandbox};

fn answer(answer: Value) -> Vec<Value> {
    vec![json!({"tool": "StructuredOutput", "input": answer}), say("Done.")]
}

/// Each task is its id, its title and its needs, and plays the script of its id.
fn propose(tasks: &[(&str, &str, &[&str])]) -> Vec<Value> {
    let task = |(id, title, needs): &(&str, &str, &[&str])| {
        let brief = format!("{title}, with its tests. @script {id}#once");
        json!({"id": id, "title": title, "brief": brief, "needs": needs})
    };
    answer(json!({"summary": "A plan.", "tasks": tasks.iter().map(task).collect::<Vec<_>>()}))
}

#[test]
fn a_goal_is_planned_twice_edited_built_reviewed_followed_up_and_merged() {
    let (sandbox, model) = sandbox().with_claude();
    let halves = [("writer", "CSV writer", &[][..]), ("docs", "Manual", &["writer"])];
    model.script("goal", [propose(&[("all", "Everything", &[])]), propose(&halves)]);
    let work = |path| vec![commit(path), say("Done.")];
    model.script("writer", [work("writer.txt"), work("quoting.txt")]);
    let finding = json!({"text": "Commas are not quoted.", "path": "writer.txt", "line": 1});
    let bounce = json!({"outcome": "bounced", "summary": "One gap.", "findings": [finding]});
    let approval = json!({"outcome": "approved", "summary": "It quotes now.", "findings": []});
    model.script("writer.review", [answer(bounce), answer(approval)]);
    model.script("mend", [work("header.txt")]);

    let window = Window::on_repository(&sandbox);
    let (all, dialog, inspector) = (window.all(), window.dialog(), window.part("Inspector"));
    all.fill("Goal", "Export any report as CSV. @script goal#once").fill("Name", "csv-export");
    all.press("Plan It").shows("A plan waits for your approval");
    window.part("2 Everything").shows("Proposed");
    all.press("Replan");
    dialog.fill("Feedback", "Split it in two.").press("Replan").closes();
    window.part("3 Manual").shows("Proposed");
    model.last_request("goal").expect(&["Split it in two."]);
    window.picture("plan");
    inspector.press("2 plans · 1 superseded");
    window.part("Plan 1").shows("Superseded").shows("Split it in two.").shows("Everything");
    window.picture("plans");
    dialog.press("Close").closes();

    all.press("Edit Plan");
    dialog.press("3 Manual").choose("Shell command");
    dialog.fill("Command of task 3", "echo edited > manual.txt");
    window.picture("edit-plan");
    dialog.press("Save Plan").closes();
    all.press("3 Manual");
    inspector.shows("echo edited > manual.txt");
    window.picture("proposed-task");
    sandbox.expect_now("csv-export", "checkpoint: plan done");

    window.action_bar().press("Approve Plan");
    window.part("2 CSV writer").shows("Approved by its reviewer").press("2 CSV writer");
    window.part("Reviews").shows("Bounced").shows("writer.txt:1 Commas are not quoted.");
    model.last_request("writer").expect(&["Commas are not quoted."]);
    all.shows("Verdict: ready");
    window.picture("reviewed");
    all.press("Timeline");
    window.part("Timeline").shows("2 CSV writer");
    window.picture("timeline-reviewed");

    all.press("Open Review");
    window.part("Changed files").shows("quoting.txt").press("writer.txt");
    all.press("Comment on line 1").fill("Comment", "Add a header row. @script mend#once");
    all.press("Add Follow-up Task");
    window.header().shows("4 of 4 done");
    sandbox.wait_until("the new verdict is in", || sandbox.status("csv-export")["at_rest"] == true);
    model.last_request("mend").expect(&["Add a header row.", "writer.txt"]);
    all.press("Merge…");
    dialog.press("Merge").closes();
    all.press("Graph").shows("Merged into main");
    window.header().shows("Done");
    window.picture("done");

    assert_eq!(sandbox.file_at("main", "manual.txt").as_deref().map(str::trim), Some("edited"));
    for path in ["writer.txt", "quoting.txt", "header.txt"] {
        assert!(sandbox.file_at("main", path).is_some(), "{path}");
    }
}

#[test]
fn a_checkpoint_has_its_summary_and_the_breakers_report_leads_to_the_evidence() {
    let sandbox = sandbox();
    let failing = ["orders", "users", "stock"].map(|id| {
        let command = format!("echo \"{id} cannot reach the database\" >&2; exit 1");
        format!("[[task]]\nid = '{id}'\nneeds = ['first']\ncommand = '{command}'\n")
    });
    let file = format!(
        "flow.parallel = 1\nflow.deadline = '8h'\n\
         [[task]]\nid = 'first'\ncommand = 'hold first; echo 1 > 1.txt'\n{}\
         [[task]]\nid = 'last'\nneeds = ['first']\ncommand = 'echo 2 > 2.txt'",
        failing.concat()
    );
    sandbox.start("p", &file);
    let window = Window::open(&sandbox);
    let (all, bar) = (window.all(), window.action_bar());
    sandbox.wait_for_mark("first", 1);
    window.part("Inspector").shows("Deadline").shows("in 7:5");
    bar.press("Checkpoint");
    all.shows("Held at your checkpoint");
    sandbox.release("first");
    window.part("Checkpoint summary").shows("Landed (1)");
    assert_eq!(sandbox.task("p", "orders")["state"], "pending");
    bar.press("Resume");

    window.alert().shows("The circuit breaker tripped");
    window.part("Checkpoint summary").shows("Needs you (3)");
    window.picture("breaker");
    all.press("Open the Report");
    window.dialog().shows("retry_cluster points to architecture").shows("3 of 3");
    window.picture("breaker-report");
    window.dialog().press("users");
    window.part("Transcript").shows("users cannot reach the database");
    window.header().press("p");
    assert_eq!(sandbox.task("p", "last")["state"], "pending");
    bar.press("Acknowledge and Resume");
    window.part("5 last").shows("Landed");
    all.lacks("The circuit breaker tripped");
}
