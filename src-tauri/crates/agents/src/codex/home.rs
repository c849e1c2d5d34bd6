//! The few facts that Reprise needs from the CLI's own folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Environment;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::environment;

pub(super) struct Home {
    folder: Option<PathBuf>,
    pub config: Config,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Config {
    pub model_provider: Option<String>,
    pub model_providers: BTreeMap<String, Provider>,
    pub cli_auth_credentials_store: Option<String>,
    pub mcp_servers: BTreeMap<String, IgnoredAny>,
    pub windows: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Provider {
    pub env_key: Option<String>,
    pub requires_openai_auth: bool,
}

/// What `codex login` stored.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Auth {
    pub auth_mode: Option<String>,
    #[serde(rename = "OPENAI_API_KEY")]
    pub api_key: Option<String>,
    pub tokens: Option<Tokens>,
}

/// Only the account's id is read, since the tokens change at every refresh.
#[derive(Deserialize)]
pub(super) struct Tokens {
    pub account_id: Option<String>,
}

impl Home {
    /// Reads the configuration. A file that cannot be read counts as empty, since the CLI reports
    /// the fault itself.
    pub fn of(env: &Environment) -> Self {
        let folder = folder(env);
        let config = toml::from_str(&read(folder.as_deref(), "config.toml")).unwrap_or_default();
        Self { folder, config }
    }

    pub fn sessions(&self) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join("sessions"))
    }

    pub fn auth(&self) -> Auth {
        serde_json::from_str(&read(self.folder.as_deref(), "auth.json")).unwrap_or_default()
    }
}

pub(super) fn folder(env: &Environment) -> Option<PathBuf> {
    environment::folder(env, "CODEX_HOME", ".codex")
}

fn read(folder: Option<&Path>, name: &str) -> String {
    folder.and_then(|folder| fs::read_to_string(folder.join(name)).ok()).unwrap_or_default()
}
