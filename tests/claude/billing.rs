use reprise_testkit::claude::{commit, content_filter, say};
use reprise_testkit::{Run, Sandbox};
use serde_json::json;

use crate::piece::{expect_failure, file};

/// The billing source that the piece shows, and whether the API was sent the key.
fn paid_by(billing: &str, logged_in: bool) -> (String, bool) {
    let (sandbox, model) = Sandbox::new().with_claude();
    if logged_in {
        let login = json!({"claudeAiOauth": {
            "accessToken": "made-up-token", "expiresAt": 4_102_444_800_000_u64,
            "scopes": ["user:inference"],
        }});
        sandbox.write(sandbox.home().join(".claude/.credentials.json"), &login.to_string());
    }
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let piece = sandbox.piece_file("p", &file(&format!("billing = '{billing}'"), &["a"]));
    let run = sandbox.reprise(&["run", &piece]).success();
    let source = sandbox.status("p")["billing"].as_str().unwrap().to_owned();
    assert!(run.stderr.contains(&format!("Billing: {source}.")), "{run}");
    (source, model.last_request("a").has_api_key)
}

#[test]
fn a_subscriber_whose_shell_exports_a_key_is_not_billed_for_it() {
    let source = "Claude subscription (ANTHROPIC_API_KEY is withheld)";
    assert_eq!(paid_by("auto", true), (source.into(), false));
}

#[test]
fn the_key_pays_when_it_is_chosen_or_there_is_no_login() {
    assert_eq!(paid_by("api-key", true), ("Anthropic API key".into(), true));
    assert_eq!(paid_by("auto", false), ("Anthropic API key".into(), true));
}

#[test]
fn a_subscription_without_a_login_never_falls_back_on_the_key() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let status = sandbox.run("p", &file("billing = 'subscription'", &["a"])).exits(1).json();
    expect_failure(&status["tasks"][0], "turn_auth", "Not logged in");
    assert!(model.requests("a").is_empty());
}

#[test]
fn continuing_from_a_shell_with_only_a_key_does_not_change_who_pays() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![content_filter()], vec![commit("a.txt"), say("Done.")]]);
    let mut run = sandbox.reprise_command(&["run", &sandbox.piece_file("p", &file("", &["a"]))]);
    Run::of(run.env("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")).exits(1);
    sandbox.reprise(&["continue", "p", "a"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert!(model.requests("a").iter().all(|request| !request.has_api_key));
}
