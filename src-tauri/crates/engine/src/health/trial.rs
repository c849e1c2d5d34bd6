//! Sends one tiny task through a real agent, a sandbox and a gate, and says which step failed.
//!
//! It has an engine and a data folder of its own, so it leaves no piece, hold or notice behind.

use std::path::Path;
use std::time::{Duration, Instant};

use reprise_api::{
    ActOnPiece, Client, Configure, GetPiece, HostCheck, OpenProject, PieceView, RunPiece,
    SettingChange, SettingsOf, StopEngine,
};
use reprise_core::flow::{Agent, Resolved, Scope, Section, Setting, Value};
use reprise_core::transcript::Level;
use reprise_core::{Code, Environment, FailureKind, PieceAction, Refusal, TurnRequest};
use reprise_git::Repo;
use reprise_host::{DataFolder, EngineLock};

use super::readiness::check;

const PATIENCE: Duration = Duration::from_secs(5 * 60);
const ENGINE_PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

const PIECE: &str = r#"
[flow]
gate = "grep -qi ready trial.txt"
on_failure = "halt"
fallback = []
max_turns = 10

[[task]]
id = "trial"
brief = "Create the file trial.txt with the one word `ready` in it. Do nothing else."
"#;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    Sandbox,
    Cli,
    Login,
    Task,
    Gate,
}

/// `program` is Reprise's own command, and `settings` are the app's.
pub fn trial(
    program: &Path,
    settings: &Resolved,
    agent: Option<Agent>,
    environment: &Environment,
) -> Result<Vec<HostCheck>, Refusal> {
    let cannot = crate::cannot("set up the trial");
    let scratch = tempfile::Builder::new().prefix("reprise-trial-").tempdir().map_err(&cannot)?;
    let (folder, mut environment) =
        (DataFolder::at(&scratch.path().join("data"))?, environment.clone());
    environment.set("REPRISE_HOME", folder.root().to_string_lossy());
    let started = reprise_host::run_with_input(
        program,
        &["engine", "start"],
        &environment,
        b"",
        ENGINE_PATIENCE,
    );
    if let (status, output) = started.map_err(&cannot)?
        && !status.success()
    {
        return Err(cannot(std::io::Error::other(output.trim().to_owned())));
    }
    let (socket, flow) = (folder.clone(), settings.flow());
    let client = Client::new(move || socket.connect(), environment.clone());
    let agent = agent.unwrap_or(flow.agent);
    let ended = run(&client, &scratch.path().join("trial"), changes(settings, agent), environment);
    let _ = client.call(StopEngine);
    EngineLock::wait_until_free(&folder, ENGINE_PATIENCE);
    // A sandbox leaves folders that a plain removal cannot enter.
    let _ = reprise_git::delete_all(scratch.path());
    let (failure, payer) = match ended {
        Ok(piece) => (failed_step(&piece), piece.billing),
        Err(refusal) if refusal.code == Code::NoSandbox => (
            Some((
                Step::Sandbox,
                format!("{} {}", refusal.message, refusal.hint.unwrap_or_default()),
            )),
            None,
        ),
        Err(refusal) => return Err(refusal),
    };
    let steps = [
        (
            Step::Sandbox,
            "Sandbox",
            if flow.is_sandboxed() { "It can be made." } else { "It is off." }.to_owned(),
        ),
        (Step::Cli, "Agent", format!("{} started.", agent.label())),
        (
            Step::Login,
            "Login",
            format!("The model answered. Billing: {}.", payer.as_deref().unwrap_or("none")),
        ),
        (Step::Task, "Task", "The agent made its change.".to_owned()),
        (Step::Gate, "Gate", "The change passed and landed.".to_owned()),
    ];
    let line = |(step, name, success): (Step, &str, String)| match &failure {
        Some((failed, why)) if *failed == step => Some(check(name, Level::Error, why.trim())),
        Some((failed, _)) if *failed < step => None,
        _ => Some(check(name, Level::Success, success)),
    };
    Ok(steps.into_iter().filter_map(line).collect())
}

/// The user's settings that decide how an agent is run. Their model may not be one of another agent's.
fn changes(settings: &Resolved, agent: Agent) -> Vec<SettingChange> {
    let is_default_agent = agent == settings.flow().agent;
    let matters = |key: &str| {
        let is_of_agent = Setting::named(key).is_ok_and(|it| {
            matches!(it.section, Section::Agent | Section::Profiles | Section::Runner)
        });
        (is_of_agent || key == "sandbox")
            && key != "fallback"
            && (key != "model" || is_default_agent)
    };
    let own = settings.iter().filter(|(key, _, scope)| *scope == Scope::App && matters(key));
    let own = own
        .map(|(key, value, _)| (key, value.clone()))
        .chain([("agent", Value::Text(agent.to_string()))]);
    own.map(|(key, value)| SettingChange { key: key.to_owned(), value: Some(value) }).collect()
}

/// Returns the piece once it has succeeded, has met a failure, or has taken too long.
fn run(
    client: &Client,
    checkout: &Path,
    changes: Vec<SettingChange>,
    environment: Environment,
) -> Result<PieceView, Refusal> {
    client.call(Configure { of: SettingsOf::App, changes })?;
    std::fs::create_dir(checkout).map_err(crate::cannot("set up the trial"))?;
    Repo::create(
        checkout,
        &[("README.md", "A scratch repository for a trial of Reprise.\n")],
        environment,
    )?;
    let project = client.call(OpenProject { path: checkout.display().to_string() })?.id;
    let spec = reprise_plans::parse(PIECE, "trial")?;
    let (mut piece, began) =
        (client.call(RunPiece { project, spec, turn: TurnRequest::default() })?, Instant::now());
    while !piece.at_rest && piece.holds.is_empty() && began.elapsed() < PATIENCE {
        std::thread::sleep(POLL_INTERVAL);
        piece = client.call(GetPiece { piece: piece.id })?;
    }
    if !piece.at_rest {
        let _ = client.call(ActOnPiece { piece: piece.id, action: PieceAction::Stop });
        let _ = client.call(ActOnPiece { piece: piece.id, action: PieceAction::ForceQuit });
    }
    Ok(piece)
}

fn failed_step(piece: &PieceView) -> Option<(Step, String)> {
    use FailureKind::{
        Billing, GateFailed, HostBlock, NeverStarted, RateLimited, TurnAuth, TurnTemporary,
        UsageLimit,
    };
    let task = piece.tasks.first().filter(|_| !piece.succeeded)?;
    let failure =
        task.failure.as_ref().or(task.attempts.last().and_then(|attempt| attempt.failure.as_ref()));
    let (kind, why) = match (piece.holds.first(), failure) {
        (Some(hold), _) if hold.until.is_none() => (
            hold.kind,
            format!("{} {}", hold.reason, reprise_agents::fix(hold.provider, hold.kind)),
        ),
        (Some(hold), _) => (hold.kind, hold.reason.clone()),
        (None, Some(failure)) => (failure.kind, failure.reason.clone()),
        (None, None) => (
            None,
            piece.pause_reason.clone().unwrap_or("It did not finish in five minutes.".into()),
        ),
    };
    let has_answered = task.attempts.iter().any(|attempt| attempt.turns > 0);
    let step = match kind {
        Some(HostBlock) if !has_answered => Step::Sandbox,
        Some(NeverStarted) => Step::Cli,
        Some(TurnAuth | Billing | UsageLimit | RateLimited | TurnTemporary) => Step::Login,
        Some(GateFailed) => Step::Gate,
        _ if has_answered => Step::Task,
        _ => Step::Cli,
    };
    Some((step, why))
}
