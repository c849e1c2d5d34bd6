//! The way to the engine: calling it, and starting it when none answers.

use std::sync::OnceLock;

use reprise_api::{Call, Client};
use reprise_core::{Code, Environment, Refusal};
use reprise_host::DataFolder;
use tauri::async_runtime::{block_on, spawn_blocking};
use tauri::{AppHandle, Manager};
use tauri_plugin_shell::ShellExt;

/// Reading the environment may run the login shell, so nothing here suits the main thread.
#[derive(Default)]
pub struct Link {
    environment: OnceLock<Environment>,
}

fn environment(app: &AppHandle) -> &Environment {
    app.state::<Link>().inner().environment.get_or_init(reprise_host::environment::of_desktop)
}

pub fn client(app: &AppHandle) -> Result<Client, Refusal> {
    Ok(Client::new(DataFolder::locate()?, environment(app).clone()))
}

pub async fn call<C>(app: AppHandle, request: C) -> Result<C::Reply, Refusal>
where
    C: Call<Reply: Send> + Send + 'static,
{
    spawn_blocking(move || client(&app)?.call(request)).await.map_err(|error| {
        Refusal::new(Code::Internal, format!("The request broke off: {error}.")).hint("Try again.")
    })?
}

/// Returns once an engine answers.
pub fn start_engine(app: &AppHandle) -> Result<(), Refusal> {
    let unavailable = |cause: String| {
        Refusal::new(Code::EngineUnavailable, format!("The engine could not be started: {cause}."))
    };
    let program = std::env::current_exe()
        .map_err(|error| unavailable(error.to_string()))?
        .with_file_name(format!("reprise{}", std::env::consts::EXE_SUFFIX));
    let command = app.shell().command(&program).args(["engine", "start", "--json"]);
    let command = command.env_clear().envs(&environment(app).0);
    // The login shell may name another data folder than the one that this window looks in.
    let command = command.env("REPRISE_HOME", DataFolder::locate()?.root());
    let output = block_on(command.output()).map_err(|error| {
        unavailable(format!("{}: {error}", program.display())).hint(
            "Keep `reprise` in the same folder as `reprise-desktop`. `cargo build` makes both.",
        )
    })?;
    if output.status.success() {
        return Ok(());
    }
    let printed = String::from_utf8_lossy(&output.stderr);
    let refusal = printed.lines().last().and_then(|line| serde_json::from_str(line).ok());
    Err(refusal.unwrap_or_else(|| {
        unavailable(printed.trim().trim_end_matches('.').to_owned())
            .hint("Run `reprise engine start` in a terminal to see more.")
    }))
}
