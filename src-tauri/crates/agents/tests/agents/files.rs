//! Launch output for the tests to read: recorded, or made up on the spot.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use reprise_agents::OutputWatcher;
use reprise_agents::transcript::{Part, read};
use reprise_core::flow::Agent;
use reprise_core::transcript::{Cursor, Entry, Filter, Page, Seek};
use reprise_core::{Exit, ExitStatus, LaunchEnding, Outcome};
use serde_json::{Value, json};
use tempfile::TempDir;

pub fn recordings(agent: Agent) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/recordings").join(agent.to_string())
}

pub struct Output {
    pub stdout: PathBuf,
    pub stderr: PathBuf,
    agent: Agent,
    _folder: Option<TempDir>,
}

impl Output {
    pub fn recorded(case: &str) -> Self {
        Self::recorded_by(Agent::CLAUDE, case)
    }

    pub fn recorded_by(agent: Agent, case: &str) -> Self {
        let file = |suffix| recordings(agent).join(format!("{case}.{suffix}"));
        assert!(file("stdout.jsonl").exists(), "there is no recording `{case}`");
        Self { stdout: file("stdout.jsonl"), stderr: file("stderr.txt"), agent, _folder: None }
    }

    /// Neither file exists yet.
    pub fn missing() -> Self {
        let folder = TempDir::new().unwrap();
        let file = |name| folder.path().join(name);
        Self {
            stdout: file("stdout"),
            stderr: file("stderr"),
            agent: Agent::CLAUDE,
            _folder: Some(folder),
        }
    }

    pub fn of(stdout: impl AsRef<[u8]>, stderr: &str) -> Self {
        let output = Self::missing();
        output.append(stdout);
        fs::write(&output.stderr, stderr).unwrap();
        output
    }

    pub fn of_events(events: impl IntoIterator<Item = Value>) -> Self {
        Self::of(events.into_iter().map(|event| line(&event)).collect::<String>(), "")
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        let mut file = fs::File::options().create(true).append(true).open(&self.stdout).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    pub fn events(&self) -> Vec<Value> {
        let text = fs::read_to_string(&self.stdout).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn classify(&self, exit: &Exit) -> LaunchEnding {
        reprise_agents::classify(self.agent, exit, &self.stdout, &self.stderr)
    }

    pub fn watcher(&self) -> OutputWatcher {
        OutputWatcher::new(self.agent, self.stdout.clone(), true)
    }

    pub fn part(&self, ended: bool) -> Part {
        let (stdout, stderr) = (self.stdout.clone(), self.stderr.clone());
        Part::Stream { agent: self.agent, stdout, stderr, ended }
    }

    pub fn entries(&self) -> Vec<Entry> {
        read_to_end(&[self.part(true)], None)
    }
}

/// The page of all entries from the start, or from a cursor on.
pub fn read_page(parts: &[Part], from: Option<&Cursor>, live: bool) -> io::Result<Page> {
    read(parts, &from.cloned().map_or(Seek::Start, Seek::After), Filter::All, live)
}

pub fn read_to_end(parts: &[Part], mut from: Option<Cursor>) -> Vec<Entry> {
    let mut entries = Vec::new();
    loop {
        let page = read_page(parts, from.as_ref(), false).unwrap();
        entries.extend(page.entries);
        if !page.more {
            return entries;
        }
        from = Some(page.next);
    }
}

pub fn exit(status: ExitStatus) -> Exit {
    Exit { status, stopped_for: None }
}

pub fn code(code: i32) -> Exit {
    exit(ExitStatus::Code(code))
}

/// An outcome as `expected.tsv` writes it.
pub fn name(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Finished { denied, .. } if denied.is_empty() => "finished".into(),
        Outcome::Finished { .. } => "finished_with_denials".into(),
        Outcome::Failed(failure) => json!(failure.kind).as_str().unwrap_or("no kind").into(),
        Outcome::Unavailable { .. } => "unavailable".into(),
        Outcome::ConversationUnknown => "conversation_unknown".into(),
        Outcome::Stopped | Outcome::TimedOut => "stopped".into(),
    }
}

pub fn reason(outcome: &Outcome) -> Option<String> {
    match outcome {
        Outcome::Failed(failure) => Some(failure.reason()),
        Outcome::Unavailable { reason } => Some(reason.clone()),
        _ => None,
    }
}

pub fn line(event: &Value) -> String {
    format!("{event}\n")
}

pub fn init() -> Value {
    json!({"type": "system", "subtype": "init", "session_id": "c1", "cwd": "/repo"})
}

pub fn say(text: &str) -> Value {
    json!({"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}})
}

pub fn call(id: &str, name: &str, input: Value) -> Value {
    let block = json!({"type": "tool_use", "id": id, "name": name, "input": input});
    json!({"type": "assistant", "message": {"content": [block]}})
}

pub fn bash(id: &str) -> Value {
    call(id, "Bash", json!({"command": format!("run {id}")}))
}

pub fn answer(id: &str, output: &str) -> Value {
    let block = json!({"type": "tool_result", "tool_use_id": id, "content": output});
    json!({"type": "user", "message": {"content": [block]}})
}

pub fn completed(summary: &str) -> Value {
    json!({"type": "result", "subtype": "success", "is_error": false, "result": summary,
           "terminal_reason": "completed", "num_turns": 1})
}
