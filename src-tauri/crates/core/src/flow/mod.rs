//! Flow settings: three layers of overrides, and the values that result.

mod roles;
mod settings;
mod value;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use specta::Type;

pub(crate) use roles::Casting;
pub use roles::Roles;
pub use settings::{SETTINGS, Section, Setting};
pub use value::{Choice, Shape, Value};

use crate::{Code, Refusal, Span, SprintPhase};

/// Where a value comes from. Earlier ones win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Piece,
    Project,
    App,
    Default,
}

/// The settings that one scope overrides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Layer(pub BTreeMap<String, Value>);

impl Layer {
    /// Checks the value, and keeps it in its canonical spelling.
    pub fn set(&mut self, scope: Scope, key: &str, value: &Value) -> Result<(), Refusal> {
        let setting = Setting::named(key)?;
        if setting.app_only && scope != Scope::App {
            return Err(Refusal::new(
                Code::BadSetting,
                format!("`{key}` is a setting of the whole app."),
            )
            .hint(format!("Set it with `reprise config --app {key}=...`.")));
        }
        self.0.insert(key.to_owned(), setting.accept(value)?);
        Ok(())
    }
}

/// Every setting that has a value, with the scope that gave it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Resolved(BTreeMap<String, (Value, Scope)>);

impl Resolved {
    pub fn from_layers(layers: &[(Scope, &Layer)]) -> Self {
        // Reading a default checks it, and checking globs is slow.
        static DEFAULTS: LazyLock<Vec<Option<Value>>> =
            LazyLock::new(|| SETTINGS.iter().map(Setting::default_value).collect());
        let resolve = |(setting, default): (&Setting, &Option<Value>)| {
            let set = layers
                .iter()
                .find_map(|(scope, layer)| Some((layer.0.get(setting.key)?.clone(), *scope)));
            let value = set.or_else(|| Some((default.clone()?, Scope::Default)))?;
            Some((setting.key.to_owned(), value))
        };
        Self(SETTINGS.iter().zip(&*DEFAULTS).filter_map(resolve).collect())
    }

    pub fn get(&self, key: &str) -> Option<&(Value, Scope)> {
        self.0.get(key)
    }

    pub(crate) fn take_from(&mut self, other: &Self, key: &str) {
        self.0.remove(key);
        self.0.extend(other.get(key).map(|entry| (key.to_owned(), entry.clone())));
    }

    pub fn flow(&self) -> Flow {
        // Defaults first, so that values frozen before a setting existed still make a whole flow.
        let defaults = Self::from_layers(&[]);
        let mut values = BTreeMap::new();
        values.extend(defaults.0.iter().chain(&self.0).map(|(key, (value, _))| (key, value)));
        values.retain(|_, value| !matches!(value, Value::Text(text) if text.trim().is_empty()));
        let flow = serde_json::to_value(&values).and_then(serde_json::from_value);
        Flow {
            roles: Roles::of(&values),
            ..flow.expect("a layer holds only values that its settings accepted")
        }
    }
}

/// The settings that the engine acts on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Flow {
    pub on_failure: Policy,
    pub max_retries: u32,
    pub backoff: Span,
    pub parallel: u32,
    pub max_agents: u32,
    pub agent: Agent,
    pub model: Option<String>,
    pub permissions: Permissions,
    pub allow: Vec<String>,
    pub billing: Billing,
    pub max_turns: u32,
    pub claude_path: Option<String>,
    pub codex_path: Option<String>,
    pub setup: Option<String>,
    pub setup_timeout: Span,
    pub gate: Option<String>,
    pub gate_timeout: Span,
    pub leftovers: Leftovers,
    pub protected: Vec<String>,
    pub ride_out: bool,
    pub repair_rounds: u32,
    pub stall_after: Span,
    pub task_budget_usd: Option<f64>,
    pub piece_budget_usd: Option<f64>,
    pub task_budget_tokens: Option<u64>,
    /// As chosen. [`crate::Piece::phases`] gives those that a piece moves through.
    #[serde(default)]
    pub phases: Vec<SprintPhase>,
    pub review: Option<bool>,
    pub review_timeout: Span,
    pub verdict: Option<bool>,
    pub auto_resume: bool,
    pub breaker: bool,
    pub deadline: Option<String>,
    #[serde(skip)]
    pub roles: Roles,
    pub editor: Option<String>,
    pub terminal: Option<String>,
    pub notifications: bool,
}

impl Default for Flow {
    fn default() -> Self {
        Resolved::default().flow()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Policy {
    Halt,
    SkipDependents,
    AutoRetry,
}

impl Policy {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Halt => "Halt & surface",
            Self::SkipDependents => "Skip dependents",
            Self::AutoRetry => "Auto-retry",
        }
    }
}

/// An agent that takes a brief. Each is its own provider: holds apply to all of its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    Claude,
    Codex,
    /// Plays the sample piece from a script, with no model behind it.
    Scripted,
}

impl Agent {
    /// A note can reach it within a live turn.
    pub const fn takes_notes(self) -> bool {
        matches!(self, Self::Claude)
    }

    /// Otherwise `task_budget_tokens` caps it.
    pub const fn reports_cost(self) -> bool {
        !matches!(self, Self::Codex)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Scripted => "scripted",
        }
    }

    pub const fn label(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Scripted => "Scripted agent",
        }
    }
}

impl std::str::FromStr for Agent {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let name = Setting::named("agent")?.accept(&Value::Text(text.to_owned()))?;
        Ok(serde_json::from_value(name.to_string().into())
            .expect("every choice of `agent` is an Agent"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permissions {
    Edits,
    Shell,
    Auto,
    Bypass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Billing {
    Auto,
    Subscription,
    ApiKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leftovers {
    Commit,
    Park,
}
