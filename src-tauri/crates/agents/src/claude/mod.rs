//! Claude Code, run headless with `--output-format stream-json`.

mod activity;
mod billing;
mod cost;
mod ending;
mod flags;
pub(crate) mod items;
mod limits;
mod needs;
mod progress;
mod stdin_messages;
mod tools;

use std::path::PathBuf;

use reprise_core::Environment;
use reprise_core::flow::AgentKind;
use reprise_core::loops::Detector;
use serde_json::Value;

pub(crate) use ending::classify;

use self::progress::Progress;
use self::stdin_messages::MessageTag;
use crate::account::Accounts;
use crate::adapter::{Adapter, EventReader};
use crate::install::Install;
use crate::profile::{ConfigFolder, Profile};
use crate::{Assignment, DiagnosisRequest, Invocation, LiveStatus, environment, prompt};

/// How the CLI starts the summary that follows a compaction.
const SUMMARY_OPENING: &str = "This session is being continued";

pub(crate) const PROFILE: Profile = Profile {
    kind: AgentKind::Claude,
    install: Install::Npm { package: "@anthropic-ai/claude-code", program: "claude" },
    config_folder: Some(ConfigFolder {
        variable: "CLAUDE_CONFIG_DIR",
        overridden_by: &[billing::LOGIN_TOKEN, needs::LOGIN_FOLDER],
    }),
    accounts: Some(Accounts {
        status: billing::account,
        payer: billing::payer,
        how_to_log_in: "Log in again by running `claude` and typing /login. Or export a valid \
                        ANTHROPIC_API_KEY, and set `billing` to `api-key` so that it is used in \
                        place of a login.",
        how_to_pay: "Add credit or raise the spend limit in the Claude Console, or change \
                     `billing`.",
    }),
    adapter: Adapter {
        invocation,
        diagnosis_invocation: Some(diagnosis_invocation),
        prompt_in: Some(stdin_messages::prompt_in),
        note_line: Some(|note, text| MessageTag::of_note(note.id, note.kind).message(text)),
        reopen_with: Some("--resume"),
        needs: needs::of,
        after_launch: |_| Ok(()),
        classify,
        event_reader: |_| event_reader(),
    },
    dialect: &items::DIALECT,
};

pub(crate) fn event_reader() -> Box<dyn EventReader> {
    Box::<LiveReader>::default()
}

fn config_folder(env: &Environment) -> Option<PathBuf> {
    environment::folder(env, "CLAUDE_CONFIG_DIR", ".claude")
}

fn invocation(assignment: &Assignment, env: &mut Environment) -> Result<Invocation, String> {
    let Assignment { agent, flow, .. } = *assignment;
    billing::apply(flow.billing_of(agent), env)?;
    flags::record_mode(assignment);
    let tag = MessageTag { id: assignment.job.0, is_prompt: true, wraps_up: assignment.wraps_up() };
    let stdin = tag.message(&prompt::write(assignment)) + "\n";
    let open_until = Some(stdin_messages::RESULT_MARKER.to_owned());
    Ok(Invocation { open_until, ..Invocation::of(agent, flow, flags::of(assignment, env), stdin) })
}

fn diagnosis_invocation(
    request: &DiagnosisRequest,
    env: &mut Environment,
) -> Result<Invocation, String> {
    billing::apply(request.flow.billing_of(request.agent), env)?;
    Ok(Invocation::of(request.agent, request.flow, flags::of_diagnosis(request), request.prompt()))
}

#[derive(Default)]
struct LiveReader {
    progress: Progress,
    calls: activity::Calls,
}

impl EventReader for LiveReader {
    fn take(&mut self, event: &Value, detector: &mut Detector) {
        self.progress.take(event);
        self.calls.take(event, self.progress.background.live, detector);
    }

    fn is_keep_alive(&self, event: &Value) -> bool {
        event["type"] == "tool_progress" || event["type"] == "keep_alive"
    }

    fn status(&self) -> LiveStatus {
        let tool_running = self.calls.any_open() || self.progress.background.live;
        LiveStatus { tool_running, ..self.progress.status() }
    }
}

/// Whether the event is a subagent's, in the stream or in a saved conversation.
fn is_delegated(event: &Value) -> bool {
    !event["parent_tool_use_id"].is_null() || event["isSidechain"] == true
}

/// Whether the CLI wrote this assistant event itself, as it does to report an API error.
fn is_synthetic(event: &Value) -> bool {
    event["is_api_error_message"] == true || event["message"]["model"] == "<synthetic>"
}
