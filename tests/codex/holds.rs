//! Trouble that every task of Codex would meet, and who pays.

use std::time::SystemTime;

use reprise_core::Time;
use reprise_testkit::Sandbox;
use reprise_testkit::claude::say;
use reprise_testkit::codex::{cli, commit, http_error, usage_limit};
use serde_json::Value;

use crate::file;
use crate::piece::{conversations, expect_failure};

#[track_caller]
fn expect_hold(sandbox: &Sandbox, kind: &str, cause: &str, fix: &str) {
    let status = sandbox.expect_at_rest("p", "halted: a failed, b waiting");
    expect_failure(&status["tasks"][0], kind, cause);
    let [hold] = &status["holds"].as_array().unwrap()[..] else { panic!("{status:#}") };
    assert!(hold["fix"].as_str().unwrap().contains(fix), "{hold}");
}

#[test]
fn each_hold_names_its_fix_and_a_usage_limit_waits_for_its_reset() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let reset = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3600;
    let launches = [
        vec![http_error(401, "invalid_api_key", "Incorrect API key provided.")],
        vec![http_error(429, "insufficient_quota", "You exceeded your quota.")],
        vec![usage_limit(reset)],
        vec![commit("a.txt"), say("Done.")],
    ];
    model.script("a", launches);
    model.script("b", [vec![commit("b.txt"), say("Done.")]]);
    let resume = || sandbox.reprise(&["resume", "p"]).success();
    let name = |path: &str| sandbox.reprise(&["config", "--app", &format!("codex_path={path}")]);

    name("/nowhere/codex").success();
    sandbox.start("p", &file("parallel = 1", &["a", "b"]));
    expect_hold(&sandbox, "never_started", "`/nowhere/codex`", "npm install -g @openai/codex");
    name(cli().to_str().unwrap()).success();
    resume();
    expect_hold(&sandbox, "turn_auth", "Incorrect API key provided.", "codex login");
    resume();
    expect_hold(&sandbox, "billing", "Quota exceeded", "Add credit");
    resume();
    let status = sandbox.expect_soon("p", "running: a waiting, b waiting");
    let until: Time = serde_json::from_value(status["tasks"][0]["waiting_until"].clone()).unwrap();
    assert_eq!(until.unix_ms() as u64 / 1000, reset);
    assert_eq!(
        (&status["usage"]["name"], &status["usage"]["used_percent"]),
        (&"5-hour".into(), &100.into())
    );
    resume();
    sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!(conversations(&model, "a"), 1);
}

#[test]
fn the_common_api_key_pays_when_there_is_no_login_and_doctor_says_so() {
    let (sandbox, model) = Sandbox::new().with_codex();
    let sandbox = sandbox.with_var("CODEX_API_KEY", "");
    let check = |sandbox: &Sandbox, name: &str| {
        let health = sandbox.reprise(&["doctor", "--json"]).json();
        let found = health["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
        found.map(Value::to_string).unwrap_or_else(|| panic!("no {name} in {health:#}"))
    };
    assert!(check(&sandbox, "Codex").contains("codex-cli 0."));
    assert!(check(&sandbox, "Codex billing").contains("codex login"));

    let sandbox = sandbox.with_var("OPENAI_API_KEY", "made-up-common-key");
    assert!(check(&sandbox, "Codex billing").contains("OpenAI API key"));
    model.script("a", [vec![commit("a.txt"), say("Done.")]]);
    sandbox.run("p", &file("permissions = 'auto'\nleftovers = 'park'", &["a"]));
    sandbox.expect_now("p", "review: a done");
    assert_eq!(model.last_request("a").credentials, ["made-up-common-key"]);
}
