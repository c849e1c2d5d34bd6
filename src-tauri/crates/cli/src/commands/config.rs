//! `config`.

use std::process::ExitCode;

use reprise_api::{Configure, SettingChange, SettingView, SettingsOf, SettingsView};
use reprise_core::flow::Value;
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
    if context.json {
        output::json(&as_json(&view))?;
        return Ok(ExitCode::SUCCESS);
    }
    if !changes.is_empty() {
        view.settings.retain(|setting| changes.iter().any(|change| change.key == setting.key));
        view.locked = None;
    }
    output::lines(show::settings::table(&view))?;
    Ok(ExitCode::SUCCESS)
}

pub fn change(word: &str) -> Result<SettingChange, Refusal> {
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
