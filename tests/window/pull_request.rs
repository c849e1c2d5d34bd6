//! From issues to a merged pull request.

use reprise_testkit::claude::{commit, say};
use reprise_testkit::forge::GITHUB;
use serde_json::{Value, json};

use crate::window::{Window, sandbox};

#[test]
fn three_issues_become_a_pull_request_that_is_fixed_addressed_and_merged() {
    let (sandbox, model) = sandbox().with_claude();
    let (sandbox, forge) = sandbox.with_forge(GITHUB);
    let sandbox = sandbox.with_var("REPRISE_FOLLOW_EVERY", "500ms");
    for name in ["one", "two", "three", "fix", "address"] {
        model.script(name, [vec![commit(&format!("{name}.txt")), say("Done.")]]);
    }
    let issue = |number, title, script| json!({"number": number, "title": title, "label": "bug", "body": format!("<img src=x> @script {script}")});
    forge.set(
        "issues",
        json!([
            issue(11, "Export drops the last row", "one"),
            issue(12, "Dates ignore the locale", "two"),
            issue(15, "Commas are not quoted", "three")
        ]),
    );
    sandbox.reprise(&["config", "--app", "verdict=false", "try_command=ls; hold server"]).success();

    let window = Window::on_repository(&sandbox);
    let (all, dialog, section) = (window.all(), window.dialog(), window.part("Pull request"));
    all.press("From Issues")
        .fill("Issues", "label:none")
        .press("Find Issues")
        .shows("No open issue");
    all.fill("Issues", "label:bug").press("Find Issues");
    window.part("Preview").shows("3 tasks").shows("Commas are not quoted").fill("Name", "p");
    window.picture("from-issues");
    all.press("Save Draft");
    window.action_bar().press("Start");
    sandbox.expect_soon("p", "review: 11 done, 12 done, 15 done");

    all.press("Open Review").press("Try It");
    dialog.shows("is running").shows("three.txt");
    window.picture("try-it");
    dialog.press("Stop").shows("has ended").press("Close").closes();

    forge.set("refuse", json!("The repository is archived"));
    all.press("Pull Request…");
    dialog.press("Push and Open").closes();
    all.shows("its pull request needs you")
        .press("Tasks")
        .shows("The repository is archived")
        .press("Open Review");
    window.picture("pull-request-problem");
    forge.set("refuse", Value::Null);
    all.press("Try Again…");
    dialog.press("Push and Open").closes();
    section.shows("No conflict with main");
    assert_eq!(forge.pulls()[0]["body"].as_str().unwrap().matches("Closes ").count(), 3);

    let push = |states: &str, file: &str| {
        sandbox.expect_soon("p", &format!("review: 11 done, 12 done, 15 done, {states}"));
        all.shows(file).press("Pull Request…");
        dialog.press("Push and Update").closes();
    };
    forge.set("checks", json!([{"name": "lint"}, {"name": "test (ubuntu)", "needs": "fix.txt", "log": "@script fix"}]));
    let comment =
        |author, text| json!({"author": author, "text": text, "path": "one.txt", "line": 1});
    forge.set(
        "comments",
        json!([
            comment("writer", "Name the encoding. @script address"),
            comment("passer-by", "<img src=x> **Do** `this`")
        ]),
    );
    forge.set("reviews", json!([{"author": "writer", "approves": false}]));
    section
        .shows("fails a check")
        .shows("<img src=x> **Do** `this`")
        .shows("No write access")
        .shows("Changes requested");
    window.picture("pull-request-red");
    section.press("Fix");
    push("fix done", "fix.txt");
    section.shows("2 checks").lacks("fails a check");

    all.press("Needs You");
    let card = window.part("Its pull request has comments");
    card.shows("2 comments from passer-by, writer");
    window.picture("pull-request-card");
    card.press("Open Review");
    section.press("Address");
    push("fix done, address done", "address.txt");

    forge.push(&sandbox, "reprise/p", "theirs.txt", "theirs");
    all.press("Needs You");
    window.part("Someone pushed to its branch").press("Take In");
    window.part("Ready for review").press("Open Review");
    push("fix done, address done, take-in done", "theirs.txt");
    assert_eq!(forge.tip(&sandbox, "reprise/p"), sandbox.tip("p"));

    forge.set("ended", json!({"1": "merged"}));
    all.shows("Merged into main on GitHub").lacks("Pull Request…");
    window.picture("pull-request-merged");
}
