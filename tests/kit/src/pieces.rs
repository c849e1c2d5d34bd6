//! Pieces, as `reprise --json` shows them.

use serde_json::Value;

use crate::sandbox::text;
use crate::waiting::poll;
use crate::{PATIENCE, Run, Sandbox};

impl Sandbox {
    /// Writes `NAME.toml` outside the repository, and returns its path.
    pub fn piece_file(&self, name: &str, toml: &str) -> String {
        text(&self.write(self.root().join(format!("{name}.toml")), toml))
    }

    /// `reprise run --json`, which follows the piece until it is at rest.
    #[track_caller]
    pub fn run(&self, name: &str, toml: &str) -> Run {
        self.reprise(&["run", &self.piece_file(name, toml), "--json"])
    }

    /// `reprise run --detach`.
    #[track_caller]
    pub fn start(&self, name: &str, toml: &str) {
        self.reprise(&["run", &self.piece_file(name, toml), "--detach"]).success();
    }

    #[track_caller]
    pub fn status(&self, piece: &str) -> Value {
        self.reprise(&["status", piece, "--json"]).success().json()
    }

    /// One task of [`status`](Self::status).
    #[track_caller]
    pub fn task(&self, piece: &str, id: &str) -> Value {
        let status = self.status(piece);
        let found = status["tasks"].as_array().unwrap().iter().find(|task| task["id"] == id);
        found.unwrap_or_else(|| panic!("no task `{id}` in {status:#}")).clone()
    }

    /// Checks the states now, written as `halted: a failed, b pending`.
    #[track_caller]
    pub fn expect_now(&self, piece: &str, expected: &str) -> Value {
        self.check_states(self.status(piece), expected)
    }

    /// Waits until the states are these.
    #[track_caller]
    pub fn expect_soon(&self, piece: &str, expected: &str) -> Value {
        let reached = poll(|| Some(self.status(piece)).filter(|status| states(status) == expected));
        reached.unwrap_or_else(|| self.expect_now(piece, expected))
    }

    /// Waits until the piece is at rest, and checks the states then.
    #[track_caller]
    pub fn expect_at_rest(&self, piece: &str, expected: &str) -> Value {
        let timeout = format!("{}s", PATIENCE.as_secs() - 10);
        let run = self.reprise(&["wait", piece, "--json", "--timeout", &timeout]);
        assert!(run.code < 2, "`{piece}` did not come to rest: {run}\n{}", self.evidence());
        self.check_states(run.json(), expected)
    }

    #[track_caller]
    fn check_states(&self, status: Value, expected: &str) -> Value {
        assert_eq!(states(&status), expected, "\n{status}\n{}", self.evidence());
        status
    }
}

fn states(status: &Value) -> String {
    let word = |value: &Value| value.as_str().unwrap_or("?").to_owned();
    let tasks = status["tasks"].as_array().into_iter().flatten();
    let tasks: Vec<String> =
        tasks.map(|task| format!("{} {}", word(&task["id"]), word(&task["state"]))).collect();
    format!("{}: {}", word(&status["state"]), tasks.join(", "))
}
