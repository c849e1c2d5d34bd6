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

fn node_package() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("package.json", r#"{"scripts": {"test": "node --test"}}"#);
    sandbox.commit("package-lock.json", "{}");
    sandbox.write("TODO.md", "- [ ] Sow\n");
    // A worktree would lack this one.
    sandbox.write("yarn.lock", "");
    sandbox
}

fn flow_of(sandbox: &Sandbox, piece: &str) -> Vec<String> {
    let file = sandbox.reprise(&["export", piece]).success().stdout;
    let is_command = |line: &&str| line.starts_with("setup") || line.starts_with("gate");
    file.lines().filter(is_command).map(str::to_owned).collect()
}

#[test]
fn an_import_adopts_the_suggested_commands_where_none_is_set() {
    let sandbox = node_package();
    let import = |name| sandbox.reprise(&["import", "TODO.md", "--name", name]).success().stdout;
    assert_says(
        &import("a"),
        &["Setup, suggested from package-lock.json: npm ci", "package.json: npm run test"],
    );
    assert_eq!(flow_of(&sandbox, "a"), [r#"setup = "npm ci""#, r#"gate = "npm run test""#]);

    sandbox.reprise(&["config", "--project", "gate=make check"]).success();
    sandbox.reprise(&["config", "--app", "setup=make deps"]).success();
    let shown = import("b");
    assert!(shown.contains("Gate: make check") && !shown.contains("suggested"), "{shown}");
    assert_eq!(flow_of(&sandbox, "b"), [""; 0]);
}

#[test]
fn a_plan_adopts_them_too_and_shows_them_first() {
    let (sandbox, _model) = node_package().with_script("npm", "").with_claude();
    let plan = |more: &[&str]| {
        sandbox.reprise(&[&["plan", "Sow.", "--detach", "--name"], more].concat()).success().stderr
    };
    let shown = plan(&["a"]);
    assert!(shown.starts_with("Setup, suggested from package-lock.json: npm ci\nGate,"), "{shown}");
    assert_eq!(flow_of(&sandbox, "a"), [r#"setup = "npm ci""#, r#"gate = "npm run test""#]);

    assert_says(&plan(&["b", "--set", "gate="]), &["npm ci", "This piece has no gate"]);
    assert_eq!(flow_of(&sandbox, "b"), [r#"setup = "npm ci""#, r#"gate = """#]);
}
