//! axe finds nothing serious in the views, dialogs and sheets, in the light or in the dark.

use std::fs;

use reprise_testkit::claude::say;
use serde_json::json;

use crate::keyboard::ESCAPE;
use crate::morning::NIGHT;
use crate::window::{Window, sandbox};

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/node_modules/axe-core/axe.min.js");
const AUDIT: &str = include_str!("audit.js");
const SAVED: &str = include_str!("../fixtures/transcripts/claude-saved.jsonl");

const TRIPS_THE_BREAKER: &str = r#"
flow.parallel = 1
task = [
    { id = "orders", command = "echo no database >&2; exit 1" },
    { id = "users", command = "echo no database >&2; exit 1" },
    { id = "stock", command = "echo no database >&2; exit 1" },
    { id = "last", command = "true" },
]"#;

impl Window<'_> {
    pub fn audit(&self, view: &str) {
        if self.run_on("//body", "'audit' in window") != Ok(json!(true)) {
            let script = format!("{};\n{AUDIT}", fs::read_to_string(AXE).unwrap());
            self.driver.post("execute/sync", json!({"script": script, "args": []})).unwrap();
        }
        self.at("//p[contains(@class, 'loading')]").closes();
        let script = "window.audit().then(arguments[0], error => arguments[0]([String(error)]))";
        let found = self.driver.post("execute/async", json!({"script": script, "args": []}));
        let found: Vec<String> = serde_json::from_value(found.unwrap()).unwrap();
        self.faults.borrow_mut().extend(found.iter().map(|fault| format!("{view}: {fault}")));
    }

    /// The dialog that shows these words, which is then closed.
    #[track_caller]
    fn audit_dialog(&self, words: &str) {
        self.dialog().shows(words);
        self.audit(words);
        self.type_keys(ESCAPE).dialog().closes();
    }

    #[track_caller]
    fn audit_after(&self, button: &str, words: &str) {
        self.all().press(button).shows(words);
        self.audit(button);
    }
}

#[test]
fn no_view_has_a_serious_fault() {
    let (sandbox, model) = sandbox().with_var("REPRISE_SCRIPTED_PACE", "0").with_claude();
    sandbox.reprise(&["demo"]).exits(1);
    sandbox.run("invoices", NIGHT).exits(1);
    sandbox.run("changelog", "[[task]]\nid = 'notes'\ncommand = 'echo 1 >> README.md'").success();
    let window = Window::as_it_opens(&sandbox);
    let all = window.all();
    all.shows("half to even?").shows("3 CSV writer").shows("While you were away");
    window.picture("morning");

    let tasks = json!([{"id": "log", "title": "Audit log", "brief": "Write it.", "needs": []}]);
    let plan = json!({"tool": "StructuredOutput", "input": {"summary": "One.", "tasks": tasks}});
    model.script("goal", [vec![plan, say("Done.")]]);
    sandbox.reprise(&["plan", "Audit. @script goal", "--name", "audit", "--set", "review=false"]);
    sandbox.run("shop", TRIPS_THE_BREAKER);
    all.shows("A plan waits for your approval").shows("The circuit breaker tripped");
    window.audit("Needs You");

    window.with_control("/").dialog().shows("Keyboard Shortcuts");
    window.picture("shortcuts");
    window
        .run_on("//*[@role='dialog']", "element.append(document.createElement('input'))")
        .unwrap();
    window.audit("A bare field");
    let of_bare_field = window.faults.borrow_mut().pop();
    assert!(of_bare_field.is_some_and(|fault| fault.contains("label: <input>")), "axe is blind");
    window.type_keys(ESCAPE).dialog().closes();

    window.audit_after("Open Review", "README.md");
    window.part("Changed files").press("README.md");
    window.audit_after("Comment on line 1", "Add Follow-up Task");
    all.press("Merge…");
    window.audit_dialog("Merge");

    window.by_palette("csv writer", "3 CSV writer").part("Inspector").shows("lib/csv.sh");
    window.audit("Graph");
    window.with_control("k").dialog().shows("Retry All Failed (3)");
    window.picture("palette");
    window.audit_dialog("Open Agent View");
    window.by_palette("skip", "Skip").audit_dialog("Skip Task 3?");
    window.by_palette("add task", "Add Task").audit_dialog("Add Task");
    window.by_palette("configure", "Configure Piece").audit_dialog("If this task fails");
    window.audit_after("Tasks", "5 Date formats");
    window.audit_after("Timeline", "5 Date formats");
    window.audit_after("Events", "Attempt 1");
    window.by_palette("agent view", "Open Agent View").part("Transcript").shows("529");
    window.audit("Agent View");
    window.audit_after("Changes", "lib/csv.sh");

    window.by_palette("audit", "audit").part("2 Audit log").shows("Proposed");
    window.audit("A plan");
    all.press("Replan");
    window.audit_dialog("Ask for Another Plan");
    all.press("Edit Plan");
    window.audit_dialog("Save Plan");

    sandbox.reprise(&["retry", "invoices", "rates"]).success();
    window.by_palette("shop", "shop").all().press("Open the Report");
    window.audit_dialog("retry_cluster");
    window.by_palette("tax rates", "3 Tax rates").part("Inspector").press("Open Agent View");
    all.shows("Attempt 2 of 2").press("Compare attempts");
    window.part("Right transcript").shows("no such file");
    window.audit("Compare attempts");

    window.audit_after("New piece", "Plan It");
    window.audit_after("From a File", "Drop a plan here");
    window.audit_after("By Hand", "No brief yet");
    sandbox.write(sandbox.home().join(".claude/projects/-shop/c1.jsonl"), SAVED);
    window.audit_after("Transcripts", "Round the totals on the invoice");
    all.choose("Round the totals on the invoice");
    window.part("Transcript").shows("Thought for 8 s");
    window.audit("A saved transcript");
    window.audit_after("Settings", "On Agent Failure");
    window.audit_after("Health", "git version");
    window.audit_after("Open repository", "git version");
    window.picture("first-run");
}
