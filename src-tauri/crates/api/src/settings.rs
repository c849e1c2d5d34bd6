//! Settings, with their values and the controls that change them.

use reprise_core::flow::{Agent, ProfileSettings};
use reprise_core::flow::{Scope, Value};
use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SettingsView {
    /// If set, only `live` settings can change now, and this says why.
    pub locked: Option<String>,
    /// In the order in which Flow Configuration shows them.
    pub settings: Vec<SettingView>,
    /// The agents that can be chosen. Their settings are the app's, whatever the scope.
    pub profiles: Vec<ProfileView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct ProfileView {
    pub agent: Agent,
    pub label: String,
    pub is_built_in: bool,
    /// Each is changed by the key `AGENT.FIELD`.
    pub settings: ProfileSettings,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct SettingView {
    pub key: String,
    pub section: String,
    pub label: String,
    pub help: String,
    pub control: Control,
    pub value: Option<Value>,
    pub source: Scope,
    /// The value that would apply if the setting were unset in this scope.
    pub inherited: Option<Value>,
    pub inherited_source: Scope,
    pub live: bool,
    /// The role whose agent or model this chooses.
    pub role: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Control {
    Flag,
    Whole {
        min: i32,
        max: i32,
    },
    Choice {
        choices: Vec<ChoiceView>,
    },
    /// One line, such as a duration or a model's name.
    Text,
    /// The value is only a hint at what is stored, and typing replaces it.
    Secret,
    Command,
    List,
}

#[derive(Clone, Debug, Serialize, Deserialize, Type)]
pub struct ChoiceView {
    pub value: String,
    pub label: String,
    pub help: String,
}
