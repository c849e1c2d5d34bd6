//! What an agent is told. The words are in `prompts/`; this picks and joins them.

use reprise_core::{Cue, Failure, FailureKind};

use crate::Assignment;

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../prompts/", $name, ".md"))
    };
}

pub(crate) fn write(assignment: &Assignment) -> String {
    let sections = match (assignment.cue, assignment.resume) {
        (Cue::Continue { after, message }, Some(_)) => {
            resume(assignment, after.as_ref(), filled(message.as_deref()))
        }
        (_, Some(_)) => resume(assignment, None, None),
        (_, None) => [brief(assignment), history(assignment), rules(assignment)].concat(),
    };
    sections.join("\n\n") + "\n"
}

fn brief(assignment: &Assignment) -> Vec<String> {
    let Assignment { task, goal, needs, .. } = assignment;
    let brief = task.brief.as_deref().unwrap_or_default().trim();
    let mut sections = vec![fill(template!("task"), &[("title", task.title()), ("brief", brief)])];
    sections.extend(filled(*goal).map(|goal| fill(template!("goal"), &[("goal", goal)])));
    if !needs.is_empty() {
        sections.push(fill(template!("needs"), &[]));
    }
    sections.extend(needs.iter().map(|(title, summary)| {
        let summary = filled(Some(summary)).unwrap_or("It left no summary.");
        fill(template!("need"), &[("title", title), ("summary", summary)])
    }));
    sections
}

/// What a new conversation must know about earlier ones.
fn history(assignment: &Assignment) -> Vec<String> {
    let (opening, after, message) = match assignment.cue {
        Cue::Begin => return Vec::new(),
        Cue::Again | Cue::Handoff { .. } /* WIRE */ => (template!("again"), None, None),
        Cue::Retry { after } => (template!("retry"), after.as_ref(), None),
        Cue::Continue { after, message } => {
            (template!("conversation-gone"), after.as_ref(), filled(message.as_deref()))
        }
    };
    let mut sections = vec![fill(opening, &[])];
    sections.extend(after.map(|failure| {
        advice(assignment, failure)
            .unwrap_or_else(|| fill(template!("after/other"), &[("reason", &failure.reason)]))
    }));
    sections.extend(message.map(quoted));
    sections
}

fn rules(assignment: &Assignment) -> Vec<String> {
    let gate = filled(assignment.gate).map(|gate| fill(template!("gate"), &[("gate", gate)]));
    let rules = fill(template!("rules"), &[("branch", assignment.piece_branch)]);
    [Some(rules), gate, Some(fill(template!("closing"), &[]))].into_iter().flatten().collect()
}

fn resume(assignment: &Assignment, after: Option<&Failure>, message: Option<&str>) -> Vec<String> {
    match (after.and_then(|failure| advice(assignment, failure)), message) {
        (Some(advice), Some(message)) => vec![advice, quoted(message)],
        (Some(advice), None) => vec![advice, fill(template!("finish"), &[])],
        // A CLI would take a leading slash for one of its own commands.
        (None, Some(message)) if message.starts_with('/') => vec![quoted(message)],
        (None, Some(message)) => vec![message.to_owned()],
        (None, None) => vec![fill(template!("interrupted"), &[]), fill(template!("finish"), &[])],
    }
}

/// `None` for a failure that the agent can do nothing about.
fn advice(assignment: &Assignment, failure: &Failure) -> Option<String> {
    let template = match failure.kind? {
        FailureKind::TurnContentFilter => template!("after/content-filter"),
        FailureKind::GateFailed => template!("after/gate-failed"),
        FailureKind::Conflict => template!("after/conflict"),
        FailureKind::NoChanges => template!("after/no-changes"),
        FailureKind::Permission => template!("after/permission"),
        _ => return None,
    };
    let values = [
        ("reason", failure.reason.as_str()),
        ("branch", assignment.piece_branch),
        ("gate", filled(assignment.gate).unwrap_or("# No gate is set any more.")),
    ];
    Some(fill(template, &values))
}

fn quoted(message: &str) -> String {
    fill(template!("message"), &[("message", message)])
}

fn filled(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

/// Replaces each `{name}` in one pass, so that braces in a value stay as they are.
fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.trim_end().split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}').expect("a template closes its braces");
        let value = values.iter().find(|(key, _)| *key == name).expect("each name has a value");
        text.extend([value.1, rest]);
    }
    text
}
