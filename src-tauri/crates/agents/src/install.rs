//! Where an agent's program comes from, and what to tell a person who lacks it.

use reprise_core::flow::{Agent, Flow};

/// The name of Reprise's own command.
pub(crate) const REPRISE: &str = "reprise";

pub(crate) enum Install {
    Npm {
        package: &'static str,
        /// The command that the package puts on PATH.
        program: &'static str,
    },
    /// The agent is a hidden command of Reprise's.
    BuiltIn,
}

impl Install {
    /// The program to run: a path, or a name to find on PATH.
    pub fn program<'a>(&self, agent: Agent, flow: &'a Flow) -> &'a str {
        match self {
            Self::Npm { program, .. } => flow.programs.get(&agent).map_or(program, String::as_str),
            Self::BuiltIn => REPRISE,
        }
    }

    /// What is wrong when `wanted` was not found, and how to fix it.
    pub fn missing(&self, agent: Agent, wanted: &str) -> [String; 2] {
        let (label, name) = (agent.label(), agent.name());
        let Self::Npm { package, program } = self else {
            let label = label.to_lowercase();
            let cause = format!("The {label} is part of `{wanted}`, which was not found.");
            return [cause, "Reinstall Reprise.".into()];
        };
        let name_it = format!("`reprise config --app {name}_path=PATH`");
        if wanted == *program {
            [
                format!("{label} is not installed, or `{program}` is not on PATH."),
                format!("Install it with `npm install -g {package}`, or name it with {name_it}."),
            ]
        } else {
            [
                format!("{label} was not found at `{wanted}`."),
                format!(
                    "Correct that with {name_it}, or leave it empty to find `{program}` on PATH."
                ),
            ]
        }
    }

    /// What to do about a program that starts no task.
    pub fn repair(&self, agent: Agent) -> String {
        let (label, name) = (agent.label(), agent.name());
        match self {
            Self::Npm { package, program } => format!(
                "Install or update {label} with `npm install -g {package}`, or name it with \
                 `reprise config --app {name}_path=PATH`. If `{program} --version` works and it \
                 refuses a setting, such as `permissions`, change that."
            ),
            Self::BuiltIn => format!("Check that `{REPRISE} --version` works."),
        }
    }
}
