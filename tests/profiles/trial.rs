//! `doctor --trial`, and an agent's own instructions and settings.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, commit, say, unauthorized};
use serde_json::Value;

use crate::piece::{events, file};

/// The names of the steps that were reached, and what the last one said.
#[track_caller]
fn trial(sandbox: &Sandbox, code: i32) -> (String, String) {
    let checks =
        sandbox.reprise(&["doctor", "--trial", "--json"]).exits(code).json()["checks"].take();
    let texts = |field: &str| {
        Vec::from_iter(checks.as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()))
    };
    let left = std::fs::read_dir(sandbox.root().join("tmp")).unwrap().flatten();
    assert!(
        left.map(|it| it.file_name())
            .all(|name| !name.to_string_lossy().starts_with("reprise-trial"))
    );
    (texts("name").join(" "), texts("detail").pop().unwrap().to_owned())
}

#[test]
fn a_trial_passes_each_step_or_names_the_one_that_failed() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("trial", [vec![bash("echo ready > trial.txt"), say("Done.")]]);
    assert_eq!(trial(&sandbox, 0).0, "Sandbox Agent Login Task Gate");
    assert_eq!(sandbox.engine_pid(), None);

    model.script("trial", [vec![unauthorized()]]);
    let (steps, why) = trial(&sandbox, 1);
    assert!(steps == "Sandbox Agent Login" && why.contains("/login"), "{steps}: {why}");

    let sandbox = sandbox.with_script(
        "claude",
        "echo \"error: unknown option '--replay-user-messages'\" >&2; exit 1",
    );
    let (steps, why) = trial(&sandbox, 1);
    assert!(steps == "Sandbox Agent" && why.contains("update Claude Code"), "{steps}: {why}");

    if cfg!(target_os = "linux") {
        let sandbox = sandbox.with_script(
            "bwrap",
            "echo 'bwrap: No permissions to create new namespace' >&2; exit 1",
        );
        let (steps, why) = trial(&sandbox, 1);
        assert!(steps == "Sandbox" && why.contains("user namespaces"), "{steps}: {why}");
    }
}

#[test]
fn ignored_instructions_reach_the_agent_and_never_land() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.commit(".gitignore", "CLAUDE*.md\n");
    sandbox.write("CLAUDE.md", "Always use tabs.");
    sandbox.write("CLAUDE.local.md", "Never use spaces.");
    sandbox.write("AGENTS.md", "It is untracked, and not ignored.");
    model.script("a", [vec![bash("git add -f CLAUDE.md"), commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("gate = 'test ! -e CLAUDE.md'", &["a"])).success();
    model.last_request("a").expect(&["Always use tabs.", "Never use spaces."]);
    assert_eq!(sandbox.landed_files("p"), [".gitignore", "README.md", "a.txt"]);
}

#[test]
fn review_lists_a_denied_call_and_a_permission_mode_that_was_not_ours() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.write(
        sandbox.home().join(".claude/settings.json"),
        r#"{"permissions": {"disableBypassPermissionsMode": "disable"}}"#,
    );
    model.script(
        "a",
        [vec![
            bash("ls"),
            bash("cd . && npm install left-pad"),
            bash("reprise report unchanged 'No need'"),
            say("Done."),
        ]],
    );
    sandbox.run("p", &file("permissions = 'bypass'\nallow = ['reprise report']", &["a"]));
    assert!(
        events(&sandbox, "other_permissions")[0]
            .contains("although Reprise asked for `bypassPermissions`")
    );
    let denied: Value =
        sandbox.reprise(&["review", "p", "--json"]).success().json()["denied"].take();
    assert!(
        denied[0]["text"].as_str().unwrap().ends_with("add `npm install` to `allow`."),
        "{denied}"
    );
}
