//! `config`.

use std::process::ExitCode;

use reprise_api::{Configure, SettingChange, SettingView, SettingsOf, SettingsView};
use reprise_api::{Control, ProfileView};
use reprise_core::flow::Value;
use reprise_core::flow::{Scope, Section};
use reprise_core::spec::PieceSpec;
use reprise_core::{Code, Refusal};
use serde_json::json;

use crate::args::ConfigArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::{output, show};

pub fn configure(context: &Context, args: ConfigArgs) -> CommandResult {
    let mut words = args.piece.into_iter().chain(args.changes);
    let piece = if args.project || args.app { None } else { words.next() };
    let changes = words.map(|word| change(&word)).collect::<Result<Vec<_>, _>>()?;
    let of = match piece {
        Some(name) => {
            SettingsOf::Piece(context.piece(&name).map_err(|error| or_no_scope(error, &name))?)
        }
        None if args.app => SettingsOf::App,
        None => SettingsOf::Project(context.project()?.id),
    };
    let mut view = context.engine.call(Configure { of, changes: changes.clone() })?;
    if args.app {
        view.settings.extend(view.profiles.iter().flat_map(profile_rows));
    }
    if context.json {
        output::json(&as_json(&view))?;
        return Ok(ExitCode::SUCCESS);
    }
    if !changes.is_empty() {
        view.settings.retain(|setting| {
            changes.iter().any(|change| change.key.eq_ignore_ascii_case(&setting.key))
        });
        view.locked = None;
    }
    output::lines(show::settings::table(&view))?;
    Ok(ExitCode::SUCCESS)
}

/// Applies the values of `--set` to a piece that is about to be sent.
pub fn set_in(spec: &mut PieceSpec, words: &[String]) -> Result<(), Refusal> {
    for word in words {
        let SettingChange { key, value } = change(word)?;
        // `setup=` and `gate=` mean no command at all, so none is suggested or inherited either.
        match value.or(["setup", "gate"].contains(&&*key).then(|| Value::Text(String::new()))) {
            Some(value) => spec.flow.set(Scope::Piece, &key, &value)?,
            None => drop(spec.flow.0.remove(&key)),
        }
    }
    Ok(())
}

fn change(word: &str) -> Result<SettingChange, Refusal> {
    let Some((key, value)) = word.split_once('=') else {
        return Err(Refusal::new(
            Code::BadUsage,
            format!("`{word}` is not of the form KEY=VALUE."),
        )
        .hint("Write a change like `max_retries=3`, with no space around the `=`."));
    };
    let value = match value {
        "" => None,
        "\"\"" | "''" => Some(""),
        typed => Some(typed),
    };
    let value = value.map(|text| Value::Text(text.to_owned()));
    Ok(SettingChange { key: key.trim().to_owned(), value })
}

fn profile_rows(profile: &ProfileView) -> impl Iterator<Item = SettingView> {
    profile.settings.fields().map(|(field, value)| SettingView {
        key: format!("{}.{field}", profile.agent),
        section: Section::Profiles.label().to_owned(),
        label: profile.label.clone(),
        help: String::new(),
        control: Control::Text,
        value: Some(value),
        source: Scope::App,
        inherited: None,
        inherited_source: Scope::Default,
        live: true,
        role: None,
    })
}

fn or_no_scope(refusal: Refusal, name: &str) -> Refusal {
    if !name.contains('=') {
        return refusal;
    }
    refusal.hint("Say whose setting to change first: a piece's name, --project or --app.")
}

fn as_json(view: &SettingsView) -> serde_json::Value {
    let by_key = |field: fn(&SettingView) -> serde_json::Value| {
        let pairs = view.settings.iter().map(|setting| (setting.key.clone(), field(setting)));
        pairs.collect::<serde_json::Map<_, _>>()
    };
    json!({
        "flow": by_key(|setting| json!(setting.value)),
        "sources": by_key(|setting| json!(setting.source)),
        "locked": view.locked,
    })
}
