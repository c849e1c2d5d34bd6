//! What Reprise needs of an agent CLI. A new CLI is a module with an `ADAPTER`, named in `of`.

use std::path::Path;

use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::loops::Detector;
use reprise_core::spec::TaskSpec;
use reprise_core::{
    Account, Action, Cue, Diagnosis, Duty, Ending, Environment, Exit, FailureKind, JobId, Note,
    NoteKind, Outcome,
};
use serde_json::Value;

use crate::transcript::Item;
use crate::{Background, Case, Signs, Templates, claude, scripted};

/// Everything that one launch of an agent is told.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub job: JobId,
    pub duty: Duty,
    pub background: &'a Background,
    pub goal: Option<&'a str>,
    pub task: &'a TaskSpec,
    /// The title and the closing summary of each task that this one needs.
    pub needs: &'a [(String, String)],
    pub piece_branch: &'a str,
    pub gate: Option<&'a str>,
    /// The end of its output, if the gate ran last.
    pub gate_output: Option<&'a str>,
    pub cue: &'a Cue,
    pub has_earlier_work: bool,
    pub notes: &'a [Note],
    pub allowance_usd: Option<f64>,
    /// The id of the conversation to go on with.
    pub resume: Option<&'a str>,
    pub model: Option<&'a str>,
    pub flow: &'a Flow,
    pub templates: &'a Templates,
}

impl Assignment<'_> {
    pub(crate) fn wraps_up(&self) -> bool {
        self.notes.iter().any(|note| note.kind == NoteKind::WrapUp)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// A path, or a name to find on PATH. `reprise` is Reprise's own command.
    pub program: String,
    pub args: Vec<String>,
    /// The prompt, in the form that the CLI reads.
    pub stdin: String,
    /// Stdin stays open for notes until this appears on stdout. With `None` it is closed at once.
    pub open_until: Option<String>,
}

/// Takes each event of one launch in turn, and tells where the launch then stands.
pub(crate) type Follower = Box<dyn FnMut(&Value, &mut Detector) -> Signs + Send + Sync>;

type Prepared = Result<Invocation, String>;

pub(crate) struct Adapter {
    pub program: fn(&Flow) -> &str,
    pub invocation: fn(&Assignment, &mut Environment) -> Prepared,
    /// The prompt in the first line of stdin, if the CLI reads it as JSON.
    pub prompt_in: fn(&Value) -> Option<&str>,
    pub note_line: fn(&Note, words: &str) -> String,
    pub diagnosis_invocation: fn(&Case, &mut Environment) -> Prepared,
    /// The structured answer of a launch that has finished.
    pub answer: fn(stdout: &Path) -> Value,
    /// The arguments that open a conversation for a person.
    pub reopen: fn(conversation: &str) -> Option<Vec<&str>>,
    /// What is wrong, and how to put it right.
    pub missing_cli: fn(program: &str) -> [String; 2],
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

/// The agent's CLI: a path, or a name to find on PATH.
pub fn program(agent: Agent, flow: &Flow) -> Option<&str> {
    Some((Adapter::of(agent)?.program)(flow))
}

/// The line that passes a note to a live launch.
pub fn note_line(agent: Agent, note: &Note, templates: &Templates) -> Option<String> {
    Some((Adapter::of(agent)?.note_line)(note, &templates.posted(note)))
}

/// A launch that can only read, and that leaves no conversation behind.
pub fn diagnosis_invocation(
    agent: Agent,
    case: &Case,
    env: &mut Environment,
) -> Result<Invocation, String> {
    (Adapter::of(agent).ok_or_else(|| unsupported(agent))?.diagnosis_invocation)(case, env)
}

/// What such a launch recommends, once it has finished.
pub fn diagnosis(agent: Agent, stdout: &Path, actions: &[Action]) -> Result<Diagnosis, String> {
    let adapter = Adapter::of(agent).ok_or_else(|| unsupported(agent))?;
    crate::diagnosis::from_answer(&(adapter.answer)(stdout), actions)
}

/// The shell command with which a person goes on in the worktree, and in the conversation if any.
pub fn take_over(worktree: &Path, conversation: Option<(Agent, &str)>, flow: &Flow) -> String {
    let reopen = conversation.and_then(|(agent, conversation)| {
        let adapter = Adapter::of(agent)?;
        Some([vec![(adapter.program)(flow)], (adapter.reopen)(conversation)?].concat())
    });
    let folder = worktree.to_string_lossy();
    let quoted = |words: Vec<&str>| shlex::try_join(words).ok();
    let commands = [Some(vec!["cd", &*folder]), reopen].into_iter().flatten().filter_map(quoted);
    commands.collect::<Vec<_>>().join(" && ")
}

/// Says that `program` was not found, and how to install or name it.
pub fn missing_cli(agent: Agent, program: &str) -> String {
    let said = Adapter::of(agent).map(|adapter| (adapter.missing_cli)(program).join(" "));
    said.unwrap_or_else(|| unsupported(agent))
}

/// Says only that `program` was not found, for a hold, which has a fix of its own.
pub fn cli_not_found(agent: Agent, program: &str) -> String {
    let said = Adapter::of(agent).map(|adapter| (adapter.missing_cli)(program));
    said.map_or_else(|| unsupported(agent), |[cause, _]| cause)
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
