//! Claude Code, run headless with `--output-format stream-json`.
//!
//! Events are read as loose JSON: fields come and go between versions, and one of an unexpected
//! shape must not cost the rest of its event.

mod billing;
mod ending;
mod flags;
mod items;
mod progress;
mod tools;

use reprise_core::{Environment, FailureKind};
use serde_json::Value;

pub(crate) use ending::classify_as;

use crate::adapter::Adapter;
use crate::{Assignment, Invocation, prompt};

const PROGRAM: &str = "claude";

pub(crate) const ADAPTER: Adapter = Adapter {
    invocation,
    missing_cli,
    account: |billing, env| Some(billing::account(billing, env)),
    hold_fix,
    classify: |exit, stdout, stderr| classify_as("Claude Code", exit, stdout, stderr),
    follower: || {
        let mut progress = progress::Progress::default();
        Box::new(move |event| {
            progress.take(event);
            progress.signs()
        })
    },
    folder: |event| event["cwd"].as_str(),
    items: items::of,
};

fn invocation(assignment: &Assignment, env: &mut Environment) -> Result<Invocation, String> {
    billing::apply(assignment.flow.billing, env)?;
    Ok(Invocation {
        program: assignment.flow.claude_path.as_deref().unwrap_or(PROGRAM).to_owned(),
        args: flags::of(assignment),
        prompt: prompt::write(assignment),
    })
}

fn missing_cli(program: &str) -> String {
    if program == PROGRAM {
        "Claude Code is not installed, or `claude` is not on PATH. Install it with \
         `npm install -g @anthropic-ai/claude-code`, or name it with \
         `reprise config --app claude_path=PATH`."
            .into()
    } else {
        format!(
            "Claude Code was not found at `{program}`. Correct that with \
             `reprise config --app claude_path=PATH`, or leave it empty to find `claude` on PATH."
        )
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
            "Install or update Claude Code until `claude --version` works. If it works and \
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

/// An assistant event that the CLI made up, such as one that reports an API error.
fn is_synthetic(event: &Value) -> bool {
    event["is_api_error_message"] == true || event["message"]["model"] == "<synthetic>"
}
