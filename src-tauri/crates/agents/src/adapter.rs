//! The adapter, which launches an agent's CLI and reads its output, and the functions through which
//! other crates use any agent's [`Profile`].

use std::path::Path;

use reprise_core::flow::{Agent, Flow};
use reprise_core::loops::Detector;
use reprise_core::spec::TaskSpec;
use reprise_core::{
    Account, Cue, Duty, Environment, Exit, FailureKind, JobId, LaunchEnding, Note, NoteKind,
};
use serde_json::Value;

use crate::account::Accounts;
use crate::account::{AccountStatus, Ask, Payer};
use crate::profile::Profile;
use crate::profile::environment_of;
use crate::{Background, DiagnosisRequest, LaunchFolders, LiveStatus, SandboxNeeds, Templates};

const OVER_SSH: &str = "The engine was started over SSH, where the login Keychain is locked. Run `reprise engine stop`, \
and start Reprise from the desktop, or run `security unlock-keychain` first.";
const AFTER_A_LIMIT: &str =
    "Resume the piece once the limit has reset, or set `billing` to `api-key` to pay by use.";
const AFTER_A_CHANGE_OF_ACCOUNT: &str = "Resume the piece from a shell that has the account you \
                                         want to use. Resuming from here accepts the new one.";

/// Everything that one launch of an agent is told.
#[derive(Clone, Copy, Debug)]
pub struct Assignment<'a> {
    pub agent: Agent,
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
    /// The program speaks ACP, so `reprise acp-bridge` must run it.
    pub is_bridged: bool,
}

impl Invocation {
    pub(crate) fn of(agent: Agent, flow: &Flow, args: Vec<String>, stdin: String) -> Self {
        let (program, first) = Profile::of(agent).install.command(agent, flow);
        Self { program, args: [first, args].concat(), stdin, open_until: None, is_bridged: false }
    }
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
pub type Prepared = Result<Invocation, String>;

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
    /// `who` is the agent's name, as it starts a sentence.
    pub classify: fn(who: &str, &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding,
    pub event_reader: fn(stdout: &Path) -> Box<dyn EventReader>,
}

impl Adapter {
    pub fn of(agent: Agent) -> &'static Self {
        &Profile::of(agent).adapter
    }
}

/// The command line and prompt of a launch. It also applies the agent's profile and the `billing`
/// setting to `env`. The error says why no task of this agent can start.
pub fn invocation(assignment: &Assignment, env: &mut Environment) -> Prepared {
    let model = enter_profile(assignment.agent, assignment.flow, assignment.model, env)?;
    (Adapter::of(assignment.agent).invocation)(&Assignment { model, ..*assignment }, env)
}

/// Applies the profile's variables, and returns the model to run.
fn enter_profile<'a>(
    agent: Agent,
    flow: &'a Flow,
    model: Option<&'a str>,
    env: &mut Environment,
) -> Result<Option<&'a str>, String> {
    let settings = flow.profiles.get(&agent);
    if settings.is_none() && !agent.is_built_in() {
        return Err(agent.unknown().message);
    }
    let mut wanted =
        settings.iter().flat_map(|it| &it.env).filter_map(|item| item.split_once("=$"));
    if let Some((name, other)) = wanted.find(|(_, other)| env.get(other).is_none()) {
        return Err(format!(
            "The profile `{agent}` takes {name} from {other}, which is not set. Export it, and resume the piece from that shell."
        ));
    }
    *env = environment_of(agent, flow, env);
    Ok(model.or(settings.and_then(|it| it.model.as_deref())))
}

/// The agent's CLI: a path, or a name to find on PATH.
pub fn program(agent: Agent, flow: &Flow) -> String {
    Profile::of(agent).install.command(agent, flow).0
}

/// The line that passes a note to a live launch, or `None` if the agent takes no notes.
pub fn note_line(agent: Agent, note: &Note, templates: &Templates) -> Option<String> {
    Some(Adapter::of(agent).note_line?(note, &templates.live_note(note)))
}

/// A launch that can only read, and that leaves no conversation behind.
pub fn diagnosis_invocation(request: &DiagnosisRequest, env: &mut Environment) -> Prepared {
    let agent = request.agent;
    let model = enter_profile(agent, request.flow, request.model, env)?;
    match Adapter::of(agent).diagnosis_invocation {
        Some(invocation) => invocation(&DiagnosisRequest { model, ..*request }, env),
        None => Err(format!("The {} cannot diagnose a task.", agent.label().to_lowercase())),
    }
}

/// The shell command with which a person goes on in the worktree, and in the conversation if any.
pub fn take_over(worktree: &Path, conversation: Option<(Agent, &str)>, flow: &Flow) -> String {
    let quoted = |words: Vec<&str>| shlex::try_join(words).ok();
    let reopen = conversation.and_then(|(agent, conversation)| {
        let Profile { install, adapter, config_folder, .. } = Profile::of(agent);
        let (program, first) = install.command(agent, flow);
        let words = [&program].into_iter().chain(&first).map(String::as_str);
        let command = quoted(words.chain([adapter.reopen_with?, conversation]).collect())?;
        let folder = flow.profiles.get(&agent).and_then(|it| it.config_dir.as_deref());
        let Some((folder, by)) = folder.zip(config_folder.as_ref()) else { return Some(command) };
        let (home, rest) = folder.strip_prefix("~/").map_or(("", folder), |rest| ("~/", rest));
        Some(format!("{}={home}{} {command}", by.variable, quoted(vec![rest])?))
    });
    let enter = quoted(vec!["cd", &worktree.to_string_lossy()]);
    Vec::from_iter(enter.into_iter().chain(reopen)).join(" && ")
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
pub fn account(agent: Agent, flow: &Flow, env: &Environment) -> Option<Account> {
    account_status(agent, flow, env).map(Account::from)
}

/// Like [`account`], with the parts of the label as data.
pub fn account_status(agent: Agent, flow: &Flow, env: &Environment) -> Option<AccountStatus> {
    let status = Profile::of(agent).accounts.as_ref()?.status;
    Some(status(flow.billing_of(agent), &environment_of(agent, flow, env)))
}

/// Asks the CLI who would pay. Returns `None`, without asking, if a key or a cloud leaves no doubt.
pub fn payer(agent: Agent, flow: &Flow, env: &Environment, ask: Ask) -> Option<Payer> {
    let Profile { accounts, install, .. } = Profile::of(agent);
    let (_, first) = install.command(agent, flow);
    let ask = |args: &[&str], env: &Environment| {
        ask(&Vec::from_iter(first.iter().map(String::as_str).chain(args.iter().copied())), env)
    };
    (accounts.as_ref()?.payer)(flow.billing_of(agent), &environment_of(agent, flow, env), &ask)
}

/// What the agent needs in a sandbox, for the project that is in `checkout`. For one launch, call it
/// with that launch's folders, after [`invocation`] has changed `env`.
pub fn needs(
    agent: Agent,
    flow: &Flow,
    env: &Environment,
    checkout: &Path,
    folders: Option<LaunchFolders>,
) -> SandboxNeeds {
    let mut needs = (Adapter::of(agent).needs)(env, checkout, folders);
    if let Some(settings) = flow.profiles.get(&agent) {
        settings.variables(env).for_each(|(name, _)| needs.configuration += &format!(" {name}"));
        needs.reads.extend(settings.folder(env));
    }
    needs
}

/// Puts what the launch kept in its sandbox where the user's own CLI looks for it.
pub fn after_launch(agent: Agent, launch_folder: &Path) -> std::io::Result<()> {
    (Adapter::of(agent).after_launch)(launch_folder)
}

/// What to do about a hold. With no kind, the account changed while the engine restarted.
pub fn hold_fix(agent: Agent, kind: Option<FailureKind>) -> String {
    match kind {
        Some(FailureKind::UsageLimit) => AFTER_A_LIMIT.to_owned(),
        Some(_) => format!("{} Then resume the piece.", fix(agent, kind)),
        None => AFTER_A_CHANGE_OF_ACCOUNT.to_owned(),
    }
}

/// What to do about an agent that can start no task.
pub fn fix(agent: Agent, kind: Option<FailureKind>) -> String {
    let Profile { accounts, install, .. } = Profile::of(agent);
    match (kind, accounts) {
        (Some(FailureKind::TurnAuth), Some(accounts)) => how_to_log_in(accounts),
        (Some(FailureKind::Billing), Some(accounts)) => accounts.how_to_pay.to_owned(),
        _ => install.repair(agent),
    }
}

/// Reads how a launch ended. A file that is missing counts as empty.
pub fn classify(agent: Agent, exit: &Exit, stdout: &Path, stderr: &Path) -> LaunchEnding {
    (Adapter::of(agent).classify)(&agent.label(), exit, stdout, stderr)
}

/// A session that began over SSH on macOS has its Keychain locked, so a new login would not help.
fn how_to_log_in(accounts: &Accounts) -> String {
    match cfg!(target_os = "macos") && std::env::var_os("SSH_CONNECTION").is_some() {
        true => format!("{OVER_SSH} If that was not the cause: {}", accounts.how_to_log_in),
        false => accounts.how_to_log_in.to_owned(),
    }
}
