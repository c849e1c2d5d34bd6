//! Three layers of overrides, and the values that result.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::reading::Reader;
use super::{Agent, Flow, Roles, SETTINGS, Setting, Value};
use super::{AgentChoice, Shape, profiles};
use crate::{Code, Refusal};

/// The defaults, in the order of [`SETTINGS`]. They are cached because reading a default checks it,
/// and checking globs is slow.
static DEFAULTS: LazyLock<Vec<Option<Value>>> =
    LazyLock::new(|| SETTINGS.iter().map(Setting::default_value).collect());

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
        self.0.insert(key.to_lowercase(), setting.accept(value)?);
        Ok(())
    }

    /// Every agent that the layer's settings choose.
    pub(crate) fn agents(&self) -> impl Iterator<Item = Agent> {
        let choose = SETTINGS.iter().filter(|it| matches!(it.shape, Shape::Agent | Shape::Agents));
        let names =
            choose.filter_map(|setting| self.0.get(setting.key)).flat_map(|value| match value {
                Value::List(items) => items.clone(),
                other => vec![other.to_string()],
            });
        names.filter_map(|name| Some(name.parse::<AgentChoice>().ok()?.agent))
    }

    pub(crate) fn has_profile(&self, agent: Agent) -> bool {
        agent.is_built_in()
            || self.0.keys().any(|key| profiles::split(key).is_some_and(|(it, _)| it == agent))
    }
}

/// Every setting that has a value, with the scope that gave it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Resolved(BTreeMap<String, (Value, Scope)>);

impl Resolved {
    /// The settings that have a value, with where each comes from.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value, Scope)> {
        self.0.iter().map(|(key, (value, scope))| (&**key, value, *scope))
    }

    pub fn from_layers(layers: &[(Scope, &Layer)]) -> Self {
        let resolve = |(setting, default): (&Setting, &Option<Value>)| {
            let set = layers
                .iter()
                .find_map(|(scope, layer)| Some((layer.0.get(setting.key)?.clone(), *scope)));
            let value = set.or_else(|| Some((default.clone()?, Scope::Default)))?;
            Some((setting.key.to_owned(), value))
        };
        let of_profiles = layers.iter().flat_map(|(scope, layer)| {
            let own = layer.0.iter().filter(|(key, _)| profiles::split(key).is_some());
            own.map(|(key, value)| (key.clone(), (value.clone(), *scope)))
        });
        Self(SETTINGS.iter().zip(&*DEFAULTS).filter_map(resolve).chain(of_profiles).collect())
    }

    pub fn get(&self, key: &str) -> Option<&(Value, Scope)> {
        self.0.get(key)
    }

    /// These settings, as a piece with these overrides would have them.
    pub fn under(mut self, overrides: &Layer) -> Self {
        self.0.extend(
            overrides.0.iter().map(|(key, value)| (key.clone(), (value.clone(), Scope::Piece))),
        );
        self
    }

    /// A piece stores a copy of its settings, in which a secret would outlast its removal.
    pub(crate) fn without_secrets(mut self) -> Self {
        SETTINGS.iter().filter(|it| it.is_secret()).for_each(|it| drop(self.0.remove(it.key)));
        self
    }

    pub(crate) fn take_from(&mut self, other: &Self, key: &str) {
        self.0.remove(key);
        self.0.extend(other.get(key).map(|entry| (key.to_owned(), entry.clone())));
    }

    pub fn flow(&self) -> Flow {
        let value = |(setting, default): (&Setting, &'static Option<Value>)| {
            // Values that were frozen before a setting existed lack it.
            let value = self.get(setting.key).map(|(value, _)| value).or(default.as_ref())?;
            let is_blank = matches!(value, Value::Text(text) if text.trim().is_empty());
            (!is_blank).then_some((setting.key, value))
        };
        let values: Vec<_> = SETTINGS.iter().zip(&*DEFAULTS).filter_map(value).collect();
        let fields = MapDeserializer::new(values.iter().map(|&(key, value)| (key, Reader(value))));
        let flow = Flow::deserialize(fields);
        let program = |(key, value): &(&str, &Value)| {
            Some((key.strip_suffix("_path")?.parse().ok()?, value.to_string()))
        };
        Flow {
            programs: values.iter().filter_map(program).collect(),
            profiles: profiles::of(self.0.iter().map(|(key, (value, _))| (key, value))),
            roles: Roles::of(&values),
            ..flow.expect("a layer holds only values that its settings accepted")
        }
    }
}
