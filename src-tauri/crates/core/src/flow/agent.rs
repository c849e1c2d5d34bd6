//! The agents, and what the rules need to know of each. `reprise-agents` knows how to run them.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayString;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Setting, Value};
use crate::Refusal;

const LONGEST_NAME: usize = 24;

/// How an agent is spoken to.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum AgentKind {
    Claude,
    Codex,
    OpenCode,
    Copilot,
    Gemini,
    /// Any other agent that speaks the Agent Client Protocol. It has no built-in profile.
    Acp,
    /// Plays the sample piece from a script, with no model behind it.
    Scripted,
}

impl AgentKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::OpenCode => "OpenCode",
            Self::Copilot => "Copilot CLI",
            Self::Gemini => "Gemini CLI",
            Self::Acp => "ACP agent",
            Self::Scripted => "Scripted agent",
        }
    }
}

/// The name of a profile: `claude` for a built-in one, or `claude@work` for one that the user added.
/// The name holds the kind, so an attempt's transcript can be read after its profile is removed.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, specta::Type,
)]
#[serde(try_from = "String", into = "String")]
#[specta(type = String)]
pub struct Agent {
    kind: AgentKind,
    own_name: Option<ArrayString<LONGEST_NAME>>,
}

impl Agent {
    pub const CLAUDE: Self = Self::of(AgentKind::Claude);
    pub const CODEX: Self = Self::of(AgentKind::Codex);
    pub const SCRIPTED: Self = Self::of(AgentKind::Scripted);

    pub const fn of(kind: AgentKind) -> Self {
        Self { kind, own_name: None }
    }

    /// The built-in profiles that call a model.
    pub fn built_in() -> impl Iterator<Item = Self> {
        let kinds = AgentKind::VARIANTS.iter().copied();
        kinds.filter(|kind| !matches!(kind, AgentKind::Acp | AgentKind::Scripted)).map(Self::of)
    }

    pub fn kind(self) -> AgentKind {
        self.kind
    }

    pub fn is_built_in(self) -> bool {
        self.own_name.is_none()
    }

    pub fn label(self) -> String {
        match (self.kind, self.own_name) {
            (kind, None) => kind.label().to_owned(),
            (AgentKind::Acp, Some(name)) => name.to_string(),
            (kind, Some(name)) => format!("{} ({name})", kind.label()),
        }
    }

    /// Whether a note can reach the agent within a live turn.
    pub fn takes_notes(self) -> bool {
        self.kind == AgentKind::Claude
    }

    /// An agent that may report no cost is capped by `task_budget_tokens` instead.
    pub(crate) fn reports_cost(self) -> bool {
        matches!(self.kind, AgentKind::Claude | AgentKind::Scripted)
    }

    /// Reads a name as it is typed, without checking that such a profile has been added.
    pub(super) fn read(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let Some((kind, name)) = text.split_once('@') else {
            return text.parse().ok().filter(|kind| *kind != AgentKind::Acp).map(Self::of);
        };
        let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        let name = ArrayString::from(name).ok().filter(|_| is_word && !name.is_empty())?;
        let kind = kind.parse().ok().filter(|kind| *kind != AgentKind::Scripted)?;
        Some(Self { kind, own_name: Some(name) })
    }

    /// What a name must look like, to complete "must be …".
    pub(super) fn expectation() -> String {
        let names = Vec::from_iter(Self::built_in().map(|agent| agent.kind.name())).join(", ");
        format!("one of {names}, or a profile that you added, such as claude@work or acp@goose")
    }
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.name())?;
        self.own_name.iter().try_for_each(|name| write!(f, "@{name}"))
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Agent {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let refusal =
            |agent: &Setting| agent.refusal_of(&Value::Text(text.into()), &Self::expectation());
        Self::read(text).ok_or_else(|| Setting::named("agent").map_or_else(|it| it, refusal))
    }
}

impl TryFrom<String> for Agent {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        text.parse()
    }
}

impl From<Agent> for String {
    fn from(agent: Agent) -> Self {
        agent.to_string()
    }
}

/// An agent with a model, written as `claude:sonnet`. Without one, its profile or its CLI chooses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct AgentChoice {
    pub agent: Agent,
    pub model: Option<String>,
}

impl AgentChoice {
    pub fn label(&self) -> String {
        match &self.model {
            Some(model) => format!("{} with {model}", self.agent.label()),
            None => self.agent.label(),
        }
    }
}

impl fmt::Display for AgentChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.agent)?;
        self.model.iter().try_for_each(|model| write!(f, ":{model}"))
    }
}

impl FromStr for AgentChoice {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let (agent, model) = text.split_once(':').unwrap_or((text, ""));
        let model = Some(model.trim().to_owned()).filter(|model| !model.is_empty());
        Ok(Self { agent: agent.parse()?, model })
    }
}

impl TryFrom<String> for AgentChoice {
    type Error = Refusal;

    fn try_from(text: String) -> Result<Self, Refusal> {
        text.parse()
    }
}

impl From<AgentChoice> for String {
    fn from(choice: AgentChoice) -> Self {
        choice.to_string()
    }
}
