//! `status`, `events`, `agents`, `analyze`, `timeline`, `models` and `export`.

use std::process::ExitCode;

use reprise_api::{Analyze, ExportPiece, GetAgents, GetModelAdvice, GetPiece, GetTimeline};
use reprise_core::PieceState;
use serde_json::json;

use crate::context::Context;
use crate::exit::CommandResult;
use crate::follow::{Changes, EventLog};
use crate::{output, show};

pub fn status(context: &Context, name: &str, frontier: bool) -> CommandResult {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    context.print(&piece, || match frontier {
        true => show::piece::frontier(&piece),
        false => show::piece::status(&piece, &context.commands(&piece)),
    })
}

pub fn analyze(context: &Context, name: &str) -> CommandResult {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    let analysis = context.engine.call(Analyze { piece: piece.id })?;
    context.print(&analysis, || show::breaker::analysis(&analysis, &context.commands(&piece)))
}

pub fn timeline(context: &Context, name: &str) -> CommandResult {
    let timeline = context.engine.call(GetTimeline { piece: context.piece(name)? })?;
    context.print(&timeline, || show::timeline::lanes(&timeline))
}

pub fn list(context: &Context) -> CommandResult {
    let project = context.project()?;
    context.print(&project, || show::project::pieces(&project))
}

pub fn frontiers(context: &Context) -> CommandResult {
    let project = context.project()?;
    let unfinished = project
        .pieces
        .iter()
        .filter(|piece| piece.state != PieceState::Done && piece.done < piece.total);
    let pieces = unfinished.map(|piece| context.engine.call(GetPiece { piece: piece.id }));
    let pieces = pieces.collect::<Result<Vec<_>, _>>()?;
    let json = json!({ "name": project.name, "path": project.path, "pieces": pieces });
    context.print(&json, || show::project::frontiers(&pieces))
}

pub fn agents(context: &Context) -> CommandResult {
    let agents = context.engine.call(GetAgents)?;
    context.print(&json!({ "agents": agents }), || show::health::agents(&agents))
}

pub fn models(context: &Context, apply: bool) -> CommandResult {
    let advice =
        context.engine.call_once(GetModelAdvice { project: context.project()?.id, apply })?;
    let json = json!({ "advice": advice, "applied": apply });
    context.print(&json, || show::models::advice(&advice, apply))
}

pub fn events(context: &Context, name: Option<&str>, follow: bool) -> CommandResult {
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

pub fn export(context: &Context, name: &str) -> CommandResult {
    let toml = context.engine.call(ExportPiece { piece: context.piece(name)? })?;
    // An export escapes every control character, so it is safe to print as it is.
    let lines = || toml.lines().map(str::to_owned).collect();
    context.print(&json!({ "name": name, "toml": toml }), lines)
}
