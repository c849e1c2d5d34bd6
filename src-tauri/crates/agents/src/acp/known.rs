//! The profiles of the ACP agents that we test, and of any other. They differ only in how the agent
//! is started, who pays, and what it needs in a sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::flow::{AgentKind, Billing};
use reprise_core::{Environment, reach};
use serde_json::json;

use super::{Order, adapter, items};
use crate::account::{AccountStatus, Accounts, named};
use crate::args::Args;
use crate::environment::variable;
use crate::install::Install;
use crate::needs::{Conversations, LaunchFolders, SandboxNeeds, StoredLogin};
use crate::profile::{ConfigFolder, Profile};

const HOW_TO_PAY: &str = "Add credit or raise the spend limit with its model's provider.";
const COPILOT_TOKEN: &str = "COPILOT_GITHUB_TOKEN";

pub(crate) const OPENCODE: Profile = Profile {
    kind: AgentKind::OpenCode,
    install: Install::Npm { package: "opencode-ai", program: "opencode" },
    config_folder: Some(ConfigFolder { variable: "XDG_DATA_HOME", overridden_by: &[] }),
    accounts: Some(Accounts {
        status: |billing, env| account(AgentKind::OpenCode, billing, env),
        payer: |_, _, _| None,
        how_to_log_in: "Log in again with `opencode auth login`, or export a valid key for its provider.",
        how_to_pay: HOW_TO_PAY,
    }),
    adapter: adapter(opencode_needs),
    dialect: &items::DIALECT,
};

pub(crate) const COPILOT: Profile = Profile {
    kind: AgentKind::Copilot,
    install: Install::Npm { package: "@github/copilot", program: "copilot" },
    config_folder: Some(ConfigFolder { variable: "COPILOT_HOME", overridden_by: &[COPILOT_TOKEN] }),
    accounts: Some(Accounts {
        status: |billing, env| account(AgentKind::Copilot, billing, env),
        payer: |_, _, _| None,
        how_to_log_in: "Log in again with `copilot login`. A sandbox cannot reach the system's keyring, \
                        so on Linux export COPILOT_GITHUB_TOKEN.",
        how_to_pay: "Raise the budget for premium requests on GitHub, or add credit with its provider.",
    }),
    adapter: adapter(copilot_needs),
    dialect: &items::DIALECT,
};

pub(crate) const GEMINI: Profile = Profile {
    kind: AgentKind::Gemini,
    install: Install::Npm { package: "@google/gemini-cli", program: "gemini" },
    config_folder: Some(ConfigFolder { variable: "GEMINI_CLI_HOME", overridden_by: &[] }),
    accounts: Some(Accounts {
        status: |billing, env| account(AgentKind::Gemini, billing, env),
        payer: |_, _, _| None,
        how_to_log_in: "Log in again by running `gemini` and typing /auth, or export a valid GEMINI_API_KEY.",
        how_to_pay: HOW_TO_PAY,
    }),
    adapter: adapter(gemini_needs),
    dialect: &items::DIALECT,
};

pub(crate) const OTHER: Profile = Profile {
    kind: AgentKind::Acp,
    install: Install::Own,
    config_folder: None,
    accounts: Some(Accounts {
        status: |billing, env| account(AgentKind::Acp, billing, env),
        payer: |_, _, _| None,
        how_to_log_in: "Log in with the agent's own command, or name its key in the profile's `env`.",
        how_to_pay: HOW_TO_PAY,
    }),
    adapter: adapter(|_, _, _| SandboxNeeds::default()),
    dialect: &items::DIALECT,
};

/// The variables with which the agent may be paid by use.
pub(super) fn api_keys(kind: AgentKind) -> &'static [&'static str] {
    match kind {
        AgentKind::OpenCode => &[
            "OPENCODE_API_KEY",
            "ANTHROPIC_API_KEY",
            "OPENAI_API_KEY",
            "OPENROUTER_API_KEY",
            "GEMINI_API_KEY",
            "GOOGLE_GENERATIVE_AI_API_KEY",
        ],
        AgentKind::Copilot => &["COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"],
        AgentKind::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        _ => &[],
    }
}

/// The protocol does not say who pays, so this names all that could.
fn account(kind: AgentKind, billing: Billing, env: &Environment) -> AccountStatus {
    let set = api_keys(kind).iter().filter_map(|key| Some((*key, variable(env, key)?)));
    let (keys, values): (Vec<_>, String) = set.filter(|_| billing != Billing::Subscription).unzip();
    let login = match kind {
        AgentKind::Acp => "The agent's own login".to_owned(),
        _ => format!("{}'s own login", kind.label()),
    };
    named(&[&*login].into_iter().chain(keys).collect::<Vec<_>>().join(" or "), &values)
}

/// Returns the arguments that start the agent, and sets the variables that make it ask.
pub(super) fn prepare(kind: AgentKind, order: &mut Order, env: &mut Environment) -> Vec<String> {
    let mut args = Args::new(&[]);
    match kind {
        AgentKind::OpenCode => {
            args.word("acp");
            // It asks about nothing by default. The user's own rules stay wherever ours would permit all.
            let rules = match (order.policy.only_reads(), order.policy.permits_any_command()) {
                _ if order.policy.permits_all() => json!({}),
                (true, _) => {
                    json!({"bash": "deny", "edit": "deny", "webfetch": "deny", "task": "deny"})
                }
                (false, true) => json!({"webfetch": "ask"}),
                (false, false) => json!({"webfetch": "ask", "bash": "ask"}),
            };
            let own =
                variable(env, "OPENCODE_PERMISSION").and_then(|it| serde_json::from_str(it).ok());
            let mut merged: serde_json::Map<_, _> = own.unwrap_or_default();
            merged.extend(rules.as_object().cloned().unwrap_or_default());
            env.set("OPENCODE_PERMISSION", json!(merged).to_string());
        }
        AgentKind::Copilot | AgentKind::Gemini => {
            args.word("--acp");
            args.model(order.model.take().as_deref());
        }
        _ => {}
    }
    // A worktree is a new folder, in which it would ignore the project's instructions and settings.
    // Those may hold hooks, which a launch that only reads must not run.
    if kind == AgentKind::Gemini && !order.policy.only_reads() {
        env.set("GEMINI_CLI_TRUST_WORKSPACE", "true");
    }
    args.0
}

fn path(pattern: &str, env: &Environment) -> PathBuf {
    reach::expand(pattern, env).unwrap_or_default()
}

fn texts(files: impl IntoIterator<Item = PathBuf>) -> String {
    files.into_iter().flat_map(fs::read_to_string).collect()
}

/// The task's own conversations take the place of the user's.
fn own_conversations(at: PathBuf, folders: Option<LaunchFolders>) -> Vec<Conversations> {
    let kept_in = folders.map(|folders| folders.own_folder.join("acp-sessions"));
    kept_in.map(|kept_in| Conversations { at, kept_in }).into_iter().collect()
}

fn opencode_needs(env: &Environment, checkout: &Path, _: Option<LaunchFolders>) -> SandboxNeeds {
    let (data, config) =
        (path("$XDG_DATA_HOME/opencode", env), path("$XDG_CONFIG_HOME/opencode", env));
    let settings =
        [&*config, checkout].map(|it| [it.join("opencode.json"), it.join("opencode.jsonc")]);
    let inline = variable(env, "OPENCODE_CONFIG_CONTENT").unwrap_or_default();
    let keys = api_keys(AgentKind::OpenCode).join(" ");
    SandboxNeeds {
        prefixes: vec!["OPENCODE_"],
        configuration: format!("{} {inline} {keys}", texts(settings.concat())),
        hidden: ["opencode.db", "opencode.db-wal", "storage"].map(|name| data.join(name)).into(),
        login: Some(StoredLogin {
            file: data.join("auth.json"),
            token: "/openai/refresh",
            stamp: "/openai/expires",
            moved_by: None,
        }),
        reads: vec![data],
        variables: vec![("OPENCODE_DB", "/tmp/opencode.db")],
        ..SandboxNeeds::default()
    }
}

fn copilot_needs(
    env: &Environment,
    checkout: &Path,
    folders: Option<LaunchFolders>,
) -> SandboxNeeds {
    let home = path("$COPILOT_HOME", env);
    SandboxNeeds {
        prefixes: vec!["COPILOT_"],
        configuration: texts([home.join("mcp-config.json"), checkout.join(".mcp.json")]),
        hidden: vec![home.join("command-history-state.json")],
        conversations: own_conversations(home.join("session-state"), folders),
        reread: vec![home.join("config.json")],
        reads: vec![home],
        ..SandboxNeeds::default()
    }
}

fn gemini_needs(
    env: &Environment,
    checkout: &Path,
    folders: Option<LaunchFolders>,
) -> SandboxNeeds {
    let home = path("$GEMINI_CLI_HOME/.gemini", env);
    let uses_cloud = variable(env, "GOOGLE_GENAI_USE_VERTEXAI").is_some();
    let cloud = uses_cloud.then(|| path("$XDG_CONFIG_HOME/gcloud", env));
    SandboxNeeds {
        prefixes: vec!["GEMINI_", if uses_cloud { "GOOGLE_" } else { "GOOGLE_API_KEY" }],
        configuration: texts([home.join("settings.json"), checkout.join(".gemini/settings.json")]),
        hidden: vec![home.join("history")],
        conversations: own_conversations(home.join("tmp"), folders),
        reread: vec![home.join("oauth_creds.json")],
        reads: [home].into_iter().chain(cloud).collect(),
        ..SandboxNeeds::default()
    }
}
