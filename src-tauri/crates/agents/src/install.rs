//! Where an agent's program comes from, and what to tell a person who lacks it.

use reprise_core::flow::Flow;

/// The name of Reprise's own command.
pub(crate) const REPRISE: &str = "reprise";

pub(crate) enum Install {
    Npm {
        package: &'static str,
        /// The command that the package puts on PATH.
        program: &'static str,
        /// The app setting that holds the program's path, if it is not to be found on PATH.
        setting: &'static str,
        configured_path: fn(&Flow) -> Option<&str>,
    },
    /// The agent is a hidden command of Reprise's.
    BuiltIn,
}

impl Install {
    /// The program to run: a path, or a name to find on PATH.
    pub fn program<'a>(&self, flow: &'a Flow) -> &'a str {
        match self {
            Self::Npm { program, configured_path, .. } => configured_path(flow).unwrap_or(program),
            Self::BuiltIn => REPRISE,
        }
    }

    /// What is wrong when `wanted` was not found, and how to fix it. `label` names the agent.
    pub fn missing(&self, label: &str, wanted: &str) -> [String; 2] {
        let Self::Npm { package, program, setting, .. } = self else {
            let label = label.to_lowercase();
            let cause = format!("The {label} is part of `{wanted}`, which was not found.");
            return [cause, "Reinstall Reprise.".into()];
        };
        let name_it = format!("`reprise config --app {setting}=PATH`");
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
    pub fn repair(&self, label: &str) -> String {
        match self {
            Self::Npm { package, program, setting, .. } => format!(
                "Install or update {label} with `npm install -g {package}`, or name it with \
                 `reprise config --app {setting}=PATH`. If `{program} --version` works and it \
                 refuses a setting, such as `permissions`, change that."
            ),
            Self::BuiltIn => format!("Check that `{REPRISE} --version` works."),
        }
    }
}
