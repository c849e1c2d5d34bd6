//! Decides which account pays. The CLI prefers an API key in its environment to its own login, so a
//! subscriber whose shell exports a key would be billed by use without notice.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use reprise_core::Environment;
use reprise_core::flow::Billing;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::config_folder;
use crate::account::{AccountStatus, Ask, Payer, missing_for, named, of_payer};
use crate::environment::{home, variable};

const API_KEY: &str = "ANTHROPIC_API_KEY";
const GATEWAY_TOKEN: &str = "ANTHROPIC_AUTH_TOKEN";
const BASE_URL: &str = "ANTHROPIC_BASE_URL";
pub(super) const LOGIN_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
const SUBSCRIPTION: &str = "Claude subscription";

/// The variable that selects a cloud, its name, and the variable that names the account there.
const CLOUDS: [(&str, &str, &str); 6] = [
    ("CLAUDE_CODE_USE_BEDROCK", "Amazon Bedrock", "AWS_PROFILE"),
    ("CLAUDE_CODE_USE_VERTEX", "Google Vertex AI", "ANTHROPIC_VERTEX_PROJECT_ID"),
    ("CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry", "ANTHROPIC_FOUNDRY_RESOURCE"),
    ("CLAUDE_CODE_USE_MANTLE", "Amazon Bedrock", "AWS_PROFILE"),
    ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "Claude on AWS", "ANTHROPIC_AWS_WORKSPACE_ID"),
    (
        "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        "Claude on Google Cloud",
        "ANTHROPIC_GOOGLE_CLOUD_PROJECT",
    ),
];

pub(super) fn apply(billing: Billing, env: &mut Environment) -> Result<(), String> {
    match billing {
        Billing::Auto if login(env).is_some() && !has_own_gateway(env) => env.remove(API_KEY),
        Billing::Auto => {}
        Billing::Subscription if has_own_gateway(env) => {
            return Err(format!(
                "`billing` is `subscription`, but {BASE_URL} names a gateway that has a key of its own, \
                 and your login would be sent there. Unset it, or set `billing` to `auto`."
            ));
        }
        Billing::Subscription => {
            let clouds = CLOUDS.map(|cloud| cloud.0);
            [API_KEY, GATEWAY_TOKEN].iter().chain(&clouds).for_each(|name| env.remove(name));
            if let Some(AccountStatus { name, .. }) = paid_by_use(env) {
                return Err(format!(
                    "`billing` is `subscription`, but Claude Code's own settings.json has it paid \
                     by use ({name}). Take that out, or set `billing` to `auto`."
                ));
            }
        }
        Billing::ApiKey if paid_by_use(env).is_some() => env.remove(LOGIN_TOKEN),
        Billing::ApiKey => {
            return Err(format!(
                "`billing` is `api-key`, but {API_KEY} is not set. Export it and resume the piece \
                 from that shell, or set `billing` to `auto`."
            ));
        }
    }
    Ok(())
}

/// Whether a gateway with its own key is set. Withholding that key would send the user's login to
/// the gateway.
fn has_own_gateway(env: &Environment) -> bool {
    let is_gateway = |url: &str| url.trim_end_matches('/') != "https://api.anthropic.com";
    variable(env, BASE_URL).is_some_and(is_gateway)
        && [API_KEY, GATEWAY_TOKEN].iter().any(|key| variable(env, key).is_some())
}

/// Asks the CLI who pays. Only it knows of a login in the Keychain, a profile, federation and
/// managed settings.
pub(super) fn payer(billing: Billing, inherited: &Environment, ask: Ask) -> Option<Payer> {
    let mut env = inherited.clone();
    apply(billing, &mut env).ok().filter(|()| paid_by_use(&env).is_none())?;
    let status: serde_json::Value = serde_json::from_str(&ask(&["auth", "status"], &env)?).ok()?;
    let field = |name: &str| status[name].as_str().unwrap_or_default();
    let label = match (field("authMethod"), field("apiKeySource")) {
        ("" | "none", _) => return None,
        ("claude.ai" | "oauth_token", "") => {
            return Some(Payer { label: SUBSCRIPTION.into(), pays_by_use: false });
        }
        ("third_party", _) => format!("Claude through {}", field("apiProvider")),
        (_, "/login managed key") => "Claude Console login".to_owned(),
        (method, "") => format!("Anthropic API ({method})"),
        (_, source) => format!("API key from {source}"),
    };
    Some(Payer { label, pays_by_use: true })
}

pub(super) fn account(billing: Billing, inherited: &Environment) -> AccountStatus {
    let mut env = inherited.clone();
    if apply(billing, &mut env).is_err() {
        return missing_for(billing, "No usable login");
    }
    let payer = paid_by_use(&env).or_else(|| login(&env));
    of_payer(payer, API_KEY, inherited, &env)
}

/// The account that is billed by use, if there is one. The candidates are tried in the CLI's order
/// of preference, and it prefers each to a login.
fn paid_by_use(inherited: &Environment) -> Option<AccountStatus> {
    let settings =
        config_folder(inherited).map(|folder| ConfigFile::read(&folder.join("settings.json")));
    let ConfigFile { env: own, api_key_helper, .. } = settings.unwrap_or_default();
    // The variables in its settings win over those that it inherits, and cannot be withheld.
    let mut env = inherited.clone();
    for (name, value) in own {
        env.set(&name, value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    }
    let env = &env;
    let is_on = |name| variable(env, name).is_some_and(|value| !matches!(value, "0" | "false"));
    if let Some((_, label, owner)) = CLOUDS.iter().find(|cloud| is_on(cloud.0)) {
        return Some(named(label, env.get(owner).unwrap_or_default()));
    }
    let gateway = variable(env, GATEWAY_TOKEN).map(|token| named("API gateway token", token));
    gateway
        .or_else(|| variable(env, API_KEY).map(|key| named("Anthropic API key", key)))
        .or_else(|| api_key_helper.map(|helper| named("API key from apiKeyHelper", &helper)))
}

fn login(env: &Environment) -> Option<AccountStatus> {
    if let Some(token) = variable(env, LOGIN_TOKEN) {
        return Some(named(SUBSCRIPTION, token));
    }
    let state_folder = variable(env, "CLAUDE_CONFIG_DIR").or_else(|| home(env))?;
    let state = ConfigFile::read(&Path::new(state_folder).join(".claude.json"));
    let label = if state.primary_api_key.is_some() { "Claude Console login" } else { SUBSCRIPTION };
    // The ids identify the account, since stored tokens change at every refresh and on macOS are in
    // the Keychain.
    match state.oauth_account {
        Some(ids) => Some(named(label, &format!("{} {}", ids.account_uuid, ids.organization_uuid))),
        None => {
            let tokens = ConfigFile::read(&config_folder(env)?.join(".credentials.json"));
            tokens.claude_ai_oauth.or(state.primary_api_key).map(|_| named(label, ""))
        }
    }
}

/// The few fields of the CLI's own files that tell who pays.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ConfigFile {
    oauth_account: Option<AccountIds>,
    primary_api_key: Option<IgnoredAny>,
    claude_ai_oauth: Option<IgnoredAny>,
    api_key_helper: Option<String>,
    #[serde(default)]
    env: BTreeMap<String, serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AccountIds {
    account_uuid: String,
    organization_uuid: String,
}

impl ConfigFile {
    fn read(path: &Path) -> Self {
        let file = File::open(path).ok();
        file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok()).unwrap_or_default()
    }
}
