//! What Reprise needs of an agent CLI. A new CLI is a module with an `ADAPTER`, named in `of`.

use std::path::Path;

use reprise_core::flow::{Agent, Billing, Flow};
use reprise_core::loops::Detector;
use reprise_core::spec::TaskSpec;
use reprise_core::{
    Account, Cue, Duty, Ending, Environment, Exit, FailureKind, JobId, Note, NoteKind,
};
use serde_json::Value;

use crate::{
    Background, DiagnosisRequest, LaunchFolders, LiveStatus, SandboxNeeds, Templates, claude,
    codex, scripted,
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
    /// The launch's own. It need not exist yet, and an adapter may keep files in it.
    pub launch_folder: &'a Path,
    /// Set in a sandbox of Reprise's: a folder of the task's own, which outlasts the launch.
    pub own_folder: Option<&'a Path>,
    pub background: &'a Background,
    pub goal: Option<&'a str>,
    pub task: &'a TaskSpec,
    /// The title and the closing summary of each task that this one needs.
    pub needs: &'a [(String, String)],
    pub piece_branch: &'a str,
    pub gate: Option<&'a str>,
    /// What matters of its output, if the gate ran last.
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
pub(crate) trait EventReader: Send + Sync {
    fn take(&mut self, event: &Value, detector: &mut Detector);

    /// Reads what the CLI writes elsewhere than on stdout.
    fn catch_up(&mut self, _: &mut Detector) {}

    fn status(&self) -> LiveStatus;
}

type Prepared = Result<Invocation, String>;

pub(crate) struct Adapter {
    pub program: fn(&Flow) -> &str,
    pub invocation: fn(&Assignment, &mut Environment) -> Prepared,
    /// The prompt in the first line of stdin, if the CLI reads it as JSON.
    pub prompt_in: fn(&Value) -> Option<&str>,
    /// `None` if a live launch cannot be told anything.
    pub note_line: fn(&Note, words: &str) -> Option<String>,
    pub diagnosis_invocation: fn(&DiagnosisRequest, &mut Environment) -> Prepared,
    /// The arguments that open a conversation for a person.
    pub reopen: fn(conversation: &str) -> Option<Vec<&str>>,
    /// What is wrong, and how to put it right.
    pub missing_cli: fn(program: &str) -> [String; 2],
    pub account: fn(Billing, &Environment) -> Option<Account>,
    pub payer: fn(Billing, &Environment, Ask) -> Option<Payer>,
    pub needs: fn(&Environment, checkout: &Path, Option<LaunchFolders>) -> SandboxNeeds,
    pub after_launch: fn(launch_folder: &Path) -> std::io::Result<()>,
    /// What lifts a hold for a credential, for an account that cannot pay, and for the CLI itself.
    pub log_in: &'static str,
    pub pay: &'static str,
    pub mend: fn() -> String,
    pub classify: fn(&Exit, stdout: &Path, stderr: &Path) -> Ending,
    pub event_reader: fn(stdout: &Path) -> Box<dyn EventReader>,
}

impl Adapter {
    pub fn of(agent: Agent) -> &'static Self {
        match agent {
            Agent::Claude => &claude::ADAPTER,
            Agent::Codex => &codex::ADAPTER,
            Agent::Scripted => &scripted::ADAPTER,
        }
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
    (Adapter::of(agent).program)(flow)
}

/// The line that passes a note to a live launch.
pub fn note_line(agent: Agent, note: &Note, templates: &Templates) -> Option<String> {
    (Adapter::of(agent).note_line)(note, &templates.live_note(note))
}

/// A launch that can only read, and that leaves no conversation behind.
pub fn diagnosis_invocation(
    agent: Agent,
    request: &DiagnosisRequest,
    env: &mut Environment,
) -> Result<Invocation, String> {
    (Adapter::of(agent).diagnosis_invocation)(request, env)
}

/// The shell command with which a person goes on in the worktree, and in the conversation if any.
pub fn take_over(worktree: &Path, conversation: Option<(Agent, &str)>, flow: &Flow) -> String {
    let reopen = conversation.and_then(|(agent, conversation)| {
        let adapter = Adapter::of(agent);
        Some([vec![(adapter.program)(flow)], (adapter.reopen)(conversation)?].concat())
    });
    let folder = worktree.to_string_lossy();
    let quoted = |words: Vec<&str>| shlex::try_join(words).ok();
    let commands = [Some(vec!["cd", &*folder]), reopen].into_iter().flatten().filter_map(quoted);
    commands.collect::<Vec<_>>().join(" && ")
}

/// Says that `program` was not found, and how to install or name it.
pub fn missing_cli(agent: Agent, program: &str) -> String {
    (Adapter::of(agent).missing_cli)(program).join(" ")
}

/// Says only that `program` was not found, for a hold, which has a fix of its own.
pub fn cli_not_found(agent: Agent, program: &str) -> String {
    let [cause, _] = (Adapter::of(agent).missing_cli)(program);
    cause
}

/// Who would pay for a launch in `env`. `None` for an agent that costs nothing.
pub fn account(agent: Agent, billing: Billing, env: &Environment) -> Option<Account> {
    (Adapter::of(agent).account)(billing, env)
}

/// Who pays, by the CLI's own word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payer {
    pub label: String,
    pub pays_by_use: bool,
}

/// Runs the CLI with these arguments, and returns what it printed.
pub type Ask<'a> = &'a dyn Fn(&[&str], &Environment) -> Option<String>;

/// The CLI is not asked where a key or a cloud leaves no doubt.
pub fn payer(agent: Agent, billing: Billing, env: &Environment, ask: Ask) -> Option<Payer> {
    (Adapter::of(agent).payer)(billing, env, ask)
}

/// What any launch of the agent needs, for a project that is checked out there.
pub fn needs(agent: Agent, env: &Environment, checkout: &Path) -> SandboxNeeds {
    (Adapter::of(agent).needs)(env, checkout, None)
}

/// For a launch whose [`invocation`] has been made.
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
    let adapter = Adapter::of(agent);
    let fix = match kind {
        Some(FailureKind::TurnAuth) => adapter.log_in.to_owned(),
        Some(FailureKind::Billing) => adapter.pay.to_owned(),
        Some(FailureKind::UsageLimit) => return AFTER_A_LIMIT.to_owned(),
        Some(_) => (adapter.mend)(),
        None => return AFTER_A_CHANGE_OF_ACCOUNT.to_owned(),
    };
    format!("{fix} Then resume the piece.")
}

/// Reads how a launch ended. A file that is missing counts as empty.
pub fn classify(agent: Agent, exit: &Exit, stdout: &Path, stderr: &Path) -> Ending {
    (Adapter::of(agent).classify)(exit, stdout, stderr)
}
