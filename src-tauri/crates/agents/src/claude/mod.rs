//! Claude Code, run headless with `--output-format stream-json`.
//!
//! Events are read as loose JSON: fields come and go between versions, and one of an unexpected
//! shape must not cost the rest of its event.

mod activity;
mod billing;
mod cost;
mod ending;
mod flags;
pub(crate) mod items;
mod limits;
mod progress;
mod steering;
mod tools;

use reprise_core::flow::Flow;
use reprise_core::{Environment, FailureKind};
use serde_json::Value;

pub(crate) use ending::classify_as;

use self::progress::Progress;
use self::steering::Mark;
use crate::adapter::{Adapter, Follower};
use crate::{Assignment, Case, Invocation, Signs, prompt};

const PROGRAM: &str = "claude";

pub(crate) const ADAPTER: Adapter = Adapter {
    program,
    invocation,
    prompt_in: steering::prompt_in,
    note_line: |note, words| Mark::of_note(note.id, note.kind).message(words),
    diagnosis_invocation,
    answer: |stdout| Progress::of(stdout).result.unwrap_or_default()["structured_output"].clone(),
    reopen: |conversation| Some(vec!["--resume", conversation]),
    missing_cli,
    account: |billing, env| Some(billing::account(billing, env)),
    hold_fix,
    classify: |exit, stdout, stderr| classify_as("Claude Code", exit, stdout, stderr),
    follower,
    folder: |event| event["cwd"].as_str(),
    items: items::of,
};

fn program(flow: &Flow) -> &str {
    flow.claude_path.as_deref().unwrap_or(PROGRAM)
}

fn invocation(assignment: &Assignment, env: &mut Environment) -> Result<Invocation, String> {
    billing::apply(assignment.flow.billing, env)?;
    let mark = Mark { id: assignment.job.0, is_prompt: true, wraps_up: assignment.wraps_up() };
    Ok(Invocation {
        program: program(assignment.flow).to_owned(),
        args: flags::of(assignment),
        stdin: mark.message(&prompt::write(assignment)) + "\n",
        open_until: Some(steering::LAST_WORDS.to_owned()),
    })
}

fn diagnosis_invocation(case: &Case, env: &mut Environment) -> Result<Invocation, String> {
    billing::apply(case.flow.billing, env)?;
    Ok(Invocation {
        program: program(case.flow).to_owned(),
        args: flags::of_diagnosis(case),
        stdin: case.prompt(),
        open_until: None,
    })
}

fn follower() -> Follower {
    let (mut progress, mut calls) = (Progress::default(), activity::Calls::default());
    Box::new(move |event, detector| {
        progress.take(event);
        calls.take(event, progress.background.live, detector);
        Signs { tool_running: calls.any_open() || progress.background.live, ..progress.signs() }
    })
}

fn missing_cli(program: &str) -> [String; 2] {
    if program == PROGRAM {
        [
            "Claude Code is not installed, or `claude` is not on PATH.".into(),
            "Install it with `npm install -g @anthropic-ai/claude-code`, or name it with \
             `reprise config --app claude_path=PATH`."
                .into(),
        ]
    } else {
        [
            format!("Claude Code was not found at `{program}`."),
            "Correct that with `reprise config --app claude_path=PATH`, or leave it empty to find \
             `claude` on PATH."
                .into(),
        ]
    }
}

fn hold_fix(kind: Option<FailureKind>) -> &'static str {
    match kind {
        Some(FailureKind::TurnAuth) => {
            "Log in again by running `claude` and typing /login, or export a valid \
             ANTHROPIC_API_KEY. Then resume the piece."
        }
        Some(FailureKind::Billing) => {
            "Add credit or raise the spend limit in the Claude Console, or change `billing`. \
             Then resume the piece."
        }
        Some(FailureKind::UsageLimit) => {
            "Resume the piece once the limit has reset, or set `billing` to `api-key` to pay by use."
        }
        Some(_) => {
            "Install or update Claude Code with `npm install -g @anthropic-ai/claude-code`, or name \
             it with `reprise config --app claude_path=PATH`. If `claude --version` works and it \
             refuses a setting, such as `permissions`, change that. Then resume the piece."
        }
        None => {
            "Resume the piece from a shell that has the account you want to use. Resuming from \
             here accepts the new one."
        }
    }
}

/// The text of a field, or nothing if it is missing or of another type.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A subagent's event, in the stream or in a saved session.
fn is_delegated(event: &Value) -> bool {
    !event["parent_tool_use_id"].is_null() || event["isSidechain"] == true
}

/// An assistant event that the CLI made up, such as one that reports an API error.
fn is_synthetic(event: &Value) -> bool {
    event["is_api_error_message"] == true || event["message"]["model"] == "<synthetic>"
}
