//! `doctor`, `restore`, `delete` and `notify`.

use std::path::Path;
use std::process::ExitCode;

use reprise_api::{DeletePiece, Delivery, GetPiece, GetPurge, RestoreSnapshot, SendTestNotice};
use reprise_core::transcript::Level;
use reprise_core::{Code, Refusal};
use reprise_host::environment;
use serde_json::json;

use crate::context::{Context, absolute};
use crate::exit::{self, CommandResult};
use crate::output;
use crate::show;

pub fn doctor(context: &Context, fix: bool, starts_pod: bool) -> CommandResult {
    let health =
        reprise_engine::doctor(&context.engine.folder, &environment::current(), fix, starts_pod)?;
    context.print(&health, || show::health::report(&health))?;
    let open = health.findings.iter().filter(|finding| !finding.fixed).map(|finding| finding.level);
    let mut levels = health.checks.iter().map(|check| check.level).chain(open);
    let has_error = levels.any(|level| level == Level::Error);
    Ok(if has_error { exit::UNRESOLVED.into() } else { ExitCode::SUCCESS })
}

pub fn trial(context: &Context, agent: Option<String>) -> CommandResult {
    let agent = agent.map(|name| name.parse()).transpose()?;
    output::notice(
        "One tiny task is on its way through the agent. That takes about a minute.",
        context.json,
    );
    let checks =
        reprise_engine::doctor_trial(&context.engine.folder, agent, &environment::current())?;
    let has_passed = checks.iter().all(|check| check.level != Level::Error);
    context.print(&json!({ "checks": checks, "passed": has_passed }), || {
        show::health::checks(&checks)
    })?;
    Ok(if has_passed { ExitCode::SUCCESS } else { exit::UNRESOLVED.into() })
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

pub fn delete(context: &Context, name: &str, purge: bool) -> CommandResult {
    let piece = context.engine.call(GetPiece { piece: context.piece(name)? })?;
    let purged = purge.then(|| context.engine.call(GetPurge { piece: piece.id })).transpose()?;
    // There is no confirmation for a piece that is working, since the engine's refusal explains
    // more.
    if piece.at_rest {
        let effect = match purged.as_ref().filter(|_| piece.started_at.is_some()) {
            Some(purged) => show::confirmation::for_purge(&piece, purged),
            None => show::confirmation::for_delete(&piece),
        };
        context.confirm(&effect, &format!("Delete {name}?"))?;
    }
    context.engine.call_once(DeletePiece { piece: piece.id, purge })?;
    let branch = piece.started_at.map(|_| &piece.branch).filter(|_| !purge);
    context.print(
        &json!({ "name": name, "deleted": true, "branch": branch, "purged": purged }),
        || {
            let stays =
                branch.map(|branch| format!(" Its branch `{branch}` and its snapshots stay."));
            let went = purged.as_ref().filter(|_| piece.started_at.is_some()).map(|it| {
                format!(
                    " With it went {}. `git gc` frees their room in time.",
                    show::confirmation::refs_of(it)
                )
            });
            show::sentence(&format!(
                "Deleted the piece `{name}`.{}",
                stays.or(went).unwrap_or_default()
            ))
        },
    )
}

pub fn notify(context: &Context) -> CommandResult {
    let deliveries = context.engine.call_once(SendTestNotice)?;
    let line = |Delivery { channel, error }: &Delivery| match error {
        None => show::sentence(&format!("A test notice was sent through `{}`.", channel.key())),
        Some(error) => show::sentence(&format!(
            "The test notice through `{}` did not arrive: {error}.",
            channel.key()
        )),
    };
    context.print(&json!({ "deliveries": deliveries }), || {
        deliveries.iter().flat_map(line).collect()
    })?;
    let has_failed = deliveries.iter().any(|delivery| delivery.error.is_some());
    Ok(if has_failed { exit::UNRESOLVED.into() } else { ExitCode::SUCCESS })
}
