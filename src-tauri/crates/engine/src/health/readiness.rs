//! Checks whether this machine can run a piece: git, the agent CLIs, who pays, and the disk.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use reprise_api::HostCheck;
use reprise_core::Environment;
use reprise_core::flow::{Agent, Flow};
use reprise_core::transcript::Level;
use reprise_host::{DataFolder, DiskSpace, environment};

const OLDEST_GIT: (u32, u32) = (2, 34);
const VERSION_PATIENCE: Duration = Duration::from_secs(10);

pub fn check(name: &str, level: Level, detail: impl Into<String>) -> HostCheck {
    HostCheck { name: name.to_owned(), level, detail: detail.into() }
}

pub fn of_machine(folder: &DataFolder, flow: &Flow, environment: &Environment) -> Vec<HostCheck> {
    let mut checks = vec![git(environment)];
    for profile in reprise_agents::Profile::ALL {
        let of_agent = |billing| agent(profile.agent, billing, flow, environment);
        checks.extend(profile.billing_check().into_iter().flat_map(of_agent));
    }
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
    let said = match version_of(&program, environment) {
        Ok(said) => said,
        Err(trouble) => return check("Git", Level::Error, trouble),
    };
    let mut numbers =
        said.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(version) if version >= OLDEST_GIT => check("Git", Level::Success, said),
        _ => check("Git", Level::Error, format!("{said} is too old. {wanted}")),
    }
}

/// Checks an agent's CLI and its login. A missing CLI is no error, because shell commands need
/// none. It is a warning only for the agent that the settings choose.
fn agent(agent: Agent, billing: &str, flow: &Flow, environment: &Environment) -> Vec<HostCheck> {
    let label = agent.label();
    let name = reprise_agents::program(agent, flow);
    let trouble_level = if agent == flow.agent { Level::Warning } else { Level::Info };
    let Some(program) = environment::find_program(name, environment) else {
        return vec![check(label, trouble_level, reprise_agents::missing_cli(agent, name))];
    };
    let cli = match version_of(&program, environment) {
        Ok(said) => check(label, Level::Success, format!("{said}, at {}", program.display())),
        Err(trouble) => check(label, trouble_level, trouble),
    };
    let payer = reprise_agents::account_status(agent, flow.billing, environment).map(|status| {
        let (is_missing, account) = (status.is_missing, reprise_core::Account::from(status));
        if is_missing {
            let fix = reprise_agents::hold_fix(agent, Some(reprise_core::FailureKind::TurnAuth));
            check(billing, trouble_level, format!("{account}. {fix}"))
        } else {
            check(billing, Level::Success, account.to_string())
        }
    });
    [cli].into_iter().chain(payer).collect()
}

/// Returns the first line that `program --version` prints, or what went wrong.
fn version_of(program: &Path, environment: &Environment) -> Result<String, String> {
    let trouble = |what: &str| format!("`{} --version` {what}.", program.display());
    let mut command = Command::new(program);
    command.arg("--version").env_clear().envs(&environment.0);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child =
        command.spawn().map_err(|error| trouble(&format!("does not start: {error}")))?;
    let (sender, output) = mpsc::channel();
    let stdout = child.stdout.take();
    std::thread::spawn(move || {
        let mut said = String::new();
        stdout.map(|stdout| stdout.take(4096).read_to_string(&mut said));
        sender.send(said)
    });
    let said = output.recv_timeout(VERSION_PATIENCE);
    let _ = child.kill().and_then(|()| child.wait());
    let said =
        said.map_err(|_| trouble(&format!("gave no answer in {} s", VERSION_PATIENCE.as_secs())))?;
    let line = said.lines().map(str::trim).find(|line| !line.is_empty());
    line.map(str::to_owned).ok_or_else(|| trouble("prints nothing"))
}
