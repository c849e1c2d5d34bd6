//! Decides which account pays. `codex exec` prefers CODEX_API_KEY to its own login, and ignores
//! OPENAI_API_KEY.

use reprise_core::Environment;
use reprise_core::flow::Billing;

use super::home::Home;
use crate::account::{AccountStatus, Ask, Payer, missing, missing_for, named, of_payer};
use crate::environment::variable;

const API_KEY: &str = "CODEX_API_KEY";
const COMMON_KEY: &str = "OPENAI_API_KEY";
pub(super) const LOGIN_TOKEN: &str = "CODEX_ACCESS_TOKEN";
const BY_KEY: &str = "OpenAI API key";
const SUBSCRIPTION: &str = "ChatGPT subscription";

pub(super) fn apply(billing: Billing, home: &Home, env: &mut Environment) -> Result<(), String> {
    let (provider, has_login) = (provider(home, env), login(home, env).is_some());
    match billing {
        Billing::Subscription => match provider.or_else(|| stored_key(home).filter(|_| !has_login))
        {
            None => env.remove(API_KEY),
            Some(AccountStatus { name, .. }) => {
                return Err(format!(
                    "`billing` is `subscription`, but Codex is set up to be paid by use ({name}). \
                     Sign in to ChatGPT with `codex login`, or set `billing` to `auto`."
                ));
            }
        },
        _ if provider.is_some() => {}
        Billing::Auto if has_login => env.remove(API_KEY),
        _ if variable(env, API_KEY).is_some() => {}
        _ if stored_key(home).is_some() && !has_login => {}
        _ => match variable(env, COMMON_KEY).map(str::to_owned) {
            Some(key) => env.set(API_KEY, key),
            None if billing == Billing::Auto => {}
            None => {
                return Err(format!(
                    "`billing` is `api-key`, but neither {API_KEY} nor {COMMON_KEY} is set. Export \
                     one and resume the piece from that shell, or set `billing` to `auto`."
                ));
            }
        },
    }
    Ok(())
}

pub(super) fn account(billing: Billing, inherited: &Environment) -> AccountStatus {
    let (home, mut env) = (Home::of(inherited), inherited.clone());
    if apply(billing, &home, &mut env).is_err() {
        return missing_for(billing, "No ChatGPT login");
    }
    let payer = provider(&home, &env)
        .or_else(|| variable(&env, API_KEY).map(|key| named(BY_KEY, key)))
        .or_else(|| login(&home, &env))
        .or_else(|| stored_key(&home));
    of_payer(payer, API_KEY, inherited, &env)
}

/// Asks the CLI who pays. Only it can tell what kind of login is in the system's keyring.
pub(super) fn payer(billing: Billing, inherited: &Environment, ask: Ask) -> Option<Payer> {
    let (home, mut env) = (Home::of(inherited), inherited.clone());
    apply(billing, &home, &mut env).ok()?;
    let is_doubtful = provider(&home, &env).is_none() && variable(&env, API_KEY).is_none();
    let said = is_doubtful.then(|| ask(&["login", "status"], &env))??;
    let (label, pays_by_use) = [("API key", (BY_KEY, true)), ("ChatGPT", (SUBSCRIPTION, false))]
        .into_iter()
        .find(|(words, _)| said.contains(words))?
        .1;
    Some(Payer { label: label.to_owned(), pays_by_use })
}

/// The account of a `model_provider` that brings its own credential, or needs none.
fn provider(home: &Home, env: &Environment) -> Option<AccountStatus> {
    let name = home.config.model_provider.as_deref().filter(|name| *name != "openai")?;
    let provider = home.config.model_providers.get(name);
    if provider.is_some_and(|provider| provider.requires_openai_auth) {
        return None;
    }
    let key_name = provider.and_then(|provider| provider.env_key.as_deref());
    Some(match key_name.map(|key_name| (key_name, variable(env, key_name))) {
        Some((key_name, None)) => missing(&format!("No {key_name} for the provider {name}")),
        key => named(&format!("Codex provider {name}"), key.and_then(|key| key.1).unwrap_or("")),
    })
}

fn login(home: &Home, env: &Environment) -> Option<AccountStatus> {
    if let Some(token) = variable(env, LOGIN_TOKEN) {
        return Some(named(SUBSCRIPTION, token));
    }
    let auth = home.auth();
    // The keyring is not opened, so a login there is taken on trust.
    let in_keyring = auth.api_key.is_none()
        && matches!(home.config.cli_auth_credentials_store.as_deref(), Some("keyring" | "auto"));
    match auth.tokens.filter(|_| auth.auth_mode.as_deref() != Some("apikey")) {
        Some(tokens) => Some(named(SUBSCRIPTION, &tokens.account_id.unwrap_or_default())),
        None => in_keyring.then(|| named("Codex login in the system keyring", "")),
    }
}

fn stored_key(home: &Home) -> Option<AccountStatus> {
    home.auth().api_key.map(|key| named(BY_KEY, &key))
}
