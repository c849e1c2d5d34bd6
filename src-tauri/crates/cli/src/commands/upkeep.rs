//! `doctor`, `restore` and `delete`.

use std::path::Path;
use std::process::ExitCode;

use reprise_api::{DeletePiece, GetPiece, RestoreSnapshot};
use reprise_core::transcript::Level;
use reprise_core::{Code, Refusal};
use reprise_host::environment;
use serde_json::json;

use crate::context::{Context, absolute};
use crate::exit::{self, CommandResult};
use crate::show;

pub fn doctor(context: &Context, fix: bool) -> CommandResult {
    let health = reprise_engine::doctor(&context.engine.folder, &environment::current(), fix)?;
    context.print(&health, || show::health::report(&health))?;
    let open = health.findings.iter().filter(|finding| !finding.fixed).map(|finding| finding.level);
    let mut levels = health.checks.iter().map(|check| check.level).chain(open);
    let has_error = levels.any(|level| level == Level::Error);
    Ok(if has_error { exit::UNRESOLVED.into() } else { ExitCode::SUCCESS })
}

pub fn restore(context: &Context, snapshot: &str, folder: &Path) -> CommandResult {
    let folder = absolute(folder).map_err(|cause| {
        Refusal::new(Code::BadUsage, format!("The folder cannot be used: {cause}."))
            .hint("Name another.")
    })?;
    let project = context.project()?.id;
    let request = RestoreSnapshot { project, snapshot: snapshot.into(), folder: folder.clone() };
    context.engine.call_once(request)?;
    context.print(&json!({ "snapshot": snapshot, "folder": folder }), || {
        show::sentence(&format!("The snapshot is checked out in `{folder}`."))
    })
}

pub fn delete(context: &Context, name: &str) -> CommandResult {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    // There is no confirmation for a piece that is working, since the engine's refusal explains
    // more.
    if piece.at_rest {
        context.confirm(&show::confirmation::for_delete(&piece), &format!("Delete {name}?"))?;
    }
    context.engine.call_once(DeletePiece { piece: piece.id })?;
    let branch = piece.started_at.map(|_| &piece.branch);
    context.print(&json!({ "name": name, "deleted": true, "branch": branch }), || {
        let stays = branch.map(|branch| format!(" Its branch `{branch}` and its snapshots stay."));
        show::sentence(&format!("Deleted the piece `{name}`.{}", stays.unwrap_or_default()))
    })
}
