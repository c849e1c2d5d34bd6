//! Plays a script in the current folder.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, ExitCode, Output};
use std::time::Duration;
use std::{env, fs};

use serde_json::{Value, json};
use similar::TextDiff;

use super::script::{Script, ScriptedFailure, Step};
use super::stream::Stream;
use crate::sample;

const PAUSE: Duration = Duration::from_millis(400);
const NOTICE: &str = "This is the scripted agent. No model is involved and nothing is billed: \
    its words and mishaps are written in advance, but its edits, commands and commits are real.";

/// Plays a task's script. An error is meant for stderr, and comes before any event.
pub(super) fn play(
    task: &str,
    branch: &str,
    is_first: bool,
    resume: Option<&str>,
) -> Result<ExitCode, String> {
    let text = sample::script(task).filter(|_| sample::is_here()).ok_or_else(|| {
        format!("It plays only the sample piece, and has no script for `{task}` here. Choose another agent.")
    })?;
    let script = Script::parse(text)?;
    let done = script.steps_done();
    let rest = &script.steps[done..];
    let is_whole = rest.iter().all(|step| step.path_changed().is_none());
    let (opening, rest) = match done {
        0 => (None, rest),
        _ if is_whole && has_landed(&script, branch) => (Some(sample::AGAIN), &[][..]),
        _ => (Some(sample::PICK_UP), rest),
    };
    let opening = opening.map(|text| Script::parse(&text.replace("{task}", task))).transpose()?;
    let steps = opening.iter().flat_map(|script| &script.steps).chain(rest);
    let steps = steps.filter(|step| is_first || !matches!(step, Step::Fail { .. }));

    let pace = env::var("REPRISE_SCRIPTED_PACE").ok().and_then(|pace| pace.parse::<f64>().ok());
    let pause = PAUSE.mul_f64(pace.filter(|pace| (0.0..=1000.0).contains(pace)).unwrap_or(1.0));
    let mut player = Player { stream: Stream::new(resume), pause, last_words: String::new() };
    player.play(steps).map_err(|error| error.to_string())
}

fn has_landed(script: &Script, branch: &str) -> bool {
    let mut paths = script.steps.iter().filter_map(Step::path_changed);
    let in_branch = |path: &str| {
        let shown =
            Command::new("git").args(["cat-file", "blob", &format!("{branch}:{path}")]).output();
        shown.is_ok_and(|shown| fs::read(path).is_ok_and(|content| content == shown.stdout))
    };
    paths.all(in_branch)
}

struct Player {
    stream: Stream,
    pause: Duration,
    last_words: String,
}

impl Player {
    fn play<'a>(&mut self, steps: impl Iterator<Item = &'a Step>) -> io::Result<ExitCode> {
        if !io::stdin().is_terminal() {
            io::copy(&mut io::stdin(), &mut io::sink())?;
        }
        self.stream.system("init", json!({"cwd": env::current_dir()?, "model": "scripted"}))?;
        self.stream.system("informational", json!({"level": "info", "content": NOTICE}))?;
        for step in steps {
            if let Step::Fail { how } = step {
                return self.fail_with(*how).map(|()| ExitCode::FAILURE);
            }
            if let Err(error) = self.perform(step) {
                self.stream.parent = None;
                self.stream.fail(
                    "unknown",
                    None,
                    &format!("The script could not go on: {error}"),
                )?;
                return Ok(ExitCode::FAILURE);
            }
        }
        self.stream.complete(&self.last_words).map(|()| ExitCode::SUCCESS)
    }

    fn perform(&mut self, step: &Step) -> io::Result<()> {
        std::thread::sleep(self.pause);
        match step {
            Step::Think { text } => {
                self.stream.reply(json!({"type": "thinking", "thinking": text.trim()}))
            }
            Step::Say { text } => {
                self.last_words = text.trim().to_owned();
                self.stream.reply(json!({"type": "text", "text": self.last_words}))
            }
            Step::Read { path } => self.use_file("Read", path, json!({}), || {
                let content = fs::read_to_string(path)?;
                let numbered =
                    (1..).zip(content.lines()).map(|(n, line)| format!("{n:>3}\t{line}\n"));
                Ok((numbered.collect(), Value::Null))
            }),
            Step::Write { path, text } => {
                self.use_file("Write", path, json!({"content": text}), || {
                    Path::new(path).parent().map_or(Ok(()), fs::create_dir_all)?;
                    fs::write(path, text).map(|()| (format!("Wrote {path}."), Value::Null))
                })
            }
            Step::Edit { path, old, new } => {
                self.use_file("Edit", path, json!({"old_string": old, "new_string": new}), || {
                    edit(path, old, new).map(|patch| (format!("Updated {path}."), patch))
                })
            }
            Step::Run { about, command, fails } => self.run(about, command, *fails),
            Step::Commit { .. } if shell("git status --porcelain")?.stdout.is_empty() => Ok(()),
            Step::Commit { message } => {
                self.run("Committing", &format!("git add -A && git commit -m '{message}'"), false)
            }
            Step::Subagent { about, prompt, steps } => {
                let id =
                    self.stream.call("Agent", json!({"description": about, "prompt": prompt}))?;
                self.stream.parent = Some(id.clone());
                steps.iter().try_for_each(|step| self.perform(step))?;
                self.stream.parent = None;
                self.stream.answer(&id, &self.last_words, false, Value::Null)
            }
            Step::Fail { .. } => Err(io::Error::other("only a task's own step can be a mishap")),
        }
    }

    fn use_file(
        &mut self,
        tool: &str,
        path: &str,
        mut input: Value,
        act: impl FnOnce() -> io::Result<(String, Value)>,
    ) -> io::Result<()> {
        input["file_path"] = json!(env::current_dir()?.join(path));
        let id = self.stream.call(tool, input)?;
        match act() {
            Ok((output, details)) => self.stream.answer(&id, &output, false, details),
            Err(error) => {
                self.stream.answer(&id, &error.to_string(), true, Value::Null)?;
                Err(io::Error::other(format!("{path}: {error}")))
            }
        }
    }

    fn run(&mut self, about: &str, command: &str, fails: bool) -> io::Result<()> {
        let id = self.stream.call("Bash", json!({"command": command, "description": about}))?;
        let ran = shell(command)?;
        let output = String::from_utf8_lossy(&ran.stdout);
        let code = ran.status.code().unwrap_or(1);
        let heading = if code == 0 { String::new() } else { format!("Exit code {code}\n") };
        self.stream.answer(
            &id,
            &(heading + output.trim_end()),
            code != 0,
            json!({"stdout": ""}),
        )?;
        if code != 0 && !fails {
            return Err(io::Error::other(format!("`{command}` exited with status {code}")));
        }
        Ok(())
    }

    fn fail_with(&mut self, failure: ScriptedFailure) -> io::Result<()> {
        std::thread::sleep(self.pause);
        match failure {
            ScriptedFailure::Crash => {
                #[cfg(unix)]
                nix::sys::signal::raise(nix::sys::signal::SIGKILL)?;
                // This is reached only on a system without signals.
                std::process::abort()
            }
            ScriptedFailure::Overload => {
                for attempt in 1..=2 {
                    let retry = json!({
                        "attempt": attempt, "max_retries": 2, "error": "overloaded",
                        "error_status": 529, "retry_delay_ms": self.pause.as_millis(),
                    });
                    self.stream.system("api_retry", retry)?;
                    std::thread::sleep(self.pause);
                }
                let text = "API Error: 529 Overloaded (scripted)";
                self.stream.fail("server_error", Some("overloaded_error"), text)
            }
            ScriptedFailure::ContentFilter => {
                let text = "API Error: 400 Output blocked by content filtering policy (scripted)";
                self.stream.fail("unknown", None, text)
            }
        }
    }
}

fn shell(command: &str) -> io::Result<Output> {
    Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Scripted agent")))
        .envs(
            ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"]
                .map(|name| (name, "scripted@reprise.invalid")),
        )
        .output()
}

/// Returns the change as the CLI reports one.
fn edit(path: &str, old: &str, new: &str) -> io::Result<Value> {
    let before = fs::read_to_string(path)?;
    if !before.contains(old) {
        return Err(io::Error::other("the text to replace is not there"));
    }
    let after = before.replacen(old, new, 1);
    fs::write(path, &after)?;
    let diff = TextDiff::from_lines(&before, &after);
    let hunks = diff.grouped_ops(3).into_iter().map(|group| {
        let changes = group.iter().flat_map(|op| diff.iter_changes(op));
        let lines: Vec<_> =
            changes.map(|line| format!("{}{}", line.tag(), line.value().trim_end())).collect();
        let (old, new) = (group[0].old_range().start, group[0].new_range().start);
        json!({"oldStart": old + 1, "newStart": new + 1, "lines": lines})
    });
    Ok(json!({"structuredPatch": hunks.collect::<Vec<_>>()}))
}
