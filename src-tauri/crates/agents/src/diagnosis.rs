//! What a read-only agent is asked about a task that did not get done, and what it answers.

use std::fmt::Write;
use std::path::Path;

use reprise_core::flow::Agent;
use reprise_core::flow::Flow;
use reprise_core::spec::TaskSpec;
use reprise_core::{Action, Attempt, Diagnosis, Failure};
use serde_json::{Value, json};

use crate::Templates;
use crate::text::{one_line, plain, shortened};

pub(crate) const DIAGNOSIS_TURNS: u32 = 20;
const BRIEF_CHARS: usize = 16_000;
const EXPLANATION_CHARS: usize = 2000;
const ATTEMPTS_SHOWN: usize = 10;

/// Everything that a diagnosis is told about the task.
#[derive(Clone, Copy, Debug)]

pub struct DiagnosisRequest<'a> {
    pub agent: Agent,
    pub task: &'a TaskSpec,
    pub failure: Option<&'a Failure>,
    pub attempts: &'a [Attempt],
    pub transcript: &'a str,
    pub gate_output: Option<&'a str>,
    /// Whether the agent runs in the task's worktree. If not, it runs in the project's checkout.
    pub in_worktree: bool,
    /// The launch's folder, as in an [`Assignment`](crate::Assignment).
    pub launch_folder: &'a Path,
    /// The actions that the agent may recommend.
    pub actions: &'a [Action],
    pub model: Option<&'a str>,
    pub flow: &'a Flow,
    pub templates: &'a Templates,
}

impl DiagnosisRequest<'_> {
    pub(crate) fn prompt(&self) -> String {
        let brief = match &self.task.command {
            Some(command) => format!("It is this shell command, with no agent:\n\n{command}"),
            None => self.task.brief.clone().unwrap_or_default(),
        };
        let folder = match self.in_worktree {
            true => "The current folder is the task's worktree, as it was left.",
            false => "The task has no worktree. The current folder is the project's checkout.",
        };
        let attempts = (1..).zip(self.attempts).map(attempt_line);
        let attempts: Vec<_> =
            attempts.skip(self.attempts.len().saturating_sub(ATTEMPTS_SHOWN)).collect();
        let action = |action: &Action| format!("- `{}`: {}", action.command(), effect(*action));
        self.templates.diagnose(&[
            ("title", self.task.title()),
            ("brief", &shortened(brief.trim(), BRIEF_CHARS)),
            ("folder", folder),
            ("failure", &self.failure.map(Failure::to_string).unwrap_or_default()),
            ("attempts", &attempts.join("\n")),
            ("transcript", self.transcript),
            ("gate_output", self.gate_output.unwrap_or("(The gate did not run last.)")),
            ("actions", &self.actions.iter().map(action).collect::<Vec<_>>().join("\n")),
        ])
    }

    pub(crate) fn schema(&self) -> Value {
        json!({
            "type": "object",
            "properties": {
                "action": {"type": "string", "enum": self.actions},
                "explanation": {"type": "string"},
            },
            "required": ["action", "explanation"],
        })
    }
}

/// Reads the agent's answer, and checks that it recommends one of `actions`.
pub fn diagnosis(answer: Option<Value>, actions: &[Action]) -> Result<Diagnosis, String> {
    let Diagnosis { action, explanation } = serde_json::from_value(answer.unwrap_or_default())
        .map_err(|_| "The agent ended without a recommendation.".to_owned())?;
    if !actions.contains(&action) {
        return Err(format!("It recommended {}, which the task does not offer.", action.label()));
    }
    Ok(Diagnosis { action, explanation: shortened(&plain(&explanation), EXPLANATION_CHARS) })
}

fn attempt_line((number, attempt): (u32, &Attempt)) -> String {
    let mut line = format!("{number}. Launches: {}. Turns: {}.", attempt.launches(), attempt.turns);
    if let Some(left) = &attempt.snapshot {
        let _ = write!(line, " Commits: {}. Uncommitted files: {}.", left.commits, left.edits);
    }
    if let Some(failure) = &attempt.failure {
        let _ = write!(line, " {}", one_line(&failure.to_string(), 400));
    }
    line
}

fn effect(action: Action) -> &'static str {
    match action {
        Action::Continue => "resume the same conversation, with a message if one helps.",
        Action::Retry => "start a new attempt with the same brief, on top of the earlier work.",
        Action::TryAgain => "clear the failure and launch nothing.",
        Action::Skip => "leave out this task and all that depend on it.",
        Action::Complete => "land the work as it is, without the gate.",
        Action::Unblock => "give the answer or mend the host, and go on.",
        Action::Approve => "accept its changes to protected paths, and land through the gate.",
        Action::Recover => "rebuild its worktree from its branch and snapshot.",
        other => other.label(),
    }
}
