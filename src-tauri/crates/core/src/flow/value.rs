//! A setting's value, and the shapes that values must have.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Agent, AgentChoice};
use crate::Span;
use crate::secrets::is_secret;
use crate::time::is_moment;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(untagged)]
pub enum Value {
    Flag(bool),
    Whole(#[specta(type = i32)] i64),
    Amount(#[specta(type = i32)] f64),
    Text(String),
    List(Vec<String>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Whole(number) => number.fmt(f),
            Self::Amount(amount) => amount.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(items) => items.join(", ").fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub value: &'static str,
    pub label: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    Flag,
    Whole {
        min: i32,
        max: i32,
    },
    Dollars,
    /// Above zero, unless `zero` allows it.
    Duration {
        zero: bool,
    },
    OneOf(&'static [Choice]),
    /// The name of an agent's profile.
    Agent,
    /// A list of agents, each with a model or without, and none twice.
    Agents,
    /// An absolute path, or one from the home folder.
    Folder,
    /// A list of `NAME=VALUE`. It is stored, so no value may be a secret.
    Variables,
    Text,
    /// Run by the shell. An empty one turns off an inherited one.
    Command,
    List,
    Globs,
    /// A subset of these values, in this order.
    Sequence(&'static [&'static str]),
    /// A time of day, a date and time, or a duration.
    Deadline,
    /// A web address that grants access by itself, so it is never shown again.
    SecretUrl,
}

impl Shape {
    /// The canonical form of `value`, which may be text as typed. The error says what was expected.
    pub(super) fn accept(self, value: &Value) -> Result<Value, String> {
        let text = value.to_string();
        let word = text.trim().to_lowercase().replace('_', "-");
        let is_text = matches!(value, Value::Text(_)) && !text.contains('\0');
        let accepted = match self {
            _ if matches!(value, Value::List(_)) && !self.is_list() => None,
            Self::Flag => word.parse().ok().map(Value::Flag),
            Self::Whole { min, max } => word
                .parse::<i32>()
                .ok()
                .filter(|n| (min..=max).contains(n))
                .map(|n| Value::Whole(n.into())),
            Self::Dollars => word
                .trim_start_matches('$')
                .trim_start()
                .parse::<f64>()
                .ok()
                .filter(|n| n.is_finite() && *n > 0.0)
                .map(Value::Amount),
            Self::Duration { zero } => {
                let span = text.parse::<Span>().ok().filter(|span| zero || !span.0.is_zero());
                span.map(|span| Value::Text(span.to_string()))
            }
            Self::OneOf(choices) => {
                choices.iter().any(|choice| choice.value == word).then_some(Value::Text(word))
            }
            Self::Agent => Agent::read(&text).map(|agent| Value::Text(agent.to_string())),
            Self::Agents => items(value).and_then(|items| choices(&items)).map(Value::List),
            Self::Folder => {
                let path = text.trim();
                let is_whole = path.starts_with("~/") || std::path::Path::new(path).is_absolute();
                (is_text && (is_whole || path.is_empty())).then(|| Value::Text(path.to_owned()))
            }
            Self::Variables => {
                items(value).filter(|all| all.iter().all(|it| is_assignment(it))).map(Value::List)
            }
            Self::Text => is_text.then(|| Value::Text(text.trim().to_owned())),
            // `true` and `false` are commands too.
            Self::Command => is_text.then_some(Value::Text(text)),
            Self::List => items(value).map(Value::List),
            Self::Globs => items(value)
                .filter(|globs| globs.iter().all(|glob| globset::Glob::new(glob).is_ok()))
                .map(Value::List),
            Self::Sequence(order) => {
                items(value).and_then(|items| in_order(&items, order)).map(Value::List)
            }
            Self::Deadline => is_moment(text.trim()).then(|| Value::Text(text.trim().to_owned())),
            Self::SecretUrl => {
                let url = text.trim();
                (is_text && (url.is_empty() || host_and_path(url).is_some()))
                    .then(|| Value::Text(url.to_owned()))
            }
        };
        accepted.ok_or_else(|| self.expectation())
    }

    fn is_list(self) -> bool {
        matches!(
            self,
            Self::List | Self::Globs | Self::Sequence(_) | Self::Agents | Self::Variables
        )
    }

    fn expectation(self) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Whole { min, max: i32::MAX } => format!("a whole number from {min} up"),
            Self::Whole { min, max } => format!("a whole number from {min} to {max}"),
            Self::Dollars => "an amount above zero, such as 20 or 7.5".into(),
            Self::Duration { zero } => {
                format!(
                    "a number{} with ms, s, m or h, such as \"15s\"",
                    if zero { "" } else { " above zero" }
                )
            }
            Self::OneOf(choices) => {
                format!(
                    "one of {}",
                    choices.iter().map(|choice| choice.value).collect::<Vec<_>>().join(", ")
                )
            }
            Self::Agent => Agent::expectation(),
            Self::Agents => format!(
                "a list such as [\"claude:sonnet\", \"codex\"] with no entry twice, in which each agent is {}",
                Agent::expectation()
            ),
            Self::Folder => "a folder's whole path, such as ~/.claude-work".into(),
            Self::Variables => {
                "a list of NAME=VALUE with no secret in it. Export a key under another \
                                name, and write `NAME=$THAT_NAME`"
                    .into()
            }
            Self::Text => "text".into(),
            Self::Command => "a shell command, as text".into(),
            Self::List => "a list of text".into(),
            Self::Globs => "a list of path globs, such as [\".github/**\"]".into(),
            Self::Sequence(order) => {
                format!("a list of some of {}, in that order", order.join(", "))
            }
            Self::SecretUrl => "a whole address that starts with https:// or http://".into(),
            Self::Deadline => "a time such as \"07:30\", or a duration such as \"8h\"".into(),
        }
    }
}

/// A list, or text that spells one: `["a", "b"]` or `a, b`.
fn items(value: &Value) -> Option<Vec<String>> {
    let items = match value {
        Value::List(items) => items.clone(),
        Value::Text(text) if text.trim_start().starts_with('[') => {
            serde_json::from_str(text).ok()?
        }
        Value::Text(text) => split_outside_brackets(text),
        _ => return None,
    };
    Some(items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect())
}

/// Commas inside `{a,b}` or `Bash(a, b)` belong to their item.
fn split_outside_brackets(text: &str) -> Vec<String> {
    let mut depth = 0_u32;
    let is_separator = |c: char| {
        match c {
            '{' | '(' => depth += 1,
            '}' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == '\n' || (c == ',' && depth == 0)
    };
    text.split(is_separator).map(str::to_owned).collect()
}

fn in_order(items: &[String], order: &[&str]) -> Option<Vec<String>> {
    let items: Vec<_> = items.iter().map(|item| item.to_lowercase()).collect();
    let mut rest = order.iter();
    (!items.is_empty() && items.iter().all(|item| rest.any(|name| name == item))).then_some(items)
}

/// Splits a web address into its host, without any password, and its path.
pub fn host_and_path(url: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().filter(|host| !host.is_empty())?;
    let is_web = ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it));
    (is_web && url.chars().all(|c| c.is_ascii_graphic())).then_some((host, path))
}

fn choices(items: &[String]) -> Option<Vec<String>> {
    let choices = items.iter().map(|item| Some(item.parse::<AgentChoice>().ok()?.to_string()));
    let choices = choices.collect::<Option<Vec<_>>>()?;
    (BTreeSet::from_iter(&choices).len() == choices.len()).then_some(choices)
}

fn is_assignment(item: &str) -> bool {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    item.split_once('=').is_some_and(|(name, value)| {
        is_name(name) && value.strip_prefix('$').map_or(!is_secret(name, value), is_name)
    })
}
