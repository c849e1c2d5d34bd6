//! Access to the engine: sending it requests, and running `reprise` for what needs no engine.

use std::sync::OnceLock;

use reprise_api::{Call, Client, Health};
use reprise_core::{Code, Environment, Refusal};
use reprise_host::DataFolder;
use serde::de::{DeserializeOwned, IgnoredAny};
use tauri::async_runtime::{block_on, spawn_blocking};
use tauri::{AppHandle, Manager};
use tauri_plugin_shell::ShellExt;

/// The user's environment, read on first use. That may run the login shell, so it must not happen
/// on the main thread.
#[derive(Default)]
pub struct DesktopEnvironment {
    environment: OnceLock<Environment>,
}

pub fn environment(app: &AppHandle) -> &Environment {
    app.state::<DesktopEnvironment>()
        .inner()
        .environment
        .get_or_init(reprise_host::environment::of_desktop)
}

pub fn client(app: &AppHandle) -> Result<Client, Refusal> {
    let folder = DataFolder::locate()?;
    Ok(Client::new(move || folder.connect(), environment(app).clone()))
}

pub async fn call<C>(app: AppHandle, request: C) -> Result<C::Reply, Refusal>
where
    C: Call<Reply: Send> + Send + 'static,
{
    off_the_main_thread(move || client(&app)?.call(request)).await
}

/// Returns once an engine answers.
pub fn start_engine(app: &AppHandle) -> Result<(), Refusal> {
    run_reprise::<IgnoredAny>(app, &["engine", "start"]).map(drop)
}

/// Runs `reprise doctor`, which needs neither an engine nor an intact database.
pub async fn doctor(app: AppHandle, fix: bool) -> Result<Health, Refusal> {
    let arguments: &[&str] =
        if fix { &["doctor", "--no-pod", "--fix"] } else { &["doctor", "--no-pod"] };
    off_the_main_thread(move || run_reprise(&app, arguments)).await
}

pub async fn off_the_main_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    spawn_blocking(work).await.map_err(|error| {
        Refusal::new(Code::Internal, format!("The request broke off: {error}.")).hint("Try again.")
    })?
}

/// Runs `reprise` and parses its JSON. The exit status is ignored, because `doctor` exits 1 when it
/// has found an error.
fn run_reprise<T: DeserializeOwned>(app: &AppHandle, arguments: &[&str]) -> Result<T, Refusal> {
    let line = format!("`reprise {}`", arguments.join(" "));
    let failed =
        |cause: String| Refusal::new(Code::EngineUnavailable, format!("{line} failed: {cause}."));
    let program = std::env::current_exe()
        .map_err(|error| failed(error.to_string()))?
        .with_file_name(format!("reprise{}", std::env::consts::EXE_SUFFIX));
    let command = app.shell().command(&program).args(arguments).arg("--json");
    let command = command.env_clear().envs(&environment(app).0);
    // The login shell may name a different data folder from the one that this window uses.
    let command = command.env("REPRISE_HOME", DataFolder::locate()?.root());
    let output = block_on(command.output()).map_err(|error| {
        failed(format!("{}: {error}", program.display())).hint(
            "Keep `reprise` in the same folder as `reprise-desktop`. `cargo build` makes both.",
        )
    })?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let printed = String::from_utf8_lossy(&output.stderr);
        let refusal =
            printed.trim().lines().last().and_then(|last| serde_json::from_str(last).ok());
        refusal.unwrap_or_else(|| {
            failed(printed.trim().trim_end_matches('.').to_owned())
                .hint(format!("Run {line} in a terminal to see more."))
        })
    })
}
