//! The real `gh` or `glab`, sealed in a sandbox, against the mock forge on loopback.
//!
//! `tests/mock/mock_forge.py` says which facts a test can set.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::Sandbox;
use crate::claude::tests_folder;
use crate::sandbox::text;

pub const GITHUB: &str = "github";
pub const GITLAB: &str = "gitlab";

/// The mock forge. Dropping it ends it.
pub struct Forge {
    server: Child,
    folder: PathBuf,
    pub site: &'static str,
}

impl Sandbox {
    /// Makes `o/r` on that forge the remote `origin`, with `main` pushed to it and to its fork.
    pub fn with_forge(self, site: &'static str) -> (Self, Forge) {
        let folder = self.root().join("forge");
        self.write(folder.join("facts.json"), "{}");
        let mut mock = Command::new("python3");
        mock.arg("-B")
            .arg(tests_folder().join("mock/mock_forge.py"))
            .arg(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let (mut server, mut port) =
            (mock.spawn().expect("the tests need `python3` on PATH"), String::new());
        BufReader::new(server.stdout.take().unwrap()).read_line(&mut port).unwrap();
        let forge = Forge { server, folder, site };

        self.git(&[
            "config",
            &format!("url.{}/.insteadOf", text(&forge.folder)),
            &forge.address(""),
        ]);
        self.git(&["remote", "add", "origin", &forge.address("o/r.git")]);
        for path in ["o/r.git", "me/r.git"] {
            self.git(&[
                "clone",
                "--quiet",
                "--bare",
                "--template=",
                ".",
                &text(&forge.folder.join(path)),
            ]);
        }
        self.git(&["fetch", "--quiet"]);

        let (program, address) =
            (if site == GITHUB { "gh" } else { "glab" }, format!("127.0.0.1:{}", port.trim()));
        let config = format!(
            "hosts:\n  gitlab.localhost:\n    api_host: {address}\n    api_protocol: http\n    token: made-up\n    user: me\n"
        );
        let _config = self.write(self.home().join(".config/glab-cli/config.yml"), &config);
        #[cfg(unix)]
        fs::set_permissions(_config, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        let own_copy = tests_folder().join("forge-clis/bin").join(program);
        let mut sandbox = if own_copy.exists() {
            self.with_program(program, &own_copy)
        } else {
            self.with_tool(program)
        };
        // `gh` speaks plain HTTP to github.localhost. The mock is the proxy for all, so nothing leaves the machine.
        for name in ["HTTP_PROXY", "HTTPS_PROXY"] {
            sandbox.set_var(name, format!("http://{address}"));
        }
        for (name, value) in [
            ("NO_PROXY", "127.0.0.1"),
            ("GH_TOKEN", "made-up-forge-token"),
            ("DO_NOT_TRACK", "1"),
            ("GH_NO_UPDATE_NOTIFIER", "1"),
            ("GLAB_CHECK_UPDATE", "false"),
            ("GLAB_SEND_TELEMETRY", "false"),
            // A test that wants polls sets a shorter pause.
            ("REPRISE_FOLLOW_EVERY", "1h"),
        ] {
            sandbox.set_var(name, value);
        }
        (sandbox, forge)
    }
}

impl Forge {
    pub fn address(&self, path: &str) -> String {
        format!("git@{}.localhost:{path}", self.site)
    }

    pub fn bare(&self, path: &str) -> PathBuf {
        self.folder.join(format!("{path}.git"))
    }

    /// A null removes the fact.
    pub fn set(&self, key: &str, value: Value) {
        let (path, draft) = (self.folder.join("facts.json"), self.folder.join("facts.draft"));
        let mut facts = read(&path).as_object().unwrap().clone();
        facts.insert(key.to_owned(), value);
        facts.retain(|_, value| !value.is_null());
        fs::write(&draft, Value::from(facts).to_string()).unwrap();
        fs::rename(draft, path).unwrap();
    }

    pub fn pulls(&self) -> Vec<Value> {
        read(&self.folder.join("pulls.json")).as_array().cloned().unwrap_or_default()
    }

    /// How many requests it has answered with this status.
    pub fn answers(&self, status: u16) -> usize {
        let log = fs::read_to_string(self.folder.join("requests.jsonl")).unwrap_or_default();
        log.lines()
            .flat_map(serde_json::from_str::<Value>)
            .filter(|it| it["status"] == status)
            .count()
    }

    /// Commits a file on a branch of `o/r`, as a colleague would from a clone of their own.
    pub fn push(&self, sandbox: &Sandbox, branch: &str, file: &str, content: &str) -> String {
        let clone = self.folder.join("clone");
        let _ = fs::remove_dir_all(&clone);
        sandbox.git(&[
            "clone",
            "--quiet",
            "--branch",
            branch,
            &text(&self.bare("o/r")),
            &text(&clone),
        ]);
        sandbox.write(clone.join(file), content);
        for command in [
            &["add", "."][..],
            &["commit", "--quiet", "-m", "By a colleague"],
            &["push", "--quiet"],
        ] {
            sandbox.git_in(&clone, command);
        }
        sandbox.git_in(&clone, &["rev-parse", "HEAD"])
    }

    pub fn tip(&self, sandbox: &Sandbox, branch: &str) -> String {
        sandbox.git_in(&self.bare("o/r"), &["rev-parse", branch])
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read(path: &Path) -> Value {
    fs::read(path).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
}
