//! `engine start`, `status`, `stop` and `serve`.

use std::process::ExitCode;

use reprise_api::EngineView;
use reprise_host::DataFolder;

use crate::context::Context;
use crate::exit::{self, CommandResult};
use crate::{output, safe_text, show};

pub fn start(context: &Context) -> CommandResult {
    running(context, &context.engine.start()?)
}

pub fn status(context: &Context) -> CommandResult {
    match context.engine.running()? {
        Some(engine) => running(context, &engine),
        None => print_not_running(
            context,
            "No engine runs. Any command that needs one starts it.".into(),
        ),
    }
}

pub fn stop(context: &Context) -> CommandResult {
    let message = match context.engine.stop()? {
        Some(pid) => format!("The engine (pid {pid}) has stopped. Any running agents go on."),
        None => "No engine runs.".into(),
    };
    print_not_running(context, message)
}

/// A refusal is always JSON here, since the client that started this process passes it on.
pub fn serve(is_replacement: bool) -> ExitCode {
    let handover =
        is_replacement.then(|| reprise_engine::Handover::last_in(std::io::stdin().lock()));
    match DataFolder::locate().and_then(|folder| reprise_engine::serve(folder, handover)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            output::refusal(&refusal, true);
            exit::REFUSED.into()
        }
    }
}

pub fn watch(context: &Context) -> ExitCode {
    reprise_engine::run_watchdog(&context.engine.folder);
    ExitCode::SUCCESS
}

fn running(context: &Context, engine: &EngineView) -> CommandResult {
    if context.json {
        output::json(engine)?;
    } else {
        let EngineView { pid, version, .. } = engine;
        let since = show::date_and_time(engine.started_at);
        output::lines([
            format!("The engine runs: pid {pid}, version {version}, since {since}."),
            format!("Its data is in {}", safe_text::line(&engine.data_folder)),
        ])?;
    }
    Ok(ExitCode::SUCCESS)
}

fn print_not_running(context: &Context, message: String) -> CommandResult {
    if context.json {
        let folder = context.engine.folder.root().to_string_lossy();
        output::json(&serde_json::json!({ "pid": null, "data_folder": folder }))?;
    } else {
        output::lines([message])?;
    }
    Ok(ExitCode::SUCCESS)
}
