//! Agents that speak the Agent Client Protocol, version 1.
//!
//! The protocol needs a client for as long as the agent works. So the launch's program is Reprise's
//! own bridge, which starts the agent, answers it, and writes the events that the rest here reads.

pub mod bridge;
mod ending;
mod errors;
mod event;
mod items;
mod known;
mod policy;
mod progress;

use std::path::Path;

use reprise_core::Environment;
use reprise_core::flow::{Agent, Billing, Flow};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::known::{COPILOT, GEMINI, OPENCODE, OTHER};
use self::policy::Policy;
use self::progress::Progress;
use crate::adapter::{Adapter, Assignment, Invocation};
use crate::diagnosis::{DIAGNOSIS_TURNS, DiagnosisRequest};
use crate::needs::{LaunchFolders, SandboxNeeds};
use crate::{Templates, prompt};

/// What the bridge reads from its stdin.
#[derive(Debug, Serialize, Deserialize)]
struct Order {
    prompt: String,
    /// The prompt for an agent that ends its turn as soon as a call is denied.
    after_denial: String,
    resume: Option<String>,
    /// The model to select in the session, if no flag has selected it.
    model: Option<String>,
    policy: Policy,
    max_turns: u32,
    wraps_up: bool,
}

const fn adapter(needs: fn(&Environment, &Path, Option<LaunchFolders>) -> SandboxNeeds) -> Adapter {
    Adapter {
        invocation,
        diagnosis_invocation: Some(diagnosis_invocation),
        prompt_in: Some(|order| order["prompt"].as_str()),
        note_line: None,
        reopen_with: None,
        needs,
        after_launch: |_| Ok(()),
        classify: ending::classify,
        event_reader: |_| Box::<Progress>::default(),
    }
}

fn invocation(assignment: &Assignment, env: &mut Environment) -> Result<Invocation, String> {
    let Assignment { agent, flow, templates, duty, .. } = *assignment;
    let order = Order {
        prompt: with_schema(prompt::write(assignment), duty.schema(), templates),
        after_denial: templates.after_denial(),
        resume: assignment.resume.map(str::to_owned),
        model: assignment.model.map(str::to_owned),
        policy: if duty.only_reads() { Policy::reading() } else { Policy::of(assignment, env) },
        max_turns: flow.max_turns,
        wraps_up: assignment.wraps_up(),
    };
    bridged(agent, flow, order, env)
}

fn diagnosis_invocation(
    request: &DiagnosisRequest,
    env: &mut Environment,
) -> Result<Invocation, String> {
    let order = Order {
        prompt: with_schema(request.prompt(), Some(request.schema()), request.templates),
        after_denial: request.templates.after_denial(),
        resume: None,
        model: request.model.map(str::to_owned),
        policy: Policy::reading(),
        max_turns: DIAGNOSIS_TURNS,
        wraps_up: false,
    };
    bridged(request.agent, request.flow, order, env)
}

/// The protocol has no structured output, so the prompt asks for it.
fn with_schema(prompt: String, schema: Option<Value>, templates: &Templates) -> String {
    schema
        .iter()
        .fold(prompt, |prompt, schema| format!("{prompt}\n{}\n", templates.json_answer(schema)))
}

fn bridged(
    agent: Agent,
    flow: &Flow,
    mut order: Order,
    env: &mut Environment,
) -> Result<Invocation, String> {
    let kind = agent.kind();
    if flow.billing_of(agent) == Billing::Subscription {
        known::api_keys(kind).iter().for_each(|key| env.remove(key));
    }
    let args = known::prepare(kind, &mut order, env);
    let stdin = serde_json::to_string(&order).map_err(|error| error.to_string())? + "\n";
    Ok(Invocation { is_bridged: true, ..Invocation::of(agent, flow, args, stdin) })
}
