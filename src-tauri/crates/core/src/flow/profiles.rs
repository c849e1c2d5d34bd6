//! The settings of agents' profiles. Their keys are `NAME.FIELD`, as in `claude@work.config_dir`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Agent, Billing, Flow, Section, Setting, Shape, Value};
use crate::{Environment, reach};

const fn field(key: &'static str, label: &'static str, shape: Shape) -> Setting {
    Setting::new(Section::Profiles, key, label, shape).app_only()
}

static FIELDS: [Setting; 4] = [
    field("command", "Command", Shape::Text),
    field("config_dir", "Config folder", Shape::Folder),
    field("env", "Variables", Shape::Variables),
    field("model", "Default model", Shape::Text),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, specta::Type)]
pub struct ProfileSettings {
    /// The program and its first arguments.
    pub command: Option<String>,
    /// The folder in which the CLI keeps its login and its settings.
    pub config_dir: Option<String>,
    /// Each item is `NAME=VALUE`, `NAME=$OTHER`, or `NAME=` to take a variable away.
    pub env: Vec<String>,
    pub model: Option<String>,
}

impl ProfileSettings {
    /// Each variable that the profile sets, with the value that it has for a client with `env`.
    pub fn variables<'a>(
        &'a self,
        env: &'a Environment,
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.env.iter().filter_map(|item| item.split_once('=')).map(|(name, value)| {
            let value = value.strip_prefix('$').map_or(Some(value), |other| env.get(other));
            (name, value.filter(|value| !value.is_empty()))
        })
    }

    pub fn folder(&self, env: &Environment) -> Option<PathBuf> {
        reach::expand(self.config_dir.as_ref()?, env)
    }

    /// The fields that are set, each with its value.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let text = |text: &Option<String>| text.clone().map(Value::Text);
        let env = (!self.env.is_empty()).then(|| Value::List(self.env.clone()));
        let values = [text(&self.command), text(&self.config_dir), env, text(&self.model)];
        FIELDS.iter().zip(values).filter_map(|(field, value)| Some((field.key, value?)))
    }
}

/// The profile and the field that a key names, if it is the key of a profile's setting.
pub(super) fn split(key: &str) -> Option<(Agent, &'static Setting)> {
    let (name, field) = key.rsplit_once('.')?;
    let agent = Agent::read(name).filter(|agent| *agent != Agent::SCRIPTED)?;
    Some((agent, FIELDS.iter().find(|it| it.key == field)?))
}

pub(super) fn of<'a>(
    values: impl Iterator<Item = (&'a String, &'a Value)>,
) -> BTreeMap<Agent, ProfileSettings> {
    let mut profiles = BTreeMap::<Agent, ProfileSettings>::new();
    for ((agent, field), value) in values.filter_map(|(key, value)| Some((split(key)?, value))) {
        let profile = profiles.entry(agent).or_default();
        let text = Some(value.to_string()).filter(|text| !text.is_empty());
        match (field.key, value) {
            (_, Value::List(items)) => profile.env.clone_from(items),
            ("command", _) => profile.command = text,
            ("config_dir", _) => profile.config_dir = text,
            _ => profile.model = text,
        }
    }
    profiles
}

impl Flow {
    /// Every profile that a person can choose: the built-in ones, and those that were added.
    pub fn agents(&self) -> impl Iterator<Item = Agent> {
        Agent::built_in().chain(self.profiles.keys().copied().filter(|it| !it.is_built_in()))
    }

    /// Who pays for this agent. A profile that names an API key means it to be used, even beside a login.
    pub fn billing_of(&self, agent: Agent) -> Billing {
        let mut variables = self.profiles.get(&agent).into_iter().flat_map(|it| &it.env);
        let is_key = |item: &String| item.contains("_API_KEY=") && !item.ends_with('=');
        match self.billing {
            Billing::Auto if variables.any(is_key) => Billing::ApiKey,
            billing => billing,
        }
    }
}
