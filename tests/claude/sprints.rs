//! From a goal to Review: planning, the phases and their checkpoints.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{Model, commit, say};
use serde_json::{Value, json};

use crate::piece::{conversations, events, launches, recoveries};

pub fn answer(answer: Value) -> Value {
    json!({"tool": "StructuredOutput", "input": answer})
}

/// Each task is its id and its needs, and plays the script of its name.
fn propose(summary: &str, tasks: &[(&str, &[&str])]) -> Value {
    let task = |(id, needs): &(&str, &[&str])| json!({"id": id, "title": id, "brief": format!("Do {id}. @script {id}#once"), "needs": needs});
    answer(json!({"summary": summary, "tasks": tasks.iter().map(task).collect::<Vec<_>>()}))
}

fn proposed(status: &Value) -> Vec<&str> {
    let tasks = status["plans"].as_array().unwrap().last().unwrap()["tasks"].as_array().unwrap();
    tasks.iter().map(|proposed| proposed["task"]["id"].as_str().unwrap()).collect()
}

fn sprints(status: &Value) -> String {
    let sprint = |it: &Value| format!("{} {}", it["phase"], it["state"]).replace('"', "");
    status["sprints"].as_array().unwrap().iter().map(sprint).collect::<Vec<_>>().join(", ")
}

fn script_the_pipeline(model: &Model) {
    let step = |document: &str, proposal| [vec![commit(document), proposal, say("Done.")]];
    model.script("goal.spec", step("spec.md", propose("It exports CSV.", &[("design", &[])])));
    model.script("design", step("design.md", propose("One writer.", &[("split", &[])])));
    model.script("split", step("plan.md", propose("Two steps.", &[("a", &[]), ("b", &["a"])])));
    model.script("goal.integrate", [vec![propose("One gap.", &[("mend", &[])]), say("Done.")]]);
    for id in ["a", "b", "mend"] {
        model.script(id, [vec![commit(&format!("{id}.txt")), say(&format!("Built {id}."))]]);
    }
}

fn plan_the_pipeline(sandbox: &Sandbox, settings: &[&str]) {
    let phases = "phases=spec,architecture,plan,build,integrate";
    let plan =
        ["plan", "Export CSV. @script goal#once", "--name", "p", "--detach", "--set", phases];
    sandbox.reprise(&[&plan, settings].concat()).success();
}

const ALL_DONE: &str =
    "review: spec done, design done, split done, a done, b done, integrate done, mend done";

#[track_caller]
fn expect_each_made_once(sandbox: &Sandbox, model: &Model) -> Value {
    let status = sandbox.expect_at_rest("p", ALL_DONE);
    for script in ["goal.spec", "design", "split", "a", "b", "goal.integrate", "mend"] {
        assert_eq!(conversations(model, script), 1, "{script}");
    }
    let files = ["README.md", "a.txt", "b.txt", "design.md", "mend.txt", "plan.md", "spec.md"];
    assert_eq!(sandbox.landed_files("p"), files);
    assert_eq!(sprints(&status).matches("completed").count(), 5, "{}", sprints(&status));
    status
}

#[test]
fn the_pipeline_waits_at_each_checkpoint_through_a_kill_of_the_engine() {
    let (sandbox, model) = Sandbox::new().with_claude();
    script_the_pipeline(&model);
    plan_the_pipeline(&sandbox, &["--set", "review=false"]);
    for (trigger, button, last_sprint) in [
        ("planning_complete", "Approve Plan", "spec checkpoint"),
        ("planning_complete", "Approve Plan", "architecture checkpoint"),
        ("planning_complete", "Approve Plan", "plan checkpoint"),
        ("sprint_complete", "Complete Sprint (1 of 2)", "build checkpoint"),
        ("many_to_one_ready", "Open Integrate (2 of 2)", "build completed"),
        ("planning_complete", "Approve Plan", "integrate checkpoint"),
    ] {
        let before = sandbox.reprise(&["wait", "p", "--json"]).exits(1).json();
        sandbox.kill_engine("KILL");
        let after = sandbox.status("p");
        assert_eq!(after["checkpoint"]["trigger"], trigger, "{after:#}");
        assert_eq!(after["checkpoint"]["button"], button);
        assert!(sprints(&after).ends_with(last_sprint), "{}", sprints(&after));
        assert_eq!((&after["tasks"], &after["plans"]), (&before["tasks"], &before["plans"]));
        sandbox.reprise(&["resume", "p"]).success();
    }

    let status = expect_each_made_once(&sandbox, &model);
    assert_eq!(status["verdict"]["outcome"], "ready");
    assert_eq!(status["tasks"][3]["parent"], "split");
    model.last_request("a").expect(&["It exports CSV.", "One writer.", "Two steps."]);
    model.last_request("goal.integrate").expect(&["Built a.", "Built b."]);
    model.last_request("verdict").expect(&["Export CSV.", "+++ b/mend.txt"]);
}

#[test]
fn auto_resume_passes_the_whole_pipeline_through_a_kill_at_each_checkpoint() {
    let (sandbox, model) = Sandbox::new().with_claude();
    script_the_pipeline(&model);
    plan_the_pipeline(&sandbox, &["--set", "auto_resume=true", "--set", "verdict=false"]);
    for reached in [1, 2, 3, 5, 6] {
        sandbox
            .wait_until("a checkpoint", || events(&sandbox, "checkpoint_reached").len() >= reached);
        sandbox.kill_engine("KILL");
    }

    let status = expect_each_made_once(&sandbox, &model);
    for task in status["tasks"].as_array().unwrap() {
        assert_eq!(task["reviews"][0]["opinion"]["outcome"], "approved", "{task:#}");
    }
    assert_eq!(events(&sandbox, "plan_approved").len(), 4);
    model.last_request("split.review").expect(&["It is a plan.", "`b`, b (needs a)"]);
}

#[test]
fn a_bad_proposal_goes_back_and_a_plan_can_be_replaced_and_edited() {
    let (sandbox, model) = Sandbox::new().with_claude();
    let cycle = propose("Round.", &[("a", &["b"]), ("b", &["a"])]);
    model.script(
        "goal",
        [
            vec![say("I forgot."), say("Still nothing.")],
            vec![say("The CLI reminded me.")],
            vec![cycle, say("Done.")],
            vec![propose("Whole.", &[("all", &[])]), say("Done.")],
            vec![propose("Halves.", &[("a", &[]), ("b", &["a"])]), say("Done.")],
        ],
    );
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let spec = sandbox.write("notes.md", "Quote every comma.\n");
    let goal = "-x \"$(touch pwned)\" @script goal#once";
    let settings = ["--set", "review=false", "--set", "verdict=false"];
    let plan = ["plan", goal, "--name", "p", "--json", "--spec", spec.to_str().unwrap()];
    let first = sandbox.reprise(&[&plan[..], &settings].concat()).success().json();

    assert_eq!((proposed(&first), &first["goal"]), (vec!["all"], &json!(goal)));
    assert_eq!(launches(&first["tasks"][0]), [3]);
    assert_eq!(recoveries(&first["tasks"][0]), "invalid_proposal 2");
    model.last_request("goal").expect(&[goal, "Quote every comma.", "no proposal", "form a cycle"]);

    let second = sandbox.reprise(&["replan", "p", "-m", "Split it.", "--json"]).success().json();
    assert_eq!(proposed(&second), ["a", "b"]);
    let old = &second["plans"][0];
    assert_eq!((&old["state"], &old["feedback"]), (&json!("superseded"), &json!("Split it.")));
    model.last_request("goal").expect(&["`all`", "Split it."]);

    sandbox.reprise(&["edit", "p", "a", "--needs", "b", "--json"]).refused("bad_piece");
    sandbox.reprise(&["edit", "p", "b", "--command", "echo b > b.txt"]).success();
    let shown = sandbox.reprise(&["status", "p"]).success().stdout;
    assert!(shown.contains("Approve Plan") && shown.contains("needs a"), "{shown}");
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.expect_at_rest("p", "review: plan done, a done, b done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a.txt", "b.txt"]);
    sandbox.reprise(&["replan", "p", "--json"]).refused("not_offered");
    assert!(!sandbox.repo().join("pwned").exists());
}

#[test]
fn a_plan_cannot_be_emptied_and_its_conversation_has_a_title() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("goal.plan", [vec![propose("One step.", &[("a", &[])]), say("Done.")]]);
    sandbox.reprise(&["plan", "Export CSV. @script goal#once", "--name", "p"]).success();
    sandbox.reprise(&["remove", "p", "a", "--yes", "--json"]).refused("bad_piece");
    assert_eq!(proposed(&sandbox.status("p")), ["a"]);

    let listed = sandbox.reprise(&["transcripts", "--json"]).success().json();
    let titles = listed["conversations"].as_array().unwrap().iter().map(|it| &it["title"]);
    assert_eq!(Vec::from_iter(titles), ["Review this task: Plan the work", "Plan the work"]);
}
