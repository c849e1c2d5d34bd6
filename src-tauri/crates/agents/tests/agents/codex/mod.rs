//! Codex, from made-up output and a made-up home.

mod accounts;
mod endings;
mod invocations;
mod watching;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use reprise_agents::{Assignment, Invocation, OutputWatcher, classify, invocation};
use reprise_core::flow::{Agent, Flow};
use reprise_core::{Environment, Exit, LaunchEnding};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::invocations::assignment;

const THREAD: &str = "t1";
const ROLLOUT: &str = ".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-t1.jsonl";

/// A home, with one launch's folder and a worktree in it.
struct Site {
    home: TempDir,
    env: Environment,
}

impl Site {
    fn new() -> Self {
        let (home, mut env) = (TempDir::new().unwrap(), Environment::default());
        for name in ["HOME", "USERPROFILE"] {
            env.set(name, home.path().to_str().unwrap());
        }
        Self { home, env }
    }

    /// Its thread has started.
    fn launched(flow: &Flow, resume: Option<&str>, earlier: &[Value]) -> Self {
        let mut site = Self::new();
        site.record(earlier);
        site.invoke(Assignment { resume, ..assignment(flow) }).unwrap();
        site.print(&[json!({"type": "thread.started", "thread_id": THREAD})]);
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn append(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut file = fs::File::options().create(true).append(true).open(self.path(name)).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    fn print(&self, events: &[Value]) {
        events.iter().for_each(|event| self.append("launch/stdout", &format!("{event}\n")));
    }

    fn record(&self, records: &[Value]) {
        records.iter().for_each(|record| self.append(ROLLOUT, &format!("{record}\n")));
    }

    fn invoke(&mut self, assignment: Assignment) -> Result<Invocation, String> {
        let (folder, launch_folder) = (&self.path("worktree"), &self.path("launch"));
        invocation(
            &Assignment { agent: Agent::CODEX, folder, launch_folder, ..assignment },
            &mut self.env,
        )
    }

    fn classify(&self, exit: &Exit) -> LaunchEnding {
        classify(Agent::CODEX, exit, &self.path("launch/stdout"), &self.path("launch/stderr"))
    }

    fn watcher(&self) -> OutputWatcher {
        OutputWatcher::new(Agent::CODEX, self.path("launch/stdout"), true)
    }
}

fn item(event: &str, item: Value) -> Value {
    json!({"type": format!("item.{event}"), "item": item})
}

fn command(event: &str, id: &str, script: &str) -> Value {
    let command = format!("/bin/bash -c '{script}'");
    item(
        event,
        json!({"id": id, "type": "command_execution", "command": command, "aggregated_output": ""}),
    )
}

fn say(text: &str) -> Value {
    item("completed", json!({"id": "m", "type": "agent_message", "text": text}))
}

fn completed() -> Value {
    json!({"type": "turn.completed", "usage": {"input_tokens": 100, "output_tokens": 20}})
}

/// The conversation's tokens so far, half of the input being cached.
fn counted(input: u64, output: u64) -> Value {
    let usage =
        json!({"input_tokens": input, "cached_input_tokens": input / 2, "output_tokens": output});
    json!({"type": "event_msg", "payload": {"type": "token_count", "info": {"total_token_usage": usage}}})
}
