use reprise_core::flow::Billing::{ApiKey, Auto, Subscription};
use reprise_core::flow::{Agent, Flow};

use super::Site;
use crate::invocations::assignment;

const LOGIN: (&str, &str) = (
    "auth.json",
    r#"{"OPENAI_API_KEY": null, "tokens": {"account_id": "a", "access_token": "t"}}"#,
);
const STORED_KEY: (&str, &str) = ("auth.json", r#"{"auth_mode": "apikey", "OPENAI_API_KEY": "k"}"#);
const KEYRING: (&str, &str) = ("config.toml", "cli_auth_credentials_store = 'keyring'");
const PROVIDER: (&str, &str) =
    ("config.toml", "model_provider = 'own'\n[model_providers.own]\nenv_key = 'OWN_KEY'");
const TORN: (&str, &str) = ("auth.json", "{torn");

fn site((file, content): (&str, &str), variable: &str) -> Site {
    let mut site = Site::new();
    site.append(&format!(".codex/{file}"), content);
    site.env.set(variable, "made-up");
    site
}

#[test]
fn the_account_that_is_named_is_the_one_that_the_cli_is_left_with() {
    // The last cell says whether the CLI gets a key, and is `None` if it is not started.
    for (billing, stored, variable, label, gets_key) in [
        (
            Auto,
            LOGIN,
            "CODEX_API_KEY",
            "ChatGPT subscription (CODEX_API_KEY is withheld)",
            Some(false),
        ),
        (Auto, LOGIN, "OPENAI_API_KEY", "ChatGPT subscription", Some(false)),
        (Auto, KEYRING, "OPENAI_API_KEY", "Codex login in the system keyring", Some(false)),
        (Auto, STORED_KEY, "OPENAI_API_KEY", "OpenAI API key", Some(false)),
        (Auto, TORN, "OPENAI_API_KEY", "OpenAI API key", Some(true)),
        (Auto, TORN, "OTHER", "No login or API key found", Some(false)),
        (Auto, PROVIDER, "OWN_KEY", "Codex provider own", Some(false)),
        (Auto, PROVIDER, "OPENAI_API_KEY", "No OWN_KEY for the provider own", Some(false)),
        (ApiKey, LOGIN, "OPENAI_API_KEY", "OpenAI API key", Some(true)),
        (ApiKey, STORED_KEY, "OTHER", "OpenAI API key", Some(false)),
        (ApiKey, LOGIN, "OTHER", "No API key", None),
        (Subscription, TORN, "OPENAI_API_KEY", "No login or API key found", Some(false)),
        (Subscription, STORED_KEY, "OTHER", "No ChatGPT login", None),
        (Subscription, PROVIDER, "OWN_KEY", "No ChatGPT login", None),
    ] {
        let (mut site, case) =
            (site(stored, variable), format!("{billing:?} {stored:?} {variable}"));
        assert_eq!(
            reprise_agents::account(Agent::CODEX, &Flow { billing, ..Flow::default() }, &site.env)
                .unwrap()
                .to_string(),
            label,
            "{case}"
        );
        let started = site.invoke(assignment(&Flow { billing, ..Flow::default() })).ok();
        assert_eq!(started.map(|_| site.env.get("CODEX_API_KEY").is_some()), gets_key, "{case}");
    }
}

#[test]
fn the_fingerprint_follows_the_account_and_not_its_token() {
    let fingerprint = |from: &str, to: &str| {
        let site = site((LOGIN.0, &LOGIN.1.replace(from, to)), "OTHER");
        reprise_agents::account(Agent::CODEX, &Flow::default(), &site.env).unwrap().fingerprint
    };
    assert_eq!(fingerprint("", ""), fingerprint(r#""t""#, r#""refreshed""#));
    assert_ne!(fingerprint("", ""), fingerprint(r#""a""#, r#""b""#));
}
