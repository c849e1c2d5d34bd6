//! What Reprise needs of an agent CLI. A new CLI is a module with an `ADAPTER`, named in `of`.

use std::path::Path;

use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::spec::TaskSpec;
use reprise_core::{Account, Cue, Ending, Environment, Exit, FailureKind, Outcome};
use serde_json::Value;

use crate::transcript::Item;
use crate::{Signs, claude, scripted};

/// Everything that one launch of an agent is told.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub goal: Option<&'a str>,
    pub task: &'a TaskSpec,
    /// The title and the closing summary of each task that this one needs.
    pub needs: &'a [(String, String)],
    pub piece_branch: &'a str,
    pub gate: Option<&'a str>,
    pub cue: &'a Cue,
    /// The id of the conversation to go on with.
    pub resume: Option<&'a str>,
    pub model: Option<&'a str>,
    pub flow: &'a Flow,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// A path, or a name to find on PATH. `reprise` is Reprise's own command.
    pub program: String,
    pub args: Vec<String>,
    /// Goes to stdin, which is then closed.
    pub prompt: String,
}

/// Takes each event of one launch in turn, and tells where the launch then stands.
pub(crate) type Follower = Box<dyn FnMut(&Value) -> Signs + Send + Sync>;

pub(crate) struct Adapter {
    pub invocation: fn(&Assignment, &mut Environment) -> Result<Invocation, String>,
    pub missing_cli: fn(program: &str) -> String,
    pub account: fn(Billing, &Environment) -> Option<Account>,
    pub hold_fix: fn(Option<FailureKind>) -> &'static str,
    pub classify: fn(&Exit, stdout: &Path, stderr: &Path) -> Ending,
    pub follower: fn() -> Follower,
    /// The folder that the agent works in, if this event names it.
    pub folder: fn(&Value) -> Option<&str>,
    /// What an event shows in a transcript. `None` if it is of no known type.
    pub items: fn(&Value, folder: &str) -> Option<Vec<Item>>,
}

impl Adapter {
    pub fn of(agent: Agent) -> Option<&'static Self> {
        match agent {
            Agent::Claude => Some(&claude::ADAPTER),
            Agent::Scripted => Some(&scripted::ADAPTER),
            Agent::Codex => None,
        }
    }
}

pub fn is_supported(agent: Agent) -> bool {
    Adapter::of(agent).is_some()
}

fn unsupported(agent: Agent) -> String {
    format!("This version of Reprise cannot run {}. Set `agent` to `claude`.", agent.label())
}

/// The command line and prompt of a launch. It also applies the `billing` setting to `env`.
/// The error says why no task of this agent can start.
pub fn invocation(
    agent: Agent,
    assignment: &Assignment,
    env: &mut Environment,
) -> Result<Invocation, String> {
    (Adapter::of(agent).ok_or_else(|| unsupported(agent))?.invocation)(assignment, env)
}

/// Says that `program` was not found, and how to install or name it.
pub fn missing_cli(agent: Agent, program: &str) -> String {
    Adapter::of(agent).map_or_else(|| unsupported(agent), |adapter| (adapter.missing_cli)(program))
}

/// Who would pay for a launch in `env`. `None` for an agent that costs nothing.
pub fn account(agent: Agent, billing: Billing, env: &Environment) -> Option<Account> {
    (Adapter::of(agent)?.account)(billing, env)
}

/// What to do about a hold. With no kind, the account changed while the engine restarted.
pub fn hold_fix(agent: Agent, kind: Option<FailureKind>) -> String {
    Adapter::of(agent).map_or_else(|| unsupported(agent), |adapter| (adapter.hold_fix)(kind).into())
}

/// Reads how a launch ended. A file that is missing counts as empty.
pub fn classify(agent: Agent, exit: &Exit, stdout: &Path, stderr: &Path) -> Ending {
    match Adapter::of(agent) {
        Some(adapter) => (adapter.classify)(exit, stdout, stderr),
        None => Ending::of(Outcome::Unavailable { reason: unsupported(agent) }),
    }
}
