//! The adapter, which launches an agent's CLI and reads its output, and the functions through which
//! other crates use any agent's [`Profile`].

use std::path::Path;

use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::loops::Detector;
use reprise_core::spec::TaskSpec;
use reprise_core::{
    Account, Cue, Duty, Environment, Exit, FailureKind, JobId, LaunchEnding, Note, NoteKind,
};
use serde_json::Value;

use crate::account::{AccountStatus, Ask, Payer};
use crate::{
    Background, DiagnosisRequest, LaunchFolders, LiveStatus, Profile, SandboxNeeds, Templates,
};

const AFTER_A_LIMIT: &str =
    "Resume the piece once the limit has reset, or set `billing` to `api-key` to pay by use.";
const AFTER_A_CHANGE_OF_ACCOUNT: &str = "Resume the piece from a shell that has the account you \
                                         want to use. Resuming from here accepts the new one.";

/// Everything that one launch of an agent is told.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub job: JobId,
    pub duty: Duty,
    /// The worktree.
    pub folder: &'a Path,
    /// The launch's folder. It need not exist yet, and an adapter may keep files in it.
    pub launch_folder: &'a Path,
    /// A folder of the task's own, which outlasts the launch. It is set only in Reprise's sandbox.
    pub own_folder: Option<&'a Path>,
    pub background: &'a Background,
    pub goal: Option<&'a str>,
    pub task: &'a TaskSpec,
    /// The title and the closing summary of each task that this one needs.
    pub needs: &'a [(String, String)],
    pub piece_branch: &'a str,
    pub gate: Option<&'a str>,
    /// An excerpt of the gate's output, if the gate ran last.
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

/// Takes each event of one launch in turn, and keeps track of the launch's status.
pub(crate) trait EventReader: Send + Sync {
    fn take(&mut self, event: &Value, detector: &mut Detector);

    /// Whether the CLI prints this event on a timer, whatever its agent does.
    fn is_keep_alive(&self, _: &Value) -> bool {
        false
    }

    /// Reads what the CLI writes elsewhere than on stdout.
    fn catch_up(&mut self, _: &mut Detector) {}

    fn status(&self) -> LiveStatus;
}

/// The error says why no task of this agent can start.
type Prepared = Result<Invocation, String>;

/// The part of a profile that launches the CLI and reads its output. A field that is an `Option`
/// is a capability, which is `None` for a CLI that lacks it.
pub(crate) struct Adapter {
    pub invocation: fn(&Assignment, &mut Environment) -> Prepared,
    pub diagnosis_invocation: Option<fn(&DiagnosisRequest, &mut Environment) -> Prepared>,
    /// Finds the prompt in the first line of stdin, for a CLI that reads it as JSON.
    pub prompt_in: Option<fn(&Value) -> Option<&str>>,
    /// Makes the line of stdin that passes a note to a live launch.
    pub note_line: Option<fn(&Note, text: &str) -> String>,
    /// The argument that, followed by a conversation's id, opens it for a person.
    pub reopen_with: Option<&'static str>,
    pub needs: fn(&Environment, checkout: &Path, Option<LaunchFolders>) -> SandboxNeeds,
    pub after_launch: fn(launch_folder: &Path) -> std::io::Result<()>,
    pub classify: fn(&Exit, stdout: &Path, stderr: &Path) -> LaunchEnding,
    pub event_reader: fn(stdout: &Path) -> Box<dyn EventReader>,
}

impl Adapter {
    pub fn of(agent: Agent) -> &'static Self {
        &Profile::of(agent).adapter
    }
}

/// The command line and prompt of a launch. It also applies the `billing` setting to `env`.
/// The error says why no task of this agent can start.
pub fn invocation(
    agent: Agent,
    assignment: &Assignment,
    env: &mut Environment,
) -> Result<Invocation, String> {
    (Adapter::of(agent).invocation)(assignment, env)
}

/// The agent's CLI: a path, or a name to find on PATH.
pub fn program(agent: Agent, flow: &Flow) -> &str {
    Profile::of(agent).install.program(agent, flow)
}

/// The line that passes a note to a live launch, or `None` if the agent takes no notes.
pub fn note_line(agent: Agent, note: &Note, templates: &Templates) -> Option<String> {
    Some(Adapter::of(agent).note_line?(note, &templates.live_note(note)))
}

/// A launch that can only read, and that leaves no conversation behind.
pub fn diagnosis_invocation(
    agent: Agent,
    request: &DiagnosisRequest,
    env: &mut Environment,
) -> Result<Invocation, String> {
    match Adapter::of(agent).diagnosis_invocation {
        Some(invocation) => invocation(request, env),
        None => Err(format!("The {} cannot diagnose a task.", agent.label().to_lowercase())),
    }
}

/// The shell command with which a person goes on in the worktree, and in the conversation if any.
pub fn take_over(worktree: &Path, conversation: Option<(Agent, &str)>, flow: &Flow) -> String {
    let reopen = conversation.and_then(|(agent, conversation)| {
        Some(vec![program(agent, flow), Adapter::of(agent).reopen_with?, conversation])
    });
    let folder = worktree.to_string_lossy();
    let quoted = |words: Vec<&str>| shlex::try_join(words).ok();
    let commands = [Some(vec!["cd", &*folder]), reopen].into_iter().flatten().filter_map(quoted);
    commands.collect::<Vec<_>>().join(" && ")
}

/// Says that `program` was not found, and how to install or name it.
pub fn missing_cli(agent: Agent, program: &str) -> String {
    Profile::of(agent).install.missing(agent, program).join(" ")
}

/// Says only that `program` was not found, for a hold, which has a fix of its own.
pub fn cli_not_found(agent: Agent, program: &str) -> String {
    let [cause, _] = Profile::of(agent).install.missing(agent, program);
    cause
}

/// Who would pay for a launch in `env`. `None` for an agent that costs nothing.
pub fn account(agent: Agent, billing: Billing, env: &Environment) -> Option<Account> {
    account_status(agent, billing, env).map(Account::from)
}

/// Like [`account`], with the parts of the label as data.
pub fn account_status(agent: Agent, billing: Billing, env: &Environment) -> Option<AccountStatus> {
    Some((Profile::of(agent).accounts.as_ref()?.status)(billing, env))
}

/// Asks the CLI who would pay. Returns `None`, without asking, if a key or a cloud leaves no doubt.
pub fn payer(agent: Agent, billing: Billing, env: &Environment, ask: Ask) -> Option<Payer> {
    (Profile::of(agent).accounts.as_ref()?.payer)(billing, env, ask)
}

/// What any launch of the agent needs in a sandbox, for the project that is in `checkout`.
pub fn needs(agent: Agent, env: &Environment, checkout: &Path) -> SandboxNeeds {
    (Adapter::of(agent).needs)(env, checkout, None)
}

/// What one launch needs in a sandbox. Call it after [`invocation`].
pub fn needs_at(
    agent: Agent,
    env: &Environment,
    checkout: &Path,
    folders: LaunchFolders,
) -> SandboxNeeds {
    (Adapter::of(agent).needs)(env, checkout, Some(folders))
}

/// Puts what the launch kept in its sandbox where the user's own CLI looks for it.
pub fn after_launch(agent: Agent, launch_folder: &Path) -> std::io::Result<()> {
    (Adapter::of(agent).after_launch)(launch_folder)
}

/// What to do about a hold. With no kind, the account changed while the engine restarted.
pub fn hold_fix(agent: Agent, kind: Option<FailureKind>) -> String {
    let Profile { accounts, install, .. } = Profile::of(agent);
    let fix = match (kind, accounts) {
        (Some(FailureKind::TurnAuth), Some(accounts)) => accounts.how_to_log_in.to_owned(),
        (Some(FailureKind::Billing), Some(accounts)) => accounts.how_to_pay.to_owned(),
        (Some(FailureKind::UsageLimit), _) => return AFTER_A_LIMIT.to_owned(),
        (Some(_), _) => install.repair(agent),
        (None, _) => return AFTER_A_CHANGE_OF_ACCOUNT.to_owned(),
    };
    format!("{fix} Then resume the piece.")
}

/// Reads how a launch ended. A file that is missing counts as empty.
pub fn classify(agent: Agent, exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    (Adapter::of(agent).classify)(exit, stdout, stderr)
}
