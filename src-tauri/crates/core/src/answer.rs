//! The structured answers of planners, reviewers and the verdict: their schemas, and how each is read.

use serde_json::{Value, json};

use crate::spec::TaskSpec;
use crate::text::shortened;
use crate::{Comment, Duty, Opinion, ReviewOutcome, Verdict, VerdictOutcome};

/// A plan's size is limited, because it is stored with its piece and a person has to read it.
const MOST_PROPOSED: usize = 500;
const MOST_FINDINGS: usize = 50;
const SUMMARY_CHARS: usize = 8000;
const FINDING_CHARS: usize = 2000;

impl Duty {
    /// The JSON Schema that the launch's answer must meet, or `None` if no answer is required.
    pub fn schema(self) -> Option<Value> {
        let (text, texts) = (json!({"type": "string"}), list(json!({"type": "string"})));
        let judged = |outcomes: &[&str]| {
            let finding =
                object(json!({"text": text, "path": text, "line": {"type": "integer"}}), &["text"]);
            let outcome = json!({"type": "string", "enum": outcomes});
            object(
                json!({"outcome": outcome, "summary": text, "findings": list(finding)}),
                &["outcome", "summary", "findings"],
            )
        };
        match self {
            Self::Work { proposes, .. } => proposes.map(|_| {
                let task = object(
                    json!({"id": text, "title": text, "brief": text, "needs": texts, "touches": texts}),
                    &["id", "title", "brief", "needs"],
                );
                object(json!({"summary": text, "tasks": list(task)}), &["summary", "tasks"])
            }),
            Self::Review { .. } => Some(judged(&["approved", "bounced"])),
            Self::Verdict => Some(judged(&["ready", "ready_with_gaps", "not_ready"])),
        }
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub(crate) fn summary(answer: &Value) -> Option<String> {
    non_blank(&answer["summary"]).map(|text| shortened(&text, SUMMARY_CHARS))
}

/// Reads the proposed tasks. Other keys are ignored, so that a planner cannot give a task a command
/// or turn off a gate.
pub(crate) fn proposal(answer: &Value) -> Result<Vec<TaskSpec>, String> {
    let tasks = answer["tasks"].as_array().ok_or("It returned no list of tasks.")?;
    if tasks.len() > MOST_PROPOSED {
        return Err(format!("It proposes {} tasks, and the most is {MOST_PROPOSED}.", tasks.len()));
    }
    let texts =
        |list: &Value| list.as_array().into_iter().flatten().filter_map(non_blank).collect();
    let task = |task: &Value| TaskSpec {
        id: non_blank(&task["id"]).unwrap_or_default(),
        title: non_blank(&task["title"]),
        brief: non_blank(&task["brief"]),
        needs: texts(&task["needs"]),
        touches: texts(&task["touches"]),
        ..TaskSpec::default()
    };
    Ok(tasks.iter().map(task).collect())
}

pub(crate) fn opinion(answer: &Value) -> Option<Opinion> {
    let outcome = serde_json::from_value(answer["outcome"].clone()).ok();
    Some(Opinion {
        outcome: outcome.filter(|outcome| *outcome != ReviewOutcome::Degraded)?,
        summary: summary(answer).unwrap_or_default(),
        findings: findings(answer),
    })
}

pub(crate) fn verdict(answer: &Value) -> Option<Verdict> {
    let outcome = serde_json::from_value(answer["outcome"].clone()).ok();
    Some(Verdict {
        outcome: outcome.filter(|outcome| *outcome != VerdictOutcome::Degraded)?,
        summary: summary(answer).unwrap_or_default(),
        outdated: false,
        findings: findings(answer),
    })
}

fn findings(answer: &Value) -> Vec<Comment> {
    let finding = |finding: &Value| {
        let line = finding["line"].as_u64().and_then(|line| u32::try_from(line).ok());
        Some(Comment {
            text: shortened(&non_blank(&finding["text"])?, FINDING_CHARS),
            path: non_blank(&finding["path"]).map(|path| shortened(&path, FINDING_CHARS)),
            line: line.filter(|line| *line > 0),
            version: None,
        })
    };
    let all = answer["findings"].as_array().into_iter().flatten();
    all.filter_map(finding).take(MOST_FINDINGS).collect()
}

fn non_blank(value: &Value) -> Option<String> {
    Some(value.as_str()?.trim().replace('\0', "")).filter(|text| !text.is_empty())
}
