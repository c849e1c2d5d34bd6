//! `status`, `events` and `export`.

use std::process::ExitCode;

use reprise_api::{ExportPiece, GetPiece};

use crate::context::Context;
use crate::exit::Outcome;
use crate::follow::{Changes, EventLog};
use crate::{output, show};

pub fn status(context: &Context, name: &str) -> Outcome {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    if context.json {
        output::json(&piece)?;
    } else {
        output::lines(show::piece::status(&piece, &context.commands(&piece)))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn list(context: &Context) -> Outcome {
    let project = context.project()?;
    if context.json {
        output::json(&project)?;
    } else {
        output::lines(show::project::pieces(&project))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn events(context: &Context, name: Option<&str>, follow: bool) -> Outcome {
    let project = context.project()?.id;
    let piece = name.map(|name| context.piece_in(project, name)).transpose()?;
    let mut changes = follow.then(|| Changes::open(&context.engine)).transpose()?;
    let mut log = EventLog::new(project, piece);
    loop {
        log.catch_up(&context.engine, |events| {
            output::lines(events.iter().map(|event| match context.json {
                true => output::json_line(event),
                false => show::event::record(event, piece.is_none()),
            }))
        })?;
        let Some(changes) = &mut changes else {
            return Ok(ExitCode::SUCCESS);
        };
        while !changes.next(&context.engine, piece, None)?.events {}
    }
}

pub fn export(context: &Context, name: &str) -> Outcome {
    let toml = context.engine.call(ExportPiece { piece: context.piece(name)? })?;
    if context.json {
        output::json(&serde_json::json!({ "name": name, "toml": toml }))?;
    } else {
        // An export spells every control character as an escape, so it is safe as it is.
        output::lines(toml.lines().map(str::to_owned))?;
    }
    Ok(ExitCode::SUCCESS)
}
