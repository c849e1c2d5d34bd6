//! A real ACP agent, sealed in a sandbox, against its mock model on loopback. Scripts are those of
//! [`claude`](crate::claude).

use std::path::PathBuf;

use serde_json::json;

use crate::Sandbox;
use crate::claude::{Model, tests_folder};

/// The agent under test. `scripts/check-agents` runs the same tests with the other two.
pub fn agent() -> String {
    std::env::var("REPRISE_TEST_AGENT").unwrap_or("copilot".into())
}

/// The tests' own copy of a CLI. `{}` stands for the platform.
fn cli(path: &str) -> PathBuf {
    let os = std::env::consts::OS.replace("macos", "darwin");
    let arch = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let cli = tests_folder().join(path.replace("{}", &format!("{os}-{arch}")));
    assert!(
        cli.exists(),
        "{} is missing: run scripts/test, or scripts/check-agents",
        cli.display()
    );
    cli
}

impl Sandbox {
    /// Puts the agent on PATH with a made-up key, and makes it the app's default.
    pub fn with_acp_agent(self) -> (Self, Model) {
        let (model, agent) =
            (Model::start(self.root().join("chat-model"), "mock_chat.py"), agent());
        let sandbox = match &*agent {
            "copilot" => self.with_copilot(&model.url()),
            "gemini" => self.with_gemini(&model.url()),
            "opencode" => self.with_opencode(&model.url()),
            other => panic!("REPRISE_TEST_AGENT is copilot, gemini or opencode, not `{other}`"),
        }
        .with_pasta();
        sandbox.reprise(&["config", "--app", &format!("agent={agent}")]).success();
        (sandbox, model)
    }

    fn with_copilot(self, url: &str) -> Self {
        self.with_program("copilot", &cli("agents-npm/node_modules/@github/copilot-{}/copilot"))
            .with_var("COPILOT_OFFLINE", "true")
            .with_var("COPILOT_AUTO_UPDATE", "false")
            .with_var("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"))
            .with_var("COPILOT_PROVIDER_API_KEY", "made-up-key")
            .with_var("COPILOT_MODEL", "mock/usual")
    }

    fn with_gemini(self, url: &str) -> Self {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1},
            "model": {"name": "gemini-2.5-pro"},
        });
        self.write(self.home().join(".gemini/settings.json"), &settings.to_string());
        self.with_tool("node")
            .with_program("gemini", &cli("acp-npm/node_modules/.bin/gemini"))
            .with_var("GOOGLE_GEMINI_BASE_URL", url)
            .with_var("GEMINI_API_KEY", "made-up-key")
    }

    fn with_opencode(self, url: &str) -> Self {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": format!("{url}/v1"), "apiKey": "{env:MOCK_API_KEY}"},
            "models": {"usual": {}, "other": {}},
        });
        let config = json!({"model": "mock/usual", "enabled_providers": ["mock"], "provider": {"mock": provider}});
        self.write(self.home().join(".config/opencode/opencode.json"), &config.to_string());
        let switches =
            ["PURE", "DISABLE_MODELS_FETCH", "DISABLE_AUTOUPDATE", "DISABLE_DEFAULT_PLUGINS"];
        let sandbox = switches
            .iter()
            .fold(self, |sandbox, name| sandbox.with_var(&format!("OPENCODE_{name}"), "1"));
        sandbox
            .with_program("opencode", &cli("acp-npm/node_modules/opencode-{}/bin/opencode"))
            .with_var("MOCK_API_KEY", "made-up-key")
            // It would otherwise fetch a package for plugins.
            .with_var("npm_config_registry", url)
    }
}
