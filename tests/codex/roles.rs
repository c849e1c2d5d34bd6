//! Codex as planner, reviewer and judge.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::say;
use reprise_testkit::codex::{answer, commit, shell};
use serde_json::{Value, json};

fn opinion(outcome: &str, findings: Value) -> Value {
    answer(json!({"outcome": outcome, "summary": "So it is.", "findings": findings}))
}

#[test]
fn codex_plans_builds_reviews_without_editing_and_gives_the_verdict() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let task =
        json!({"id": "a", "title": "A", "brief": "@script a#once", "needs": [], "touches": null});
    let finding = json!([{"text": "b.txt is missing.", "path": null, "line": null}]);
    let plan = answer(json!({"summary": "One task.", "tasks": [task]}));
    let meddling = shell("echo no > a.txt; echo no > meddling.txt");
    let bounce = vec![meddling, opinion("bounced", finding)];
    model.script("goal", [vec![commit("plan.md"), plan]]);
    model.script("a", [vec![commit("a.txt"), say("Done.")], vec![commit("b.txt"), say("Mended.")]]);
    model.script("a.review", [bounce, vec![opinion("approved", json!([]))]]);
    let goal = "Add a file. @script goal";
    let settings =
        ["--set", "agent=codex", "--set", "auto_resume=true", "--set", "keep_plans=true"];
    let run = sandbox.reprise(&[&["plan", goal, "--name", "p", "--json"], &settings[..]].concat());
    let status = run.success().json();

    assert_eq!(status["verdict"]["outcome"], "ready", "{status:#}");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "b.txt", "plan.md"]);
    assert_eq!(sandbox.landed("p", "a.txt").as_deref(), Some("work"));
    model.requests("a.review")[1].expect(&["Read-only file system"]);
    model.last_request("a").expect(&["b.txt is missing."]);
}
