//! Settings with their values and where each comes from.

use reprise_api::{ChoiceView, Control, SettingView, SettingsView};
use reprise_core::flow::{Choice, SETTINGS, Scope, Setting, Shape, Value};
use reprise_core::{Refusal, SettingsOf};

use crate::state::State;

pub fn settings_view(state: &State, of: SettingsOf) -> Result<SettingsView, Refusal> {
    let (own, above) = (state.world.settings(of)?, state.world.inherited_settings(of)?);
    let view = |setting: &Setting| {
        let split = |entry: Option<&(Value, Scope)>| {
            entry.cloned().map_or((None, Scope::Default), |(value, scope)| {
                (Some(setting.shown(&value)), scope)
            })
        };
        let ((value, source), (inherited, inherited_source)) =
            (split(own.get(setting.key)), split(above.get(setting.key)));
        SettingView {
            key: setting.key.to_owned(),
            section: setting.section.label().to_owned(),
            label: setting.label.to_owned(),
            help: setting.help.to_owned(),
            control: control(setting.shape, value.as_ref()),
            value,
            source,
            inherited,
            inherited_source,
            live: setting.live,
            role: setting.role.map(str::to_owned),
        }
    };
    let locked = match of {
        SettingsOf::Piece(piece) => state.world.piece(piece)?.lock_reason().map(str::to_owned),
        SettingsOf::Project(_) | SettingsOf::App => None,
    };
    let settings = SETTINGS.iter().filter(|setting| !setting.app_only || of.scope() == Scope::App);
    Ok(SettingsView { locked, settings: settings.map(view).collect() })
}

fn control(shape: Shape, value: Option<&Value>) -> Control {
    match shape {
        Shape::Flag => Control::Flag,
        Shape::Whole { min, max } => Control::Whole { min, max },
        Shape::OneOf(choices) => {
            let is_shown = |choice: &&Choice| {
                choice.offered || matches!(value, Some(Value::Text(text)) if text == choice.value)
            };
            let view = |choice: &Choice| ChoiceView {
                value: choice.value.into(),
                label: choice.label.into(),
                help: choice.help.into(),
            };
            Control::Choice { choices: choices.iter().filter(is_shown).map(view).collect() }
        }
        Shape::Dollars | Shape::Duration { .. } | Shape::Text | Shape::Deadline => Control::Text,
        Shape::SecretUrl => Control::Secret,
        Shape::Command => Control::Command,
        Shape::List | Shape::Globs | Shape::Sequence(_) => Control::List,
    }
}
