//! Flow settings, as the typed values that the rules and the engine read.

mod agent;
mod layers;
mod profiles;
mod reading;
mod roles;
mod setting;
mod table;
mod value;

use std::collections::BTreeMap;

pub use agent::{Agent, AgentChoice, AgentKind};
pub use layers::{Layer, Resolved, Scope};
pub use profiles::ProfileSettings;
pub(crate) use roles::RoleChoice;
pub use roles::Roles;
use serde::{Deserialize, Serialize};
pub use setting::{Section, Setting};
use specta::Type;
pub use table::SETTINGS;
pub use value::{Choice, Shape, Value, host_and_path};

use crate::{Span, SprintPhase};

/// The settings that the engine acts on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub on_failure: Policy,
    pub max_retries: u32,
    pub backoff: Span,
    pub parallel: u32,
    pub max_agents: u32,
    pub agent: Agent,
    pub model: Option<String>,
    pub fallback: Vec<AgentChoice>,
    pub fallback_after: Span,
    pub permissions: Permissions,
    pub allow: Vec<String>,
    pub sandbox: Switch,
    pub billing: Billing,
    pub overage: bool,
    pub max_turns: u32,
    /// The settings `NAME_path`, by the kind of agent whose program they name.
    #[serde(default)]
    pub programs: BTreeMap<AgentKind, String>,
    /// The profiles that have settings.
    #[serde(default)]
    pub profiles: BTreeMap<Agent, ProfileSettings>,
    pub runner: Runner,
    pub kubernetes_context: Option<String>,
    pub kubernetes_namespace: Option<String>,
    pub kubernetes_image: Option<String>,
    pub kubernetes_secret: Option<String>,
    pub kubernetes_template: Option<String>,
    pub setup: Option<String>,
    pub setup_timeout: Span,
    pub gate: Option<String>,
    pub gate_timeout: Span,
    pub batch: u32,
    pub leftovers: Leftovers,
    pub protected: Vec<String>,
    pub ride_out: bool,
    pub repair_rounds: u32,
    pub stall_after: Span,
    pub task_timeout: Span,
    pub task_budget_usd: Option<f64>,
    pub piece_budget_usd: Option<f64>,
    pub task_budget_tokens: Option<u64>,
    /// The phases as they were set. [`crate::Piece::phases`] gives those that a piece moves
    /// through.
    #[serde(default)]
    pub phases: Vec<SprintPhase>,
    pub review: Option<bool>,
    pub review_timeout: Span,
    pub verdict: Option<bool>,
    pub auto_resume: bool,
    pub breaker: bool,
    pub deadline: Option<String>,
    pub try_command: Option<String>,
    pub keep_plans: bool,
    pub follow_pr: bool,
    #[serde(skip)]
    pub roles: Roles,
    pub editor: Option<String>,
    pub terminal: Option<String>,
    pub notifications: bool,
}

impl Flow {
    pub fn is_sandboxed(&self) -> bool {
        self.sandbox == Switch::On
    }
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permissions {
    Edits,
    Shell,
    Auto,
    Bypass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Billing {
    Auto,
    Subscription,
    ApiKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leftovers {
    Commit,
    Park,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Switch {
    On,
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runner {
    Local,
    Kubernetes,
}
