//! Short ways to write and read the piece `p`.

use std::collections::BTreeSet;

use reprise_testkit::Sandbox;
use reprise_testkit::claude::Model;
use serde_json::Value;

/// A piece file whose tasks each play the model script of their own name, without `ride_out`.
pub fn file(flow: &str, tasks: &[&str]) -> String {
    with_tasks(&format!("ride_out = false\n{flow}"), tasks)
}

/// The same with `ride_out`, which is the default, and a short backoff.
pub fn night(flow: &str, tasks: &[&str]) -> String {
    with_tasks(&format!("backoff = '10ms'\n{flow}"), tasks)
}

fn with_tasks(flow: &str, tasks: &[&str]) -> String {
    let task = |id: &&str| format!("[[task]]\nid = '{id}'\nbrief = 'Do {id}. @script {id}#once'\n");
    let verdict = if flow.contains("verdict") { "" } else { "verdict = false\n" };
    format!("[flow]\n{verdict}{flow}\n{}", tasks.iter().map(task).collect::<String>())
}

/// Runs `reprise COMMAND p TASK`.
#[track_caller]
pub fn act(sandbox: &Sandbox, command: &str, task: &str) {
    sandbox.reprise(&[command, "p", task, "--yes"]).success();
}

#[track_caller]
pub fn expect_failure(task: &Value, kind: &str, words: &str) {
    assert_eq!(task["failure"]["kind"], kind, "{task:#}");
    assert!(task["failure"]["reason"].as_str().unwrap().contains(words), "{task:#}");
}

/// How many launches each attempt had.
pub fn launches(task: &Value) -> Vec<u64> {
    let attempts = task["attempts"].as_array().unwrap();
    attempts.iter().map(|attempt| attempt["launches"].as_u64().unwrap()).collect()
}

/// The counters on its card: "conflict 1, gate_failed 2".
pub fn recoveries(task: &Value) -> String {
    let counter = |it: &Value| format!("{} {}", it["kind"].as_str().unwrap(), it["count"]);
    task["recoveries"].as_array().unwrap().iter().map(counter).collect::<Vec<_>>().join(", ")
}

pub fn conversations(model: &Model, script: &str) -> usize {
    let ids = model.requests(script).into_iter().map(|request| request.conversation);
    ids.collect::<BTreeSet<_>>().len()
}

/// The text of each event of this kind.
pub fn events(sandbox: &Sandbox, kind: &str) -> Vec<String> {
    let all = sandbox.reprise(&["events", "p", "--json"]).success().json_lines();
    let chosen = all.iter().filter(|event| event["kind"] == kind);
    chosen.map(|event| event["text"].as_str().unwrap().to_owned()).collect()
}

pub fn offers(task: &Value, action: &str) -> bool {
    task["actions"].as_array().unwrap().contains(&action.into())
}

#[track_caller]
pub fn live_pid(sandbox: &Sandbox, task: &str) -> u32 {
    sandbox.wait_for("the agent has a pid", || sandbox.task("p", task)["pid"].as_u64()) as u32
}

/// A transcript with one entry a line, such as `tool: Bash ls -> a.txt`.
pub struct Transcript {
    pub entries: Vec<Value>,
    lines: Vec<String>,
}

impl Transcript {
    /// `args` follow `reprise transcript`.
    #[track_caller]
    pub fn of(sandbox: &Sandbox, args: &[&str]) -> Self {
        let entries =
            sandbox.reprise(&[&["transcript", "--json"], args].concat()).success().json_lines();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let line = |entry: &Value| match entry["kind"].as_str().unwrap() {
            "tool" => {
                let (name, summary) =
                    (text(&entry["call"]["name"]), text(&entry["call"]["summary"]));
                format!("tool: {name} {summary} -> {}", text(&entry["result"]["output"]))
            }
            "unknown" => panic!("an unknown entry: {entry}"),
            kind => format!("{kind}: {}", text(&entry["text"])),
        };
        Self { lines: entries.iter().map(line).collect(), entries }
    }

    /// Checks that entries of these kinds, with these words, come in this order.
    #[track_caller]
    pub fn expect(&self, expected: &[(&str, &str)]) {
        let mut rest = self.lines.iter();
        for (kind, words) in expected {
            let found = rest.any(|line| line.starts_with(kind) && line.contains(words));
            assert!(found, "no {kind} with `{words}` in its place:\n{}", self.lines.join("\n"));
        }
    }
}
