use std::fs;

use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::{Account, Environment};
use serde_json::json;
use tempfile::TempDir;

use crate::invocations::invoke_in;

const KEY: &str = "ANTHROPIC_API_KEY";

struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn log_in(&self, account: &str, token: &str) {
        let home = self.0.path();
        let state = json!({"oauthAccount": {"accountUuid": account}, "projects": {}});
        let tokens = json!({"claudeAiOauth": {"accessToken": token}});
        fs::create_dir_all(home.join(".claude")).unwrap();
        fs::write(home.join(".claude.json"), state.to_string()).unwrap();
        fs::write(home.join(".claude/.credentials.json"), tokens.to_string()).unwrap();
    }

    fn env(&self, variables: &[(&str, &str)]) -> Environment {
        let home = self.0.path().to_str().unwrap();
        let mut env = Environment::default();
        for (name, value) in [("HOME", home), ("USERPROFILE", home)].iter().chain(variables) {
            env.set(name, *value);
        }
        env
    }
}

fn account(billing: Billing, env: &Environment) -> Account {
    reprise_agents::account(Agent::CLAUDE, &Flow { billing, ..Flow::default() }, env).unwrap()
}

#[test]
fn an_inherited_key_reaches_the_cli_only_if_it_is_meant_to_pay() {
    for (billing, logged_in, label, keeps_key) in [
        (Billing::Auto, true, "Claude subscription", false),
        (Billing::Auto, false, "Anthropic API key", true),
        (Billing::Subscription, true, "Claude subscription", false),
        (Billing::Subscription, false, "No login or API key found", false),
        (Billing::ApiKey, true, "Anthropic API key", true),
    ] {
        let home = Home::new();
        if logged_in {
            home.log_in("a", "token");
        }
        let mut env = home.env(&[(KEY, "made-up-key")]);
        let withheld = if keeps_key { "" } else { " (ANTHROPIC_API_KEY is withheld)" };
        assert_eq!(
            account(billing, &env).to_string(),
            format!("{label}{withheld}"),
            "{billing:?} {logged_in}"
        );
        invoke_in(&Flow { billing, ..Flow::default() }, &mut env).unwrap();
        assert_eq!(env.get(KEY).is_some(), keeps_key, "{billing:?} {logged_in}");
    }
}

#[test]
fn a_key_in_the_clis_own_settings_is_seen_to_pay_and_is_refused_for_a_subscription() {
    let home = Home::new();
    home.log_in("a", "token");
    let settings = json!({"env": {KEY: "made-up-key", "MAX_THINKING_TOKENS": 1}});
    fs::write(home.0.path().join(".claude/settings.json"), settings.to_string()).unwrap();
    assert_eq!(account(Billing::Auto, &home.env(&[])).to_string(), "Anthropic API key");
    let flow = Flow { billing: Billing::Subscription, ..Flow::default() };
    let refusal = invoke_in(&flow, &mut home.env(&[])).unwrap_err();
    assert!(refusal.contains("settings.json"), "{refusal}");
}

#[test]
fn paying_by_key_needs_a_key() {
    let flow = Flow { billing: Billing::ApiKey, ..Flow::default() };
    let refusal = invoke_in(&flow, &mut Home::new().env(&[(KEY, "")])).unwrap_err();
    assert!(refusal.contains("ANTHROPIC_API_KEY is not set"), "{refusal}");
}

#[test]
fn the_fingerprint_follows_the_account_and_not_its_token() {
    let home = Home::new();
    let fingerprint = |name, token| {
        home.log_in(name, token);
        account(Billing::Auto, &home.env(&[])).fingerprint
    };
    assert_eq!(fingerprint("a", "first"), fingerprint("a", "refreshed"));
    assert_ne!(fingerprint("a", "first"), fingerprint("b", "first"));

    let of_key = |key| account(Billing::ApiKey, &home.env(&[(KEY, key)])).fingerprint;
    assert_ne!(of_key("key-one"), of_key("key-two"));
    assert!(of_key("key-one").len() == 12 && !of_key("key-one").contains("key"));
}

#[test]
fn a_login_is_looked_for_only_where_the_environment_points() {
    let (home, elsewhere) = (Home::new(), Home::new());
    home.log_in("a", "token");
    fs::write(elsewhere.0.path().join(".claude.json"), "{torn").unwrap();
    for (variable, label) in [
        (("CLAUDE_CONFIG_DIR", elsewhere.0.path().to_str().unwrap()), "No login or API key found"),
        (("CLAUDE_CODE_USE_BEDROCK", "1"), "Amazon Bedrock"),
        (("CLAUDE_CODE_USE_ANTHROPIC_AWS", "1"), "Claude on AWS"),
        (("CLAUDE_CODE_USE_BEDROCK", "0"), "Claude subscription"),
    ] {
        assert_eq!(account(Billing::Auto, &home.env(&[variable])).to_string(), label);
    }
    assert_eq!(
        account(Billing::Auto, &Environment::default()).to_string(),
        "No login or API key found"
    );
    assert_eq!(reprise_agents::account(Agent::SCRIPTED, &Flow::default(), &home.env(&[])), None);
}
