//! `reprise demo`, with no agent CLI on PATH.

use std::path::Path;

use reprise_testkit::{Run, Sandbox};
use serde_json::Value;

use crate::piece::{Transcript, expect_failure};

const FAILURES: [(&str, &str, &str); 3] = [
    ("writer", "turn_temporary", "continue"),
    ("columns", "crashed", "retry"),
    ("dates", "turn_content_filter", "continue"),
];

struct Demo {
    sandbox: Sandbox,
    halted: Value,
}

impl Demo {
    fn run_until_it_halts() -> Self {
        let sandbox = Sandbox::new().with_var("REPRISE_SCRIPTED_PACE", "0");
        // A new user may have no git identity.
        sandbox.write(sandbox.home().join(".gitconfig"), "[user]\nuseConfigOnly = true\n");
        let halted = sandbox.reprise(&["demo", "--json"]).exits(1).json();
        Self { sandbox, halted }
    }

    fn field(&self, name: &str) -> &str {
        self.halted[name].as_str().unwrap()
    }

    fn reprise(&self, command: &str, args: &[&str]) -> Run {
        let start = [command, "--repo", self.field("repo"), "--yes", "--json", self.field("name")];
        self.sandbox.reprise(&[&start, args].concat())
    }

    fn transcript(&self, task: &str) -> Transcript {
        Transcript::of(&self.sandbox, &["--repo", self.field("repo"), self.field("name"), task])
    }

    fn git(&self, args: &[&str]) -> String {
        self.sandbox.git_in(Path::new(self.field("repo")), args)
    }

    /// Waits for Review with every task done, and tries what landed.
    #[track_caller]
    fn expect_a_working_export(&self) {
        self.reprise("wait", &[]).success();
        let copy = tempfile::tempdir_in(self.sandbox.root()).unwrap();
        self.git(&["clone", "-q", "-b", self.field("branch"), ".", copy.path().to_str().unwrap()]);
        let export = ["ledger", "export", "--columns=note,date", "--dates=eu"];
        let run = Run::of(self.sandbox.command("sh").current_dir(&copy).args(export)).success();
        assert!(run.stdout.contains("\"Bread, milk, apples\",04.03.2024\r\n"), "{run}");
    }
}

#[test]
fn the_sample_fails_three_ways_and_the_leading_actions_bring_it_to_review() {
    let demo = Demo::run_until_it_halts();
    assert_eq!((demo.field("state"), &demo.halted["scripted"]), ("halted", &Value::Bool(true)));
    assert_eq!(demo.halted["cost_usd"].as_f64(), Some(0.0));
    let tasks = demo.halted["tasks"].as_array().unwrap();
    assert_eq!(tasks.iter().filter(|task| task["state"] == "failed").count(), 3);

    for (id, kind, leading) in FAILURES {
        let task = tasks.iter().find(|task| task["id"] == id).unwrap();
        expect_failure(task, kind, "");
        assert_eq!(task["actions"][0], leading);
        let kept = ["commits", "edits"].map(|work| task["attempts"][0][work].as_u64().unwrap());
        assert_ne!(kept, [0, 0], "{id}");
        demo.transcript(id).expect(&[
            ("notice", "scripted agent"),
            ("thinking", ""),
            ("tool", "\x1b[1;31mFAILED"),
            ("tool", "Edit lib/"),
            ("tool", "\x1b[32mok"),
        ]);
        demo.reprise(leading, &[id]).success();
    }
    demo.expect_a_working_export();
    let writer = demo.transcript("writer");
    writer.expect(&[("tool", "Subagent"), ("notice", "529"), ("tool", "M\x1b[m lib/csv.sh")]);
    assert!(writer.entries.iter().any(|entry| entry["parent"].is_string()));

    for id in ["writer", "command", "writer"] {
        let before = demo.git(&["rev-parse", demo.field("branch")]);
        demo.reprise("again", &[id]).success();
        demo.reprise("wait", &[]).success();
        assert_ne!(demo.git(&["rev-parse", demo.field("branch")]), before, "{id}");
    }
}

#[test]
fn retry_all_failed_brings_the_sample_to_review() {
    let demo = Demo::run_until_it_halts();
    demo.reprise("retry", &["--all-failed"]).success();
    demo.expect_a_working_export();
}

#[test]
fn fresh_retries_bring_the_sample_to_review() {
    let demo = Demo::run_until_it_halts();
    for (id, ..) in FAILURES {
        demo.reprise("retry", &[id, "--fresh"]).success();
    }
    demo.expect_a_working_export();
}

#[test]
fn accepting_the_unfinished_work_brings_the_sample_to_review() {
    let demo = Demo::run_until_it_halts();
    for (id, ..) in FAILURES {
        demo.reprise("complete", &[id]).success();
    }
    demo.expect_a_working_export();
}

#[test]
fn the_scripted_agent_plays_no_other_project() {
    let piece = "[flow]\nagent = 'scripted'\n[[task]]\nid = 'writer'\nbrief = 'Write.'";
    let status = Sandbox::new().run("p", piece).exits(1).json();
    expect_failure(&status["tasks"][0], "never_started", "only the sample piece");
}
