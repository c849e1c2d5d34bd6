//! `reprise import`, from another tool's plan to a draft that runs.

use reprise_testkit::Sandbox;
use serde_json::json;

use crate::{assert_holds, assert_says};

const PLAN: &str = "# Tasks: Seeds\n\n## Phase 1\n\n- [x] T001 Sow\n- [ ] T002 [P] Water\n\
                    - [ ] T003 [P] Weed (depends on T009)\n";

#[test]
fn a_plan_becomes_a_draft_with_what_was_dropped_listed() {
    let sandbox = Sandbox::new();
    sandbox.write("specs/001-seeds/tasks.md", PLAN);
    let import =
        |more: &[&str]| sandbox.reprise(&[&["import", "specs/001-seeds/tasks.md"], more].concat());
    let run = sandbox.reprise(&["run", "specs/001-seeds/tasks.md"]).exits(2);
    assert_says(&run.stderr, &["Spec Kit plan, not a piece file", "reprise import"]);

    let printed = import(&["--print"]).success();
    assert_says(&printed.stderr, &["3 tasks, 1 done, 2 dependencies", "T003 on T009"]);
    assert_eq!(sandbox.engine_pid(), None);

    assert_says(&import(&[]).success().stdout, &["T003 on T009", "reprise start 001-seeds"]);
    assert_eq!(sandbox.reprise(&["export", "001-seeds"]).success().stdout, printed.stdout);

    let taken = import(&["--json"]).refused("name_taken");
    assert_says(taken["hint"].as_str().unwrap(), &["--name"]);
    let tasks = json!([
        {"id": "T001", "state": "done"},
        {"id": "T002", "state": "pending", "needs": ["T001"]},
        {"id": "T003", "state": "pending", "needs": ["T001"]},
    ]);
    let notes = json!({"format": "spec-kit", "dropped": ["*"], "assumed": ["*"]});
    assert_holds(
        &import(&["--name", "again", "--json"]).success().json(),
        &json!({"name": "again", "state": "draft", "tasks": tasks, "import": notes}),
    );
}
