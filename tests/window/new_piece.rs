//! Making a piece from a goal, from another tool's plan, and by hand in the graph editor.

use serde_json::{Value, json};

use crate::keyboard::{DOWN, ESCAPE};
use crate::window::{ENTER, Window, sandbox};

const PLAN: &str = r#"{
  "master": {"tasks": [
    {"id": 1, "title": "Row model", "description": "One type for a report's rows.", "status": "done"},
    {"id": 2, "title": "A streaming CSV writer that quotes every awkward field as RFC 4180 says",
     "details": "Never hold a whole report.", "dependencies": [1, 9], "priority": "high"},
    {"id": 3, "title": "Fax export", "status": "cancelled", "dependencies": [1]},
    {"id": 4, "title": "Fixtures", "description": "Three small reports.", "dependencies": [1]},
    {"id": 5, "title": "Export dialog", "description": "In the toolbar.", "dependencies": [2, 3, 4]}
  ]},
  "billing": {"tasks": [{"id": 1, "title": "Send invoices"}]}
}"#;

impl Window<'_> {
    /// Each end is the middle of an element, by its XPath.
    fn drag(&self, from: &str, to: &str) {
        let middle = "(box => [box.x + box.width / 2, box.y + box.height / 2].map(Math.round))\
                      (element.getBoundingClientRect())";
        let [from, to] =
            [from, to].map(|path| self.sandbox.wait_for(path, || self.run_on(path, middle).ok()));
        let over = |point: &Value, below: i64| json!({"type": "pointerMove", "x": point[0], "y": point[1].as_i64().unwrap() + below});
        let button = |kind| json!({"type": kind, "button": 0});
        let steps = [
            over(&from, 0),
            button("pointerDown"),
            over(&from, 9),
            over(&to, 2),
            over(&to, 0),
            button("pointerUp"),
        ];
        let mouse = json!({"type": "pointer", "id": "mouse", "actions": steps});
        self.driver.post("actions", json!({"actions": [mouse]})).unwrap();
    }

    fn connect(&self, needed: &str, needing: &str) {
        let card = |name| format!("//article[@aria-label='{name}']");
        self.drag(
            &format!("{}/../*[contains(@class, 'handle-right')]", card(needed)),
            &card(needing),
        );
    }
}

#[test]
fn a_goal_starts_with_the_commands_that_were_shown() {
    let (sandbox, _model) = sandbox().with_claude();
    sandbox.commit("Cargo.toml", "[package]\nname = 'ledger'\n");
    sandbox.write("wish.md", "Quote every field.");
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    all.shows("Suggested from Cargo.toml");
    window.action_bar().shows("Who pays: ").shows("Gate: cargo test");
    window.picture("new-goal");
    all.fill("Goal", "Export reports as CSV").fill("Spec file", "wish.md").fill("Setup", "true");
    all.choose("Full pipeline").choose("Pass checkpoints without me").press("Plan It");
    window.header().shows("export-reports-csv");
    let piece = sandbox.reprise(&["export", "export-reports-csv"]).success().stdout;
    let phases = r#"phases = ["spec", "architecture", "plan", "build", "integrate"]"#;
    for line in
        [phases, "auto_resume = true", "setup = \"true\"", "gate = \"cargo test", "Quote every"]
    {
        assert!(piece.contains(line), "{line} is missing from {piece}");
    }
    assert_ne!(sandbox.status("export-reports-csv")["state"], "draft");
}

#[test]
fn a_plan_is_previewed_with_what_was_dropped_and_then_saved() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let (all, preview) = (window.all(), window.part("Preview"));
    all.press("From a File").shows("Drop a plan here");
    window.picture("new-file");

    sandbox.write("TODO.md", &"- [ ] One of very many\n".repeat(400));
    all.fill("Plan or piece file", "TODO.md").press("Read File");
    preview.shows("Markdown checklist").shows("400 tasks").shows("3 One of very many");
    window.picture("import-many");

    sandbox.write("tasks.json", PLAN);
    all.fill("Plan or piece file", "tasks.json").press("Read File");
    preview.shows("Task Master plan").shows("4 tasks · 1 done");
    window.part("Dropped").shows("Cancelled tasks: 3").shows("2 on 9");
    window.part("Assumed").shows("5 on 3");
    window.picture("import");
    preview.press("3 Fixtures").shows("The whole plan");
    window.picture("import-task");
    preview
        .press("The whole plan")
        .choose("billing")
        .shows("1 Send invoices")
        .holds("Name", "billing");
    preview.choose("master").shows("4 tasks").fill("Name", "export");
    all.press("Save Draft");
    window.header().shows("Draft");
    let piece = sandbox.expect_now("export", "draft: 1 done, 2 pending, 4 pending, 5 pending");
    assert_eq!(piece["tasks"][3]["needs"], json!(["1", "2", "4"]));
}

#[test]
fn a_plan_is_saved_with_the_commands_that_were_shown() {
    let sandbox = sandbox();
    sandbox.commit("setup.py", "setup(extras_require={'test': ['freezegun']})");
    sandbox.commit("tests/test_ledger.py", "");
    sandbox.write("TODO.md", "- [ ] Write the rows\n- [ ] Quote the fields\n");
    let window = Window::on_repository(&sandbox);
    let (all, preview) = (window.all(), window.part("Preview"));
    all.shows("Suggested from setup.py");
    window.picture("new-goal-python");
    all.press("From a File").fill("Plan or piece file", "TODO.md").press("Read File");
    preview.holds("Gate", ".venv/bin/python -m pytest").shows("Suggested from setup.py");
    window.picture("import-commands");
    preview.fill("Gate", "make check").fill("Name", "export");
    window.action_bar().shows("Gate: make check").press("Save Draft");
    window.header().shows("Draft");
    let piece = sandbox.reprise(&["export", "export"]).success().stdout;
    for line in ["pip install -e '.[test]' pytest", "gate = \"make check\""] {
        assert!(piece.contains(line), "{line} is missing from {piece}");
    }
}

#[test]
fn a_graph_is_drawn_by_dragging_and_by_keyboard_and_shows_its_faults_in_place() {
    let sandbox = sandbox();
    let window = Window::on_repository(&sandbox);
    let all = window.all();
    all.press("By Hand").shows("No brief yet").fill("Name", "export");
    window.picture("by-hand-empty");
    all.fill("Title of task 1", "Writer").fill("Brief of task 1", "Add a CSV writer.");
    all.press("Add Task").fill("Title of task 2", "Docs").choose("Shell command");
    all.fill("Command of task 2", "make docs").press("Add Task").fill("Title of task 3", "Dialog");
    all.fill("Brief of task 3", "Offer it in the toolbar.").lacks("No brief yet");

    window.connect("1 Writer", "2 Docs");
    window.part("Task 2").shows("Needs 1");
    window.connect("2 Docs", "1 Writer");
    all.shows("The tasks form a cycle").lacks("Needs no other task");
    window.picture("by-hand-cycle");
    all.press("Save Draft");
    window.alert().shows("cycle");
    all.press("Disconnect task 1 from task 2").lacks("cycle");

    all.press("3 Dialog");
    window.tab_to("Needs no other task").type_keys(DOWN);
    window.at("//*[@role='menu']//*[@data-highlighted]").shows("1 Writer");
    window.type_keys(ENTER);
    window.part("Task 3").shows("Needs 1");
    window.type_keys(ESCAPE);
    window.menu().closes();

    let end_of_line = "(//*[contains(@class, 'edgeupdater-target')])[last()]";
    window.drag(end_of_line, "//*[@aria-label='Zoom in']");
    window.part("Task 3").shows("Needs no other task");
    all.press("Undo").press("1 Writer").press("Remove task 1").lacks("Writer").press("Undo");

    all.press("1 Writer").choose("More").fill("Id", "csv").choose("Codex").fill("Touches", "src/[");
    window.part("1 Writer").shows("Check its globs");
    window.picture("by-hand-more");
    all.fill("Touches", "src/**").lacks("no glob").press("Save Draft");
    window.header().shows("Draft");
    let expected = "name = \"export\"\n\n\
        [[task]]\nid = \"csv\"\ntitle = \"Writer\"\nagent = \"codex\"\ntouches = [\"src/**\"]\n\
        brief = \"Add a CSV writer.\"\n\n\
        [[task]]\nid = \"docs\"\ntitle = \"Docs\"\nneeds = [\"csv\"]\ncommand = \"make docs\"\n\n\
        [[task]]\nid = \"dialog\"\ntitle = \"Dialog\"\nneeds = [\"csv\"]\n\
        brief = \"Offer it in the toolbar.\"\n";
    assert_eq!(sandbox.reprise(&["export", "export"]).success().stdout, expected);
}
