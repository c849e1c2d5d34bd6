//! A setting: its key, its words for people, and the values that it takes.

use super::{SETTINGS, Shape, Value};
use crate::{Code, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    OnFailure,
    Recovery,
    Agent,
    SetupAndGate,
    Budgets,
    Checkpoints,
    Roles,
    Desktop,
}

impl Section {
    pub fn label(self) -> &'static str {
        match self {
            Self::OnFailure => "On Agent Failure",
            Self::Recovery => "Recovery",
            Self::Agent => "Agent",
            Self::SetupAndGate => "Setup and Gate",
            Self::Budgets => "Budgets",
            Self::Checkpoints => "Checkpoints",
            Self::Roles => "Roles",
            Self::Desktop => "Desktop",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub section: Section,
    pub label: &'static str,
    pub help: &'static str,
    pub shape: Shape,
    default: Option<&'static str>,
    /// May change while the piece runs.
    pub live: bool,
    pub app_only: bool,
}

impl Setting {
    pub fn named(key: &str) -> Result<&'static Self, Refusal> {
        SETTINGS.iter().find(|setting| setting.key == key).ok_or_else(|| {
            Refusal::new(Code::BadSetting, format!("Unknown setting `{key}`.")).suggest(
                key,
                SETTINGS.iter().map(|setting| setting.key),
                "`reprise config --app` lists them all.",
            )
        })
    }

    pub fn accept(&self, value: &Value) -> Result<Value, Refusal> {
        self.shape.accept(value).map_err(|expected| {
            let shown: String = value.to_string().chars().take(80).collect();
            Refusal::new(
                Code::BadSetting,
                format!("`{}` must be {expected}, not `{shown}`.", self.key),
            )
            .hint(format!("Correct `{}`, or leave it unset.", self.key))
        })
    }

    pub(crate) fn default_value(&self) -> Option<Value> {
        self.shape.accept(&Value::Text(self.default?.to_owned())).ok()
    }

    pub(super) const fn new(
        section: Section,
        key: &'static str,
        label: &'static str,
        shape: Shape,
    ) -> Self {
        Self { key, section, label, help: "", shape, default: None, live: false, app_only: false }
    }

    pub(super) const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(super) const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub(super) const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    pub(super) const fn app_only(self) -> Self {
        Self { app_only: true, live: true, ..self }
    }
}
