//! Settings with their values and where each comes from.

use reprise_api::ProfileView;
use reprise_api::{ChoiceView, Control, SettingView, SettingsView};
use reprise_core::flow::{Agent, Flow};
use reprise_core::flow::{Choice, SETTINGS, Scope, Setting, Shape, Value};
use reprise_core::{Refusal, SettingsOf};

use crate::state::State;

pub fn settings_view(state: &State, of: SettingsOf) -> Result<SettingsView, Refusal> {
    let (own, above) = (state.world.settings(of)?, state.world.inherited_settings(of)?);
    let app = state.world.app_flow();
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
            control: control(setting.shape, value.as_ref(), &app),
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
    let profile = |agent: Agent| ProfileView {
        agent,
        label: agent.label(),
        is_built_in: agent.is_built_in(),
        settings: app.profiles.get(&agent).cloned().unwrap_or_default(),
    };
    Ok(SettingsView {
        locked,
        settings: settings.map(view).collect(),
        profiles: app.agents().map(profile).collect(),
    })
}

fn control(shape: Shape, value: Option<&Value>, app: &Flow) -> Control {
    match shape {
        Shape::Flag => Control::Flag,
        Shape::Whole { min, max } => Control::Whole { min, max },
        Shape::Agent => {
            // The scripted agent and a profile that was removed are shown only where they are set.
            let set = value
                .and_then(|it| it.to_string().parse().ok())
                .filter(|set| app.agents().all(|it| it != *set));
            let view = |agent: Agent| ChoiceView {
                value: agent.to_string(),
                label: agent.label(),
                help: match reprise_agents::uses_model(agent) {
                    true => format!(
                        "The `{}` command on this machine.",
                        reprise_agents::program(agent, app)
                    ),
                    false => "Plays the sample piece. No model is involved.".into(),
                },
            };
            Control::Choice { choices: app.agents().chain(set).map(view).collect() }
        }
        Shape::OneOf(choices) => {
            let view = |choice: &Choice| ChoiceView {
                value: choice.value.into(),
                label: choice.label.into(),
                help: choice.help.into(),
            };
            Control::Choice { choices: choices.iter().map(view).collect() }
        }
        Shape::Dollars | Shape::Duration { .. } | Shape::Text | Shape::Deadline | Shape::Folder => {
            Control::Text
        }
        Shape::SecretUrl => Control::Secret,
        Shape::Command => Control::Command,
        Shape::List | Shape::Globs | Shape::Sequence(_) | Shape::Agents | Shape::Variables => {
            Control::List
        }
    }
}
