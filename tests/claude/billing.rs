use reprise_testkit::claude::{
    Model, api_error, bash, commit, content_filter, say, usage_limit, with,
};
use reprise_testkit::{Run, Sandbox};
use serde_json::json;

use crate::piece::{expect_failure, file, night};

fn log_in(sandbox: &Sandbox) {
    let login = json!({"claudeAiOauth": {
        "accessToken": "access-0", "expiresAt": 4_102_444_800_000_u64, "scopes": ["user:inference"],
    }});
    sandbox.write(sandbox.home().join(".claude/.credentials.json"), &login.to_string());
}

/// The billing source that the piece shows, and whether the API was sent the key.
fn paid_by(billing: &str, logged_in: bool) -> (String, bool) {
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    if logged_in {
        log_in(&sandbox);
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
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let status = sandbox.run("p", &file("billing = 'subscription'", &["a"])).exits(1).json();
    expect_failure(&status["tasks"][0], "turn_auth", "Not logged in");
    assert!(model.requests("a").is_empty());
}

#[test]
fn continuing_from_a_shell_with_only_a_key_does_not_change_who_pays() {
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    model.script("a", [vec![content_filter()], vec![commit("a.txt"), say("Done.")]]);
    let mut run = sandbox.reprise_command(&["run", &sandbox.piece_file("p", &file("", &["a"]))]);
    Run::of(run.env("CLAUDE_CODE_OAUTH_TOKEN", "made-up-token")).exits(1);
    sandbox.reprise(&["continue", "p", "a"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert!(model.requests("a").iter().all(|request| !request.has_api_key));
}

/// No request is made under `billing = subscription`. The piece then finishes under `auto`.
#[track_caller]
fn expect_no_subscription(sandbox: &Sandbox, model: &Model, cause: &str) {
    let status = sandbox.run("p", &file("billing = 'subscription'", &["a"])).exits(1).json();
    assert!(
        status["holds"].to_string().contains(cause) && model.requests("a").is_empty(),
        "{status}"
    );
    sandbox.reprise(&["config", "p", "billing=auto"]).success();
    sandbox.reprise(&["retry", "p", "a"]).success();
    sandbox.reprise(&["resume", "p"]);
    sandbox.expect_at_rest("p", "review: a done");
}

#[test]
fn a_gateway_gets_its_key_and_never_the_login() {
    let (sandbox, model) = Sandbox::new().with_claude();
    log_in(&sandbox);
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    expect_no_subscription(&sandbox, &model, "ANTHROPIC_BASE_URL");
    assert!(model.requests("a").iter().all(|request| request.credentials == ["x-api-key"]));
}

#[test]
fn a_console_login_is_shown_as_the_payer_and_is_no_subscription() {
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    let sandbox = sandbox.without_var("ANTHROPIC_API_KEY");
    sandbox.write(sandbox.home().join(".claude/.claude.json"), r#"{"primaryApiKey": "made-up"}"#);
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    expect_no_subscription(&sandbox, &model, "Console login");
    assert_eq!(sandbox.status("p")["billing"], "Claude Console login");
}

#[test]
fn the_advice_on_an_expired_login_works() {
    let (sandbox, model) = Sandbox::new().with_claude_by_proxy();
    log_in(&sandbox);
    model.expire_login();
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    let status = sandbox.run("p", &night("", &["a"])).exits(1).json();
    assert!(status["holds"].to_string().contains("set `billing` to `api-key`"), "{status}");
    sandbox.reprise(&["config", "p", "billing=api-key"]).success();
    sandbox.reprise(&["resume", "p"]).success();
    sandbox.expect_at_rest("p", "review: a done");
    assert!(model.last_request("a").has_api_key);
}

#[test]
fn paid_requests_past_a_spent_window_are_a_usage_limit_unless_overage_is_on() {
    let reset = std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 7200;
    let mut headers = usage_limit(reset)["headers"].take();
    headers["anthropic-ratelimit-unified-overage-status"] = "allowed".into();
    let paid = |step| with(step, json!({"headers": headers}));
    for allows in [false, true] {
        let (sandbox, model) = Sandbox::new().with_subscription();
        let steps = vec![paid(bash("touch a.txt; hold a")), paid(say("Done."))];
        model.script("a", [steps]);
        sandbox.start("p", &night(&format!("overage = {allows}"), &["a"]));
        if allows {
            sandbox.wait_for_mark("a", 1);
            sandbox.release("a");
            sandbox.expect_at_rest("p", "review: a done");
        } else {
            let status = sandbox.expect_soon("p", "running: a waiting");
            let until = serde_json::from_value(status["tasks"][0]["waiting_until"].clone());
            assert_eq!(until.map(reprise_core::Time::unix_ms).unwrap() as u64 / 1000, reset);
            assert_eq!(model.requests("a").len(), 1);
        }
    }
}

#[test]
fn a_spend_limit_that_arrives_as_a_rate_limit_is_no_wait() {
    for (kind, message) in [
        ("rate_limit_error", "You have reached your monthly spend limit."),
        ("credits_required", "Usage credits are required for this request."),
    ] {
        let (sandbox, model) = Sandbox::new().with_claude();
        model.script("a", [vec![api_error(429, kind, message)]]);
        let status = sandbox.run("p", &night("", &["a"])).exits(1).json();
        assert_eq!(status["holds"][0]["kind"], "billing", "{status}");
    }
}
