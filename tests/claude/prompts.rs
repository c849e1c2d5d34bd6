//! A project's own prompts.

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{commit, overloaded, say};

use crate::piece::{act, events, file};

#[test]
fn a_project_overrides_a_prompt_and_a_faulty_file_is_named_and_loses_nothing() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![overloaded()], vec![commit("a.txt"), say("Done.")]]);
    sandbox.write(".reprise/prompts/rules.md", "House rule: aim for {brunch}.");
    let refusal = sandbox.run("p", &file("", &["a"])).refused("bad_setting").to_string();
    assert!(
        ["rules.md", "{brunch}", "{branch}"].iter().all(|it| refusal.contains(it)),
        "{refusal}"
    );
    assert_eq!(sandbox.git(&["branch", "--list", "reprise/*"]), "");

    sandbox.write(".reprise/prompts/rules.md", "House rule: aim for {branch}.");
    sandbox.run("p", &file("", &["a"])).exits(1);
    let first = model.last_request("a");
    assert!(!first.expect(&["House rule: aim for reprise/p."]).history.contains("How to work"));

    sandbox.write(".reprise/prompts/interrupted.md", "Go on, {name}.");
    act(&sandbox, "continue", "a");
    sandbox.expect_at_rest("p", "review: a done");
    model.last_request("a").expect(&["You were interrupted"]);
    assert!(events(&sandbox, "prompt_ignored")[0].contains("interrupted.md"));
}
