//! The real Claude Code CLI, sealed in a sandbox, against the mock model on loopback.
//!
//! ```no_run
//! # use reprise_testkit::{Sandbox, claude::{commit, overloaded, say}};
//! let (sandbox, model) = Sandbox::new().with_claude();
//! model.script("flaky", [vec![overloaded()], vec![commit("a.txt"), say("Done.")]]);
//! sandbox.run("p", "[[task]]\nid = 'a'\nbrief = 'Add a file. @script flaky'");
//! ```
//!
//! `tests/mock/mock_model.py` says how a brief picks its script and what a step can be.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::sandbox::text;
use crate::{Run, Sandbox};

pub(crate) fn tests_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The tests' own copy of the CLI. It is taken from its platform's package, which needs neither
/// Node nor an install script.
pub fn cli() -> PathBuf {
    let os = std::env::consts::OS.replace("macos", "darwin").replace("windows", "win32");
    let arch = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    let package = format!("agents-npm/node_modules/@anthropic-ai/claude-code-{os}-{arch}");
    let cli = tests_folder().join(package).join(format!("claude{}", std::env::consts::EXE_SUFFIX));
    assert!(cli.exists(), "Claude Code is not installed: run `npm ci` in tests/agents-npm");
    cli
}

impl Sandbox {
    /// Puts `claude` on PATH, with a made-up key. It retries no API error.
    pub fn with_claude(self) -> (Self, Model) {
        let (sandbox, model) = self.with_model();
        (sandbox.with_program("claude", &cli()), model)
    }

    /// As [`with_claude`](Self::with_claude), with a made-up login in place of the key.
    pub fn with_subscription(self) -> (Self, Model) {
        let (sandbox, model) = self.with_var("CLAUDE_CODE_OAUTH_TOKEN", "made-up").with_claude();
        (sandbox.without_var("ANTHROPIC_API_KEY"), model)
    }

    /// As [`with_claude`](Self::with_claude), but no gateway is named. The mock is the CLI's proxy,
    /// and answers for the provider's own hosts.
    pub fn with_claude_by_proxy(self) -> (Self, Model) {
        let (sandbox, model) = self.with_claude();
        let mut openssl = Command::new("openssl");
        openssl.current_dir(&model.folder).args(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem \
             -subj /CN=mock -addext subjectAltName=DNS:*.anthropic.com,DNS:*.claude.com,DNS:claude.ai"
                .split(' '),
        );
        Run::of(&mut openssl).success();
        let certificate = sandbox.home().join("mock.pem");
        fs::copy(model.folder.join("cert.pem"), &certificate).unwrap();
        let sandbox = sandbox
            .without_var("ANTHROPIC_BASE_URL")
            .with_var("HTTPS_PROXY", model.url())
            .with_var("NODE_EXTRA_CA_CERTS", text(&certificate));
        (sandbox, model)
    }

    /// As [`with_claude`](Self::with_claude), but the CLI is not on PATH.
    pub fn with_model(self) -> (Self, Model) {
        let model = Model::start(self.root().join("model"), "mock_model.py");
        let (config, temporary) = (self.home().join(".claude"), self.root().join("tmp"));
        let sandbox = self
            .with_pasta()
            .with_var("ANTHROPIC_API_KEY", "made-up-key")
            .with_var("ANTHROPIC_BASE_URL", model.url())
            .with_var("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .with_var("CLAUDE_CODE_MAX_RETRIES", "0")
            .with_var("CLAUDE_CODE_TMPDIR", text(&temporary))
            .with_var("CLAUDE_CONFIG_DIR", text(&config))
            .with_var("DISABLE_AUTOUPDATER", "1")
            .with_var("XDG_RUNTIME_DIR", text(&temporary));
        (sandbox, model)
    }
}

/// The mock model API. Dropping it ends it.
pub struct Model {
    server: Child,
    folder: PathBuf,
    port: u16,
}

impl Model {
    pub(crate) fn start(folder: PathBuf, mock: &str) -> Self {
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("scripts.json"), "{}").unwrap();
        let mut server = Command::new("python3")
            .arg("-B")
            .arg(tests_folder().join("mock").join(mock))
            .args([folder.join("scripts.json"), "--log".into(), folder.join("requests.jsonl")])
            .arg("--until-eof")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the tests need `python3` on PATH");
        let mut port = String::new();
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut port).unwrap();
        Self { server, folder, port: port.trim().parse().expect("the mock prints its port") }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// From now on a login's first access token is refused.
    pub fn expire_login(&self) {
        fs::write(self.folder.join("expired"), "").unwrap();
    }

    /// The one refresh token that is still good.
    pub fn refresh_token(&self) -> String {
        let generation = fs::read_to_string(self.folder.join("generation"));
        format!("refresh-{}", generation.as_deref().unwrap_or("0"))
    }

    /// Sets the steps of each launch that is told `@script NAME`. The last step of a launch, and
    /// the last launch, repeat. With `@script NAME#KEY` the count goes on across conversations.
    pub fn script(&self, name: &str, launches: impl IntoIterator<Item = Vec<Value>>) {
        let (path, draft) = (self.folder.join("scripts.json"), self.folder.join("draft.json"));
        let mut scripts: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        scripts[name] = launches.into_iter().collect();
        fs::write(&draft, scripts.to_string()).unwrap();
        fs::rename(draft, path).unwrap();
    }

    /// The requests that this script has answered, oldest first.
    pub fn requests(&self, script: &str) -> Vec<Request> {
        let log = fs::read_to_string(self.folder.join("requests.jsonl")).unwrap_or_default();
        let lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        let logged = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
        logged.filter(|request| request["script"] == script).map(Request::from_log).collect()
    }

    #[track_caller]
    pub fn last_request(&self, script: &str) -> Request {
        self.requests(script).pop().expect("the script has had a request")
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub conversation: String,
    pub model: String,
    /// Whether it was paid for by an API key, not by a login.
    pub has_api_key: bool,
    /// What carried the credential, or for Codex the credential itself.
    pub credentials: Vec<String>,
    /// The names of the tools that the model was offered.
    pub tools: Vec<String>,
    /// Each content block on a new line, after its role and type: `user/text: ...`.
    pub history: String,
}

impl Request {
    fn from_log(logged: Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let list = |field: &str| logged[field].as_array().unwrap().iter().map(text);
        Self {
            conversation: text(&logged["session"]),
            model: text(&logged["model"]),
            has_api_key: list("credential").any(|header| header == "x-api-key"),
            credentials: list("credential").collect(),
            tools: list("tools").collect(),
            history: list("history").collect::<Vec<_>>().join("\n"),
        }
    }

    #[track_caller]
    pub fn expect(&self, words: &[&str]) -> &Self {
        for words in words {
            assert!(self.history.contains(words), "`{words}` is not in:\n{}", self.history);
        }
        self
    }
}

pub fn say(text: &str) -> Value {
    json!({"text": text})
}

pub fn bash(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command, "description": "Run a command"}})
}

/// `path` is relative to the worktree.
pub fn write(path: &str, content: &str) -> Value {
    json!({"tool": "Write", "input": {"file_path": path, "content": content}})
}

/// Adds a line to the file, and commits all that has changed.
pub fn commit(path: &str) -> Value {
    bash(&format!("echo work >> {path} && git add -A && git commit -qm 'Add {path}'"))
}

/// The step, with more of the mock's keys: `with(say("Hi."), json!({"delay": 1}))`.
pub fn with(mut step: Value, keys: Value) -> Value {
    step.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    step
}

pub fn api_error(status: u16, kind: &str, message: &str) -> Value {
    json!({"status": status, "error": {"type": kind, "message": message}})
}

pub fn overloaded() -> Value {
    api_error(529, "overloaded_error", "Overloaded")
}

pub fn content_filter() -> Value {
    api_error(400, "invalid_request_error", "Output blocked by content filtering policy")
}

pub fn unauthorized() -> Value {
    api_error(401, "authentication_error", "invalid x-api-key")
}

pub fn rate_limited() -> Value {
    api_error(429, "rate_limit_error", "This request would exceed your account's rate limit.")
}

/// Only a subscriber's CLI takes this for a usage limit. The time is in seconds since the epoch.
pub fn usage_limit(resets_at: u64) -> Value {
    let headers = [
        ("status", "rejected".to_owned()),
        ("representative-claim", "five_hour".to_owned()),
        ("reset", resets_at.to_string()),
        ("5h-reset", resets_at.to_string()),
        ("5h-utilization", "1.0".to_owned()),
    ];
    let header = |(name, value)| (format!("anthropic-ratelimit-unified-{name}"), value);
    with(rate_limited(), json!({"headers": Value::from_iter(headers.map(header))}))
}
