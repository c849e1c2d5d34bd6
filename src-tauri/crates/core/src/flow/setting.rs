//! A setting: its key, its words for people, and the values that it takes.

use super::{SETTINGS, Shape, Value};
use crate::{Code, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    OnFailure,
    Recovery,
    Agent,
    Profiles,
    SetupAndGate,
    Budgets,
    Checkpoints,
    Review,
    Roles,
    Runner,
    Notices,
    Desktop,
}

impl Section {
    pub fn label(self) -> &'static str {
        match self {
            Self::OnFailure => "On Agent Failure",
            Self::Recovery => "Recovery",
            Self::Agent => "Agent",
            Self::Profiles => "Profiles",
            Self::SetupAndGate => "Setup and Gate",
            Self::Budgets => "Budgets",
            Self::Checkpoints => "Checkpoints",
            Self::Review => "Review",
            Self::Roles => "Roles",
            Self::Runner => "Runner",
            Self::Notices => "Notices",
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
    /// The role whose agent or model it chooses.
    pub role: Option<&'static str>,
}

impl Setting {
    pub fn named(key: &str) -> Result<&'static Self, Refusal> {
        let known = SETTINGS.iter().find(|setting| setting.key == key);
        known.or_else(|| Some(super::profiles::split(key)?.1)).ok_or_else(|| {
            let unknown = Refusal::new(Code::BadSetting, format!("Unknown setting `{key}`."));
            if key.contains(['.', '@']) {
                return unknown.hint(
                    "A profile's settings are `command`, `config_dir`, `env` and `model`, after its \
                     name: `claude@work.config_dir`, or `acp@goose.command`.",
                );
            }
            unknown.suggest(
                key,
                SETTINGS.iter().map(|setting| setting.key),
                "`reprise config --app` lists them all.",
            )
        })
    }

    pub fn accept(&self, value: &Value) -> Result<Value, Refusal> {
        if self.is_turned_off_by(value) {
            return Ok(Value::Text(String::new()));
        }
        self.shape.accept(value).map_err(|expected| self.refusal_of(value, &expected))
    }

    pub(super) fn refusal_of(&self, value: &Value, expected: &str) -> Refusal {
        let Self { label, key, .. } = self;
        let shown: String = value.to_string().chars().take(80).collect();
        let may_be_secret = matches!(self.shape, Shape::SecretUrl | Shape::Variables);
        let given = if may_be_secret { String::new() } else { format!(", not `{shown}`") };
        Refusal::new(Code::BadSetting, format!("{label}: `{key}` must be {expected}{given}."))
            .hint(format!("Correct `{key}`, or leave it unset."))
    }

    /// A limit that has no default can be turned off against an inherited one.
    fn is_turned_off_by(&self, value: &Value) -> bool {
        let is_limit = matches!(self.shape, Shape::Dollars | Shape::Deadline | Shape::Whole { .. });
        let word = value.to_string().trim().to_lowercase();
        is_limit
            && self.default.is_none()
            && matches!(value, Value::Text(_))
            && matches!(&*word, "" | "none" | "off")
    }

    pub(crate) fn is_secret(&self) -> bool {
        matches!(self.shape, Shape::SecretUrl)
    }

    /// The value as a client may see it. Of a secret address that is only the host.
    pub fn shown(&self, value: &Value) -> Value {
        match value {
            Value::Text(url)
                if self.is_secret()
                    && let Some((host, _)) = super::value::host_and_path(url) =>
            {
                Value::Text(format!("{host}/…"))
            }
            _ => value.clone(),
        }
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
        Self {
            key,
            section,
            label,
            help: "",
            shape,
            default: None,
            live: false,
            app_only: false,
            role: None,
        }
    }

    pub(super) const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(super) const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    pub(super) const fn role(self, role: &'static str) -> Self {
        Self { role: Some(role), ..self }
    }

    pub(super) const fn live(self) -> Self {
        Self { live: true, ..self }
    }

    pub(super) const fn app_only(self) -> Self {
        Self { app_only: true, live: true, ..self }
    }
}
