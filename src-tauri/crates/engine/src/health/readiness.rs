//! Checks whether this machine can run a piece: git, the agent CLIs, who pays, and the disk.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use reprise_api::HostCheck;
use reprise_core::Environment;
use reprise_core::flow::AgentKind;
use reprise_core::flow::{Agent, Flow};
use reprise_core::transcript::Level;
use reprise_host::{DataFolder, DiskSpace, environment};

const OLDEST_GIT: (u32, u32) = (2, 34);
const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

const HIDDEN_ENVIRONMENTS: &str = "macOS hides the variables of its own shells, so one that a task has detached \
from its session may outlive the task.";
const OVER_SSH: &str = "An engine that is started over SSH cannot read logins from the Keychain. Start Reprise \
from the desktop, or run `security unlock-keychain` first.";

pub fn check(name: &str, level: Level, detail: impl Into<String>) -> HostCheck {
    HostCheck { name: name.to_owned(), level, detail: detail.into() }
}

pub fn of_machine(folder: &DataFolder, flow: &Flow, environment: &Environment) -> Vec<HostCheck> {
    let mut checks = vec![git(environment)];
    // Each CLI takes up to a few seconds to say its version. On Kubernetes it is the image that needs them.
    std::thread::scope(|scope| {
        let ask = |it| {
            std::thread::Builder::new()
                .spawn_scoped(scope, move || agent(it, flow, environment))
                .map_err(|_| it)
        };
        for asked in Vec::from_iter(flow.agents().filter(|_| flow.cluster().is_none()).map(ask)) {
            checks.extend(asked.map_or_else(
                |it| agent(it, flow, environment),
                |thread| thread.join().unwrap_or_default(),
            ));
        }
    });
    checks.extend(
        cfg!(target_os = "macos").then(|| check("Leftovers", Level::Info, HIDDEN_ENVIRONMENTS)),
    );
    checks.extend(
        (cfg!(target_os = "macos") && environment.get("SSH_CONNECTION").is_some())
            .then(|| check("Keychain", Level::Warning, OVER_SSH)),
    );
    checks.extend(DiskSpace::at(folder.root()).map(|room| {
        let level = if room.is_low() { Level::Warning } else { Level::Success };
        check(
            "Disk",
            level,
            format!("{} free for {}", room.free_in_words(), folder.root().display()),
        )
    }));
    checks
}

fn git(environment: &Environment) -> HostCheck {
    let wanted = format!("Install git {}.{} or later.", OLDEST_GIT.0, OLDEST_GIT.1);
    let Some(program) = environment::find_program("git", environment) else {
        return check("Git", Level::Error, format!("It is not on PATH. {wanted}"));
    };
    let printed = match version_of(&program, environment) {
        Ok(printed) => printed,
        Err(error_text) => return check("Git", Level::Error, error_text),
    };
    let mut numbers =
        printed.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(version) if version >= OLDEST_GIT => check("Git", Level::Success, printed),
        _ => check("Git", Level::Error, format!("{printed} is too old. {wanted}")),
    }
}

/// Checks an agent's CLI and its login. A missing CLI is no error, because shell commands need
/// none. It is a warning only for an agent that the settings choose.
fn agent(agent: Agent, flow: &Flow, environment: &Environment) -> Vec<HostCheck> {
    let (label, name) = (&agent.label(), &reprise_agents::program(agent, flow));
    let billing =
        &if agent == Agent::CLAUDE { "Billing".to_owned() } else { format!("{label} billing") };
    let is_chosen = agent == flow.agent || flow.fallback.iter().any(|it| it.agent == agent);
    let error_level = if is_chosen { Level::Warning } else { Level::Info };
    let Some(program) = environment::find_program(name, environment) else {
        let is_listed = is_chosen
            || flow.profiles.contains_key(&agent)
            || [Agent::CLAUDE, Agent::CODEX].contains(&agent);
        return Vec::from_iter(
            is_listed.then(|| check(label, error_level, reprise_agents::missing_cli(agent, name))),
        );
    };
    // An unknown program may take `--version` for something else.
    if agent.kind() == AgentKind::Acp {
        return vec![check(label, Level::Success, format!("At {}", program.display()))];
    }
    let cli = match version_of(&program, environment) {
        Ok(printed) => check(label, Level::Success, format!("{printed}, at {}", program.display())),
        Err(error_text) => check(label, error_level, error_text),
    };
    let payer = reprise_agents::account_status(agent, flow, environment).map(|status| {
        let (is_missing, account) = (status.is_missing, reprise_core::Account::from(status));
        if is_missing {
            let fix = reprise_agents::hold_fix(agent, Some(reprise_core::FailureKind::TurnAuth));
            check(billing, error_level, format!("{account}. {fix}"))
        } else {
            check(billing, Level::Success, account.to_string())
        }
    });
    [cli].into_iter().chain(payer).collect()
}

/// Returns the first line that `program --version` prints, or what went wrong.
fn version_of(program: &Path, environment: &Environment) -> Result<String, String> {
    let error_text = |what: &str| format!("`{} --version` {what}.", program.display());
    let mut command = Command::new(program);
    command.arg("--version").env_clear().envs(&environment.0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child =
        command.spawn().map_err(|error| error_text(&format!("does not start: {error}")))?;
    let (sender, output) = mpsc::channel();
    let stdout = child.stdout.take();
    reprise_host::shortage::spawn_when_possible(move || {
        let mut printed = String::new();
        stdout.map(|stdout| stdout.take(4096).read_to_string(&mut printed));
        sender.send(printed)
    });
    let printed = output.recv_timeout(VERSION_TIMEOUT);
    let _ = child.kill().and_then(|()| child.wait());
    let printed = printed
        .map_err(|_| error_text(&format!("gave no answer in {} s", VERSION_TIMEOUT.as_secs())))?;
    let line = printed.lines().map(str::trim).find(|line| !line.is_empty());
    line.map(str::to_owned).ok_or_else(|| error_text("prints nothing"))
}
