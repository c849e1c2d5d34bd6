//! What Claude Code needs in a sandbox.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Environment;
use reprise_core::reach::{self, mentions};
use serde_json::Value;

use super::config_folder;
use crate::environment::{home, variable};
use crate::needs::{Conversations, LaunchFolders, SandboxNeeds, StoredLogin};

pub(super) const LOGIN_FOLDER: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
const MANAGED_SETTINGS: &str = "/etc/claude-code/managed-settings.json";
const PROJECT_SETTINGS: [&str; 3] =
    [".mcp.json", ".claude/settings.json", ".claude/settings.local.json"];
/// The CLI cuts a longer name short, and adds a hash of its own.
const LONGEST_FOLDER_NAME: usize = 200;

/// For each cloud: the variables that select it, the prefixes of its own variables, and its folder.
const CLOUDS: [(&str, &[&str], &str); 3] = [
    (
        "CLAUDE_CODE_USE_BEDROCK CLAUDE_CODE_USE_MANTLE CLAUDE_CODE_USE_ANTHROPIC_AWS",
        &["AWS_"],
        "~/.aws",
    ),
    (
        "CLAUDE_CODE_USE_VERTEX CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
        &["GOOGLE_", "CLOUDSDK_"],
        "$XDG_CONFIG_HOME/gcloud",
    ),
    ("CLAUDE_CODE_USE_FOUNDRY", &["AZURE_"], "~/.azure"),
];

pub(super) fn of(
    env: &Environment,
    checkout: &Path,
    folders: Option<LaunchFolders>,
) -> SandboxNeeds {
    let config = config_folder(env).unwrap_or_default();
    let state = Path::new(variable(env, "CLAUDE_CONFIG_DIR").or(home(env)).unwrap_or_default())
        .join(".claude.json");
    let settings = [config.join("settings.json"), MANAGED_SETTINGS.into()]
        .into_iter()
        .chain(PROJECT_SETTINGS.map(|it| checkout.join(it)));
    let configuration =
        String::from_iter(settings.flat_map(fs::read_to_string)) + &servers_in(&state, checkout);
    let login =
        variable(env, LOGIN_FOLDER).map_or(config.clone(), PathBuf::from).join(".credentials.json");
    let mut needs = SandboxNeeds {
        prefixes: vec!["ANTHROPIC_", "CLAUDE_"],
        reads: [
            vec![config.clone(), state.clone()],
            reach::paths("$XDG_CONFIG_HOME/anthropic", env),
        ]
        .concat(),
        hidden: vec![config.join("projects"), config.join("history.jsonl")],
        conversations: folders
            .map(|folders| conversations(&config, folders.folder))
            .into_iter()
            .collect(),
        reread: vec![state],
        login: Some(StoredLogin {
            file: login,
            token: "/claudeAiOauth/refreshToken",
            stamp: "/claudeAiOauth/expiresAt",
            moved_by: Some(LOGIN_FOLDER),
        }),
        ..SandboxNeeds::default()
    };
    for (switches, prefixes, folder) in CLOUDS {
        if switches
            .split(' ')
            .any(|name| variable(env, name).is_some() || mentions(&configuration, name))
        {
            needs.prefixes.extend(prefixes);
            needs.reads.extend(reach::paths(folder, env));
        }
    }
    SandboxNeeds { configuration, ..needs }
}

/// The MCP servers in the CLI's state file. The rest of the file is left out, since it holds
/// prompts, which may mention any variable.
fn servers_in(state: &Path, checkout: &Path) -> String {
    let state: Value =
        fs::read(state).ok().and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
    format!(
        "{} {}",
        state["mcpServers"],
        state["projects"][&*checkout.to_string_lossy()]["mcpServers"]
    )
}

fn conversations(config: &Path, folder: &Path) -> Conversations {
    let plain = |unit: u16| {
        u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from)
    };
    let name: String = folder.to_string_lossy().encode_utf16().map(plain).collect();
    let at =
        config.join("projects").join(if name.len() > LONGEST_FOLDER_NAME { "" } else { &name });
    Conversations { kept_in: at.clone(), at }
}
