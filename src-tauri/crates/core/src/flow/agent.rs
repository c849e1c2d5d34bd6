//! The agents, and what the rules need to know of each. `reprise-agents` knows how to run them.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Choice, Setting, Value, reading};
use crate::Refusal;

/// An agent that takes a brief. Each is its own provider, so a hold applies to all of its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    Claude,
    Codex,
    /// Plays the sample piece from a script, with no model behind it.
    Scripted,
}

struct Description {
    /// The agent as a value of the setting `agent`.
    choice: Choice,
    /// A note can reach the agent within a live turn.
    takes_notes: bool,
    /// An agent that reports no cost is capped by `task_budget_tokens` instead.
    reports_cost: bool,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Scripted];

    const fn description(self) -> Description {
        match self {
            Self::Claude => Description {
                choice: Choice {
                    value: "claude",
                    label: "Claude Code",
                    help: "The `claude` command on this machine.",
                    offered: true,
                },
                takes_notes: true,
                reports_cost: true,
            },
            Self::Codex => Description {
                choice: Choice {
                    value: "codex",
                    label: "Codex",
                    help: "The `codex` command on this machine.",
                    offered: true,
                },
                takes_notes: false,
                reports_cost: false,
            },
            Self::Scripted => Description {
                choice: Choice {
                    value: "scripted",
                    label: "Scripted agent",
                    help: "Plays the sample piece. No model is involved.",
                    offered: false,
                },
                takes_notes: false,
                reports_cost: true,
            },
        }
    }

    pub(super) const CHOICES: [Choice; Self::ALL.len()] = {
        let mut choices = [Self::ALL[0].description().choice; Self::ALL.len()];
        let mut at = 0;
        while at < choices.len() {
            choices[at] = Self::ALL[at].description().choice;
            at += 1;
        }
        choices
    };

    pub const fn name(self) -> &'static str {
        self.description().choice.value
    }

    pub const fn label(self) -> &'static str {
        self.description().choice.label
    }

    pub const fn takes_notes(self) -> bool {
        self.description().takes_notes
    }

    pub(crate) const fn reports_cost(self) -> bool {
        self.description().reports_cost
    }
}

impl std::str::FromStr for Agent {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let name = Setting::named("agent")?.accept(&Value::Text(text.to_owned()))?;
        Ok(Self::deserialize(reading::Reader(&name)).expect("every choice of `agent` is an Agent"))
    }
}
