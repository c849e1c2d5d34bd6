//! The real Codex CLI, sealed in a sandbox, against its mock model on loopback. Scripts are those
//! of [`claude`](crate::claude), with the steps below for calls and errors.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::Sandbox;
use crate::claude::{Model, tests_folder};

/// The tests' own copy of the CLI. It is taken from its platform's package, which needs no Node.
pub fn cli() -> PathBuf {
    let os = std::env::consts::OS.replace("macos", "darwin").replace("windows", "win32");
    let arch = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let package = format!("agents-npm/node_modules/@openai/codex-{os}-{arch}/vendor");
    let mut targets = std::fs::read_dir(tests_folder().join(package))
        .expect("Codex is not installed: run `npm ci --ignore-scripts` in tests/agents-npm");
    let target = targets.next().unwrap().unwrap().path();
    target.join("bin").join(format!("codex{}", std::env::consts::EXE_SUFFIX))
}

impl Sandbox {
    /// Puts `codex` on PATH, with a made-up key. It retries no API error, and its sandbox does not
    /// let it write in `/tmp`, where the whole test lives.
    pub fn with_codex(self) -> (Self, Model) {
        let model = Model::start(self.root().join("codex-model"), "mock_responses.py");
        let url = model.url();
        let config = format!(
            "model = 'mock-model'
             model_provider = 'mock'
             chatgpt_base_url = '{url}/'
             check_for_update_on_startup = false
             analytics.enabled = false
             features = {{ plugins = false, apps = false, shell_snapshot = false }}
             skills.bundled.enabled = false
             sandbox_workspace_write.exclude_slash_tmp = true

             [model_providers.mock]
             name = 'mock'
             base_url = '{url}/v1'
             requires_openai_auth = true
             request_max_retries = 0
             stream_max_retries = 0
             "
        );
        self.write(self.home().join(".codex/config.toml"), &config);
        (
            self.with_pasta()
                .with_var("CODEX_API_KEY", "made-up-key")
                .with_program("codex", &cli()),
            model,
        )
    }
}

/// The CLI waits for it for as long as it can.
pub fn shell(command: &str) -> Value {
    json!({"tool": "exec_command", "input": {"cmd": command, "yield_time_ms": 30_000}})
}

/// One of OpenAI's own, to which the CLI offers its tools only through [`scripted_shell`].
pub const OWN_MODEL: &str = "gpt-6.3-astra";

pub fn scripted_shell(command: &str) -> Value {
    let call = format!("await tools.exec_command({{cmd: {}}})", json!(command));
    json!({"code": format!("text(({call}).output);")})
}

/// Adds a line to the file, and commits all that has changed.
pub fn commit(path: &str) -> Value {
    shell(&format!("echo work >> {path} && git add -A && git commit -qm 'Add {path}'"))
}

/// A structured answer.
pub fn answer(answer: Value) -> Value {
    json!({"text": answer.to_string()})
}

pub fn http_error(status: u16, code: &str, message: &str) -> Value {
    json!({"status": status, "error": {"type": code, "code": code, "message": message}})
}

/// One that ends a stream which had begun well.
pub fn stream_error(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

/// The time is in seconds since the epoch.
pub fn usage_limit(resets_at: u64) -> Value {
    json!({
        "status": 429,
        "error": {"type": "usage_limit_reached", "plan_type": "plus", "resets_at": resets_at},
        "headers": {
            "x-codex-primary-used-percent": "100",
            "x-codex-primary-window-minutes": "300",
            "x-codex-primary-reset-at": resets_at.to_string(),
        },
    })
}
