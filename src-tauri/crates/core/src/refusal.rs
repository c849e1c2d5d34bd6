//! Why a request was turned down, and what to do about it.

use serde::{Deserialize, Serialize};
use specta::Type;

/// Stable names for scripts and clients, which never match on a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadUsage,
    BadPiece,
    BadSetting,
    NotARepository,
    RepositoryNotReady,
    BranchTaken,
    UnknownProject,
    UnknownPiece,
    UnknownTask,
    UnknownAttempt,
    NameTaken,
    PieceDiffers,
    SettingsLocked,
    NotOffered,
    StaleView,
    NeedsConfirmation,
    Conflict,
    GateFailed,
    NoSandbox,
    /// A task asked for what only a person may do.
    WithinLaunch,
    AgentUnavailable,
    BudgetSpent,
    NotAtRest,
    UnknownSnapshot,
    DatabaseDamaged,
    EngineUnavailable,
    Storage,
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    /// The cause, as a sentence.
    pub message: String,
    /// The fix, as a sentence.
    pub hint: Option<String>,
    /// The line of the piece file, from 1.
    pub line: Option<u32>,
}

impl Refusal {
    pub fn within_launch() -> Self {
        Self::new(
            Code::WithinLaunch,
            "This command is a person's, and cannot be run from within a task.",
        )
        .hint("Use `reprise report blocked --question TEXT` to ask for it.")
    }

    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, line: None }
    }

    pub fn unknown_task<'a>(piece: &str, id: &str, known: impl Iterator<Item = &'a str>) -> Self {
        let message = format!("The piece `{piece}` has no task `{id}`.");
        Self::new(Code::UnknownTask, message).suggest(
            id,
            known,
            "The piece's status lists its tasks.",
        )
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the known name that `typed` is probably a slip for, or else at `otherwise`.
    pub fn suggest<'a>(
        self,
        typed: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) -> Self {
        let typed = typed.to_lowercase();
        let nearest = known
            .into_iter()
            .map(|name| {
                (strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase()), name)
            })
            .filter(|(likeness, name)| {
                *likeness >= 0.5 || (typed.len() > 3 && name.contains(&typed))
            })
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match nearest {
            Some((_, name)) => self.hint(format!("Did you mean `{name}`?")),
            None => self.hint(otherwise),
        }
    }
}
