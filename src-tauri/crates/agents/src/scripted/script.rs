//! The form of the files in `sample/scripts`, and which steps of one a launch plays.

use std::fs;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Script {
    #[serde(rename = "step")]
    pub steps: Vec<Step>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Step {
    Think {
        text: String,
    },
    Say {
        text: String,
    },
    Read {
        path: String,
    },
    Write {
        path: String,
        text: String,
    },
    Edit {
        path: String,
        old: String,
        new: String,
    },
    Run {
        about: String,
        command: String,
        /// The script expects a status other than 0.
        #[serde(default)]
        fails: bool,
    },
    /// Commits whatever has changed, if anything has.
    Commit {
        message: String,
    },
    Subagent {
        about: String,
        prompt: String,
        steps: Vec<Step>,
    },
    /// Ends the task's first launch. Later launches skip it.
    Fail {
        how: ScriptedFailure,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ScriptedFailure {
    Crash,
    Overload,
    ContentFilter,
}

impl Script {
    pub fn parse(text: &str) -> Result<Self, String> {
        // Git may have checked the scripts out with CRLF, which `sh` would not take.
        toml::from_str(&text.replace("\r\n", "\n")).map_err(|error| error.to_string())
    }

    /// How many steps the worktree shows to be done. A launch therefore needs no memory of the last
    /// one, and starts over in a fresh worktree.
    pub fn steps_done(&self) -> usize {
        let Some(changed) = self.steps.iter().rposition(Step::is_in_worktree) else { return 0 };
        let rest = &self.steps[changed + 1..];
        let failure = rest
            .iter()
            .take_while(|step| step.path_changed().is_none())
            .position(|step| matches!(step, Step::Fail { .. }));
        changed + 1 + failure.map_or(0, |at| at + 1)
    }
}

impl Step {
    pub fn path_changed(&self) -> Option<&str> {
        match self {
            Self::Write { path, .. } | Self::Edit { path, .. } => Some(path),
            _ => None,
        }
    }

    fn is_in_worktree(&self) -> bool {
        match self {
            Self::Write { path, text } | Self::Edit { path, new: text, .. } => {
                fs::read_to_string(path).is_ok_and(|content| content.contains(text))
            }
            _ => false,
        }
    }
}
