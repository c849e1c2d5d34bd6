//! Ordinary projects need no `allow`. Their packages come from a registry on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, say};

use crate::piece::{P, piece};
use crate::{agent_task, sh};

/// It ends when its input is closed.
struct Registry(Child, String);

impl Registry {
    fn start(sandbox: &Sandbox) -> Self {
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        let mut server = Command::new("python3");
        server.arg("-B").args([
            tests.join("mock/mock_registry.py"),
            tests.join("wheels"),
            sandbox.shared().join("marks/downloads"),
        ]);
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(server, url)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// The first `setup` downloads. A second task, an agent's shell and the gate find the cache warm.
fn works_everywhere(sandbox: Sandbox, install: &str, test: &str) {
    let (sandbox, model) = sandbox.with_claude();
    sh(&sandbox, "git add .; git commit -qm Project; rm -f $SHARED/marks/downloads");
    let home = || sh(&sandbox, "cd; find . ! -path './.claude*' | sort");
    let before = home();
    let run = |who| format!("{test} && mark passed {who}");
    model.script(
        "b",
        [vec![bash(&format!("{install} && {} && touch b", run("agent"))), say("Done.")]],
    );
    let piece =
        piece().flow("verdict", false).flow("setup", format!("{install} && {}", run("setup")));
    let piece = piece
        .task("a", "mark cold $(cat $SHARED/marks/downloads); rm $SHARED/marks/downloads; touch a")
        .toml();
    sandbox.run(
        P,
        &format!("{piece}{}needs = ['a']\ngate = '{}'", agent_task("b", "claude"), run("gate")),
    );
    sandbox.expect_now(P, "review: a done, b done");

    assert!(
        ["setup", "agent", "gate"]
            .iter()
            .all(|who| sandbox.marks("passed").contains(&(*who).to_owned()))
    );
    assert!(!sandbox.marks("cold")[0].is_empty());
    assert_eq!(sandbox.marks("downloads"), [""; 0]);
    assert_eq!(home(), before);
}

#[test]
fn npm_ci_and_npm_test() {
    let sandbox = Sandbox::new().with_pasta().with_tool("node").with_tool("npm");
    let registry = Registry::start(&sandbox);
    let settings = format!("registry={}/npm/\naudit=false\nupdate-notifier=false\n", registry.1);
    sandbox.write(sandbox.home().join(".npmrc"), &settings);
    sandbox.write(".gitignore", "node_modules\n");
    sandbox.write("package.json", r#"{"dependencies": {"greet": "1.0.0"}, "scripts": {"test": "node -e \"require('greet')\""}}"#);
    sh(&sandbox, "npm install --package-lock-only");
    works_everywhere(sandbox, "npm ci", "npm test");
}

#[test]
fn a_virtual_environment_with_pytest() {
    let sandbox = Sandbox::new().with_pasta().with_tool("python3");
    let registry = Registry::start(&sandbox);
    let settings = format!(
        "[global]\nno-index = true\nfind-links = {}/wheels/\ntrusted-host = 127.0.0.1\ndisable-pip-version-check = true\n",
        registry.1
    );
    sandbox.write(sandbox.home().join(".config/pip/pip.conf"), &settings);
    sandbox.write(".gitignore", ".venv\n__pycache__\n");
    sandbox.write("test_it.py", "def test_it(tmp_path):\n    (tmp_path / 'a').touch()\n");
    works_everywhere(
        sandbox,
        "python3 -m venv .venv && .venv/bin/pip install pytest",
        ".venv/bin/pytest",
    );
}

#[test]
fn cargo_test() {
    let toolchain = Path::new(env!("CARGO")).parent().unwrap();
    let sandbox =
        ["cc", "as", "ld"].into_iter().fold(Sandbox::new().with_pasta(), Sandbox::with_tool);
    let sandbox = ["cargo", "rustc"]
        .iter()
        .fold(sandbox, |it, name| it.with_program(name, &toolchain.join(name)));
    let registry = Registry::start(&sandbox);
    let settings = format!(
        "source.crates-io.replace-with = 'mock'\nsource.mock.registry = 'sparse+{}/cargo/'\n",
        registry.1
    );
    sandbox.write(sandbox.home().join(".cargo/config.toml"), &settings);
    sandbox.write(".gitignore", "target\n");
    sandbox.write(
        "Cargo.toml",
        "[package]\nname = 'project'\nedition = '2021'\n[dependencies]\ngreet = '1'\n",
    );
    sandbox.write("src/lib.rs", "#[test]\nfn it() { greet::greet() }\n");
    sh(&sandbox, "cargo generate-lockfile");
    works_everywhere(sandbox, "cargo fetch", "cargo test --lib");
}
