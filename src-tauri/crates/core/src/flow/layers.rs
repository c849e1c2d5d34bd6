//! Three layers of overrides, and the values that result.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::reading::Reader;
use super::{Agent, Flow, Roles, SETTINGS, Setting, Value};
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
            let name = key.strip_suffix("_path")?;
            Some((Agent::ALL.into_iter().find(|agent| agent.name() == name)?, value.to_string()))
        };
        Flow {
            programs: values.iter().filter_map(program).collect(),
            roles: Roles::of(&values),
            ..flow.expect("a layer holds only values that its settings accepted")
        }
    }
}
