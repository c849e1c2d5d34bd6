//! What the commands say about Claude Code, which runs against the mock model.

use std::time::SystemTime;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{api_error, bash, commit, say, usage_limit};
use serde_json::json;

use crate::{LANDS, assert_holds, assert_says, paste};

const BRIEF: &str = "[[task]]\nid = 'a'\nbrief = '@script a#once'\n";

#[test]
fn run_and_start_say_who_pays_under_the_settings_in_force() {
    let sandbox = Sandbox::new().with_var("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token");
    let (sandbox, _model) = sandbox.with_claude_by_proxy();
    // The setup fails, so that no launch is spent on this.
    sandbox.reprise(&["config", "--project", "setup=false", "gate=true"]).success();
    let start = |name, toml: &str| {
        sandbox.reprise(&["run", &sandbox.piece_file(name, toml), "--detach"]).success().stderr
    };
    assert!(!start("commands", LANDS).contains("Billing"));
    assert_says(&start("default", BRIEF), &["Billing: Claude subscription"]);
    sandbox.reprise(&["config", "--project", "billing=api-key"]).success();
    assert_says(&start("p", BRIEF), &["Billing: Anthropic API key"]);
    let own = format!("flow.billing = 'subscription'\n{BRIEF}");
    assert_says(&start("own", &own), &["Billing: Claude subscription"]);

    sandbox.reprise(&["wait", "p"]).exits(1);
    sandbox.reprise(&["reset", "p", "--yes"]).success();
    let said = sandbox.reprise(&["start", "p", "--json"]).success().stderr;
    assert!(
        said.lines().any(|line| line == r#"{"notice":"Billing: Anthropic API key."}"#),
        "{said}"
    );
}

#[test]
fn a_nudge_says_whether_it_has_reached_a_live_agent() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("hold first"), bash("hold second")]]);
    sandbox.start("p", BRIEF);
    sandbox.wait_for_mark("first", 1);
    let said = sandbox.reprise(&["nudge", "p", "a", "Use tabs."]).success().stdout;
    assert_says(&said, &["waits in the inbox", "after its current step"]);

    let nudging = sandbox.reprise_in_background(&["nudge", "p", "a", "Be brief.", "--json"]);
    sandbox.wait_until("both wait", || sandbox.task("p", "a")["inbox"][1].is_string());
    sandbox.release("first");
    // On a loaded machine the receipt may come after the command has stopped waiting for it.
    let piece = nudging.finish().success().json();
    assert_eq!(piece["received"], piece["tasks"][0]["inbox"] == json!([]));
    sandbox.wait_for_mark("second", 1);
    model.last_request("a").expect(&["Use tabs."]);
}

#[test]
fn a_diagnosis_is_waited_for_and_comes_with_its_command() {
    let (sandbox, model) = Sandbox::new().with_claude();
    sandbox.run("p", "[[task]]\nid = 'a'\ncommand = 'false # @script study'").exits(1);
    model.script("study", [vec![say("No idea.")]]);
    let refusal = sandbox.reprise(&["diagnose", "p", "a", "--json"]).refused("agent_unavailable");
    assert_eq!(refusal["message"], sandbox.task("p", "a")["mishap"]);

    let advice = json!({"action": "skip", "explanation": "It can never pass."});
    model.script("study", [vec![json!({"tool": "StructuredOutput", "input": advice})]]);
    let said = sandbox.reprise(&["diagnose", "p", "a"]).success().stdout;
    for said in [&said, &sandbox.reprise(&["status", "p"]).success().stdout] {
        assert_says(said, &["Skip is recommended", "It can never pass.", "reprise skip p a\n"]);
    }
    paste(&sandbox, &said, "Skip:").success();
    sandbox.expect_at_rest("p", "review: a skipped");
}

#[test]
fn a_wait_is_shown_with_its_time_its_counter_the_usage_window_and_the_cap() {
    let (sandbox, model) = Sandbox::new().with_var("TZ", "UTC").with_subscription();
    let reset = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 7200;
    model.script("a", [vec![usage_limit(reset)]]);
    sandbox.start("p", &format!("flow.piece_budget_usd = 5\n{BRIEF}"));
    sandbox.expect_soon("p", "running: a waiting");
    let time = format!("{:02}:{:02}", reset / 3600 % 24, reset / 60 % 60);
    assert_says(
        &sandbox.reprise(&["status", "p"]).success().stdout,
        &[
            "$0.00 of $5.00 estimated",
            "usage limit waited out (1)",
            &format!("The next check is at {time}"),
            "100% of the 5-hour usage window",
            "reprise resume p\n",
        ],
    );
}

#[test]
fn models_shows_the_evidence_and_applies_its_recommendation() {
    let (sandbox, model) = Sandbox::new().with_claude();
    assert_says(&sandbox.reprise(&["models"]).success().stdout, &["nothing to go on"]);
    let mut toml = "[[task]]\nid = 'stuck'\ncommand = 'false'\n".to_owned();
    for (id, needs) in [("a", ""), ("b", ""), ("c", "'stuck'")] {
        let refused = api_error(400, "invalid_request_error", "No.");
        model.script(id, [vec![refused], vec![commit(id), say("Done.")]]);
        toml += &format!(
            "[[task]]\nid = '{id}'\narea = 'ui'\nneeds = [{needs}]\nbrief = '@script {id}#once'\n"
        );
    }
    sandbox.run("p", &toml).exits(1);
    for id in ["a", "b"] {
        sandbox.reprise(&["retry", "p", id, "--model", "opus"]).success();
    }
    sandbox.expect_at_rest("p", "halted: stuck failed, a done, b done, c pending");

    let said = sandbox.reprise(&["models"]).success().stdout;
    assert_says(&said, &["ui, short briefs: opus is recommended", "`p/a`, `p/b`"]);
    assert_says(&paste(&sandbox, &said, "Apply:").success().stdout, &["Now set on: `p/c`"]);
    let advice = json!({"to": "opus", "landed": ["p/a", "p/b"], "applies_to": []});
    let listed = sandbox.reprise(&["models", "--json"]).success().json();
    assert_holds(&listed, &json!({"applied": false, "advice": [advice]}));
}
