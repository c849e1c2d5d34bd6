//! A piece as its author wrote it.

mod checks;
mod flaw;
mod graph;

use std::collections::BTreeSet;

pub(crate) use checks::check_tasks;
pub use checks::flaws_of;
pub use flaw::{Flaw, Place};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::Piece;
use crate::flow::{Agent, Flow, Layer};

pub const MAX_TASKS: usize = 20_000;
const NAME_WORDS: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct PieceSpec {
    pub name: String,
    pub goal: Option<String>,
    /// Any branch or commit. `None` is whatever the project has checked out at the start.
    pub base: Option<String>,
    pub flow: Layer,
    /// If there are no tasks, an agent plans them from the goal or the spec file.
    pub tasks: Vec<TaskSpec>,
    #[serde(default)]
    pub spec_file: Option<SpecFile>,
    /// The issue that the whole piece resolves, as [`TaskSpec::closes`] names one.
    #[serde(default)]
    pub closes: Option<String>,
}

/// Kept with the piece, since the file need not be committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct SpecFile {
    pub name: String,
    pub text: String,
}

impl SpecFile {
    /// Every agent of the piece is given all of it.
    pub const MAX_BYTES: usize = 256 << 10;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TaskSpec {
    pub id: String,
    pub title: Option<String>,
    pub brief: Option<String>,
    /// Run by the shell, in place of an agent.
    pub command: Option<String>,
    pub needs: Vec<String>,
    pub agent: Option<Agent>,
    pub model: Option<String>,
    /// Replaces the flow's gate. An empty one means no gate.
    pub gate: Option<String>,
    pub area: Option<String>,
    pub touches: Vec<String>,
    pub done: bool,
    pub may_be_empty: Option<bool>,
    /// Replaces the flow's `task_timeout`.
    #[specta(type = Option<String>)]
    pub task_timeout: Option<crate::Span>,
    /// The issue that the pull request closes if this task is done: its address, or `#12`.
    #[serde(default)]
    pub closes: Option<String>,
}

impl TaskSpec {
    pub fn title(&self) -> &str {
        self.title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or(&self.id)
    }

    pub fn may_be_empty(&self) -> bool {
        self.may_be_empty.unwrap_or(self.command.is_some())
    }
}

/// A name for a piece that has only a goal or a spec file: its first words that say something.
pub fn name_for(
    goal: Option<&str>,
    spec_file: Option<&SpecFile>,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    const FILLERS: [&str; 14] = [
        "a", "an", "and", "any", "as", "for", "in", "of", "on", "our", "please", "the", "to",
        "with",
    ];
    let stem =
        spec_file.map(|file| file.name.rsplit_once('.').map_or(&*file.name, |split| split.0));
    let text = goal.or(stem).unwrap_or_default().to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty() && !FILLERS.contains(it));
    let name: String =
        words.take(NAME_WORDS).collect::<Vec<_>>().join("-").chars().take(40).collect();
    let name = if name.is_empty() { "piece" } else { name.trim_end_matches('-') };
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

impl PieceSpec {
    /// The agents that it would use under these settings.
    pub fn agents(&self, flow: &Flow) -> BTreeSet<Agent> {
        Piece::unsaved(self.clone()).agents(flow)
    }
}
