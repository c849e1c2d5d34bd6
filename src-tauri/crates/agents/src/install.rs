//! Where an agent's program comes from, and what to tell a person who lacks it.

use std::path::Path;

use reprise_core::flow::{Agent, Flow};

/// The name of Reprise's own command.
const REPRISE: &str = "reprise";

pub(crate) enum Install {
    Npm {
        package: &'static str,
        /// The command that the package puts on PATH.
        program: &'static str,
    },
    /// The profile's `command` names it.
    Own,
    /// The agent is a hidden command of Reprise's.
    BuiltIn,
}

impl Install {
    /// The program to run, which is a path or a name to find on PATH, and its first arguments.
    pub fn command(&self, agent: Agent, flow: &Flow) -> (String, Vec<String>) {
        let own = flow.profiles.get(&agent).and_then(|profile| profile.command.as_deref());
        let mut words = own.map(words).unwrap_or_default().into_iter();
        let usual = || match self {
            Self::Npm { program, .. } => {
                flow.programs.get(&agent.kind()).map_or(*program, String::as_str).to_owned()
            }
            Self::Own => agent.label(),
            Self::BuiltIn => REPRISE.to_owned(),
        };
        (words.next().unwrap_or_else(usual), words.collect())
    }

    /// What is wrong when `wanted` was not found, and how to fix it.
    pub fn missing(&self, agent: Agent, wanted: &str) -> [String; 2] {
        let (label, name_it) = (agent.label(), how_to_name(agent));
        match self {
            Self::BuiltIn => [
                format!("The {} is part of `{wanted}`, which was not found.", label.to_lowercase()),
                "Reinstall Reprise.".into(),
            ],
            Self::Npm { package, program } if wanted == *program => [
                format!("{label} is not installed, or `{program}` is not on PATH."),
                format!("Install it with `npm install -g {package}`, or name it with {name_it}."),
            ],
            Self::Npm { program, .. } => [
                format!("{label} was not found at `{wanted}`."),
                format!(
                    "Correct that with {name_it}, or leave it empty to find `{program}` on PATH."
                ),
            ],
            Self::Own => [
                format!("The command `{wanted}` of the profile `{agent}` was not found."),
                format!("Install it, or correct it with {name_it}."),
            ],
        }
    }

    /// What to do about a program that starts no task.
    pub fn repair(&self, agent: Agent) -> String {
        let (label, name_it) = (agent.label(), how_to_name(agent));
        match self {
            Self::Npm { package, program } => format!(
                "Install or update {label} with `npm install -g {package}`, or name it with {name_it}. \
                 If `{program} --version` works and it refuses a setting, such as `permissions`, change that."
            ),
            Self::Own => format!(
                "Check that its command starts an ACP agent, and correct it with {name_it}."
            ),
            Self::BuiltIn => format!("Check that `{REPRISE} --version` works."),
        }
    }
}

fn how_to_name(agent: Agent) -> String {
    match [Agent::CLAUDE, Agent::CODEX].contains(&agent) {
        true => format!("`reprise config --app {agent}_path=PATH`"),
        false => format!("`reprise config --app {agent}.command=COMMAND`"),
    }
}

/// Splits a command as a shell would. A file's path needs no quotes, and on Windows no escapes.
fn words(command: &str) -> Vec<String> {
    let escaped = if cfg!(windows) { command.replace('\\', r"\\") } else { command.to_owned() };
    shlex::split(&escaped)
        .filter(|_| !Path::new(command).is_file())
        .unwrap_or_else(|| vec![command.to_owned()])
}
