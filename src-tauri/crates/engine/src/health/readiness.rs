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
const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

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
/// none. It is a warning only for the agent that the settings choose.
fn agent(agent: Agent, billing: &str, flow: &Flow, environment: &Environment) -> Vec<HostCheck> {
    let label = agent.label();
    let name = reprise_agents::program(agent, flow);
    let error_level = if agent == flow.agent { Level::Warning } else { Level::Info };
    let Some(program) = environment::find_program(name, environment) else {
        return vec![check(label, error_level, reprise_agents::missing_cli(agent, name))];
    };
    let cli = match version_of(&program, environment) {
        Ok(printed) => check(label, Level::Success, format!("{printed}, at {}", program.display())),
        Err(error_text) => check(label, error_level, error_text),
    };
    let payer = reprise_agents::account_status(agent, flow.billing, environment).map(|status| {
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
