//! Piece files in a few words, and the questions that many tests ask of a piece.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use reprise_testkit::{Run, Sandbox};
use serde_json::Value;

/// The name of the piece, where a test has only one.
pub const P: &str = "p";

/// Leaves a commit, a deletion, a staged file that was edited again, a link and new files.
pub const EVERY_CHANGE: &str = r"echo c > committed; git add committed; git commit -qm work
    echo s > staged; git add staged; echo edited > staged; rm README.md; ln -s nowhere link
    echo u > untracked; printf '\0\1\2' > binary; chmod +x binary";

#[derive(Clone)]
pub struct Piece {
    name: &'static str,
    head: String,
    flow: String,
    tasks: String,
}

pub fn piece() -> Piece {
    Piece { name: P, head: String::new(), flow: String::new(), tasks: String::new() }
}

impl Piece {
    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub fn base(mut self, base: &str) -> Self {
        assign(&mut self.head, "base", base);
        self
    }

    pub fn flow(mut self, key: &str, value: impl Into<Value>) -> Self {
        assign(&mut self.flow, key, value);
        self
    }

    /// For harm that a task can do only with the sandbox off.
    pub fn unconfined(self) -> Self {
        self.flow("sandbox", "off")
    }

    pub fn task(mut self, id: &str, command: &str) -> Self {
        self.tasks.push_str("[[task]]\n");
        self.with("id", id).with("command", command)
    }

    /// A task that marks its id and writes the file `ID.txt`.
    pub fn writer(self, id: &str) -> Self {
        self.task(id, &format!("mark {id}; echo {id} > {id}.txt"))
    }

    /// A writer that first waits for its id to be released.
    pub fn held(self, id: &str) -> Self {
        self.task(id, &format!("hold {id}; echo {id} > {id}.txt"))
    }

    /// A writer that fails after its write, until its id is released.
    pub fn failing(self, id: &str) -> Self {
        self.task(id, &format!("mark {id}; echo {id} > {id}.txt; released {id}"))
    }

    /// Sets a key of the last task.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        assign(&mut self.tasks, key, value);
        self
    }

    pub fn needs(self, id: &str) -> Self {
        self.with("needs", [id])
    }

    #[track_caller]
    pub fn run(&self, sandbox: &Sandbox) -> Run {
        sandbox.run(self.name, &self.toml())
    }

    #[track_caller]
    pub fn start(&self, sandbox: &Sandbox) {
        sandbox.start(self.name, &self.toml());
    }

    /// Starts the piece, and checks the states that it comes to rest in.
    #[track_caller]
    pub fn ends(&self, sandbox: &Sandbox, states: &str) -> Value {
        self.start(sandbox);
        sandbox.expect_at_rest(self.name, states)
    }

    pub fn toml(&self) -> String {
        format!("{}[flow]\n{}{}", self.head, self.flow, self.tasks)
    }
}

/// JSON's strings, numbers and arrays are TOML's too.
fn assign(table: &mut String, key: &str, value: impl Into<Value>) {
    writeln!(table, "{key} = {}", value.into()).unwrap();
}

/// Runs a command that must be accepted. Its words are split at spaces.
#[track_caller]
pub fn act(sandbox: &Sandbox, command: &str) {
    attempt(sandbox, command).success();
}

/// Runs a command again. It may be accepted or refused; the test checks that nothing came of it.
#[track_caller]
pub fn repeat(sandbox: &Sandbox, command: &str) {
    let run = attempt(sandbox, command);
    if run.code != 0 {
        run.refused("not_offered");
    }
}

#[track_caller]
pub fn attempt(sandbox: &Sandbox, command: &str) -> Run {
    sandbox.reprise(&command.split(' ').chain(["--yes", "--json"]).collect::<Vec<_>>())
}

#[track_caller]
pub fn attempts(sandbox: &Sandbox, id: &str) -> Vec<Value> {
    sandbox.task(P, id)["attempts"].as_array().unwrap().clone()
}

#[track_caller]
pub fn worktree(sandbox: &Sandbox, id: &str) -> PathBuf {
    sandbox.task(P, id)["worktree"].as_str().expect("the task has a worktree").into()
}

/// All of how a checkout stands: HEAD, the index, and each file's mode and content.
#[track_caller]
pub fn standing(sandbox: &Sandbox, folder: &Path) -> String {
    let script = r#"git rev-parse HEAD; git ls-files --stage; git status --porcelain -uall
        export GIT_INDEX_FILE="$HOME/index"; rm -f "$HOME/index"; git add -A; git ls-files --stage"#;
    Run::of(sandbox.command("sh").args(["-ec", script]).current_dir(folder)).success().stdout
}

/// The text of each of the piece's events, one a line.
#[track_caller]
pub fn events(sandbox: &Sandbox) -> String {
    let events = sandbox.reprise(&["events", P, "--json"]).success().json_lines();
    events.iter().filter_map(|event| event["text"].as_str()).collect::<Vec<_>>().join("\n")
}

/// Waits until the task's process runs.
#[track_caller]
pub fn pid(sandbox: &Sandbox, id: &str) -> u32 {
    let pid = sandbox.wait_for("the task has a pid", || sandbox.task(P, id)["pid"].as_u64());
    pid.try_into().unwrap()
}

#[track_caller]
pub fn expect_failure(sandbox: &Sandbox, id: &str, kind: Option<&str>, in_reason: &[&str]) {
    let failure = &sandbox.task(P, id)["failure"];
    assert_eq!(failure["kind"].as_str(), kind, "{failure}");
    let reason = failure["reason"].as_str().expect("a failure has a reason");
    for words in in_reason {
        assert!(reason.contains(words), "`{words}` is missing from {failure}");
    }
}
