//! The desktop shell: a window around the UI, and its link to the engine. It holds no rules.

#![cfg_attr(all(windows, not(debug_assertions)), windows_subsystem = "windows")]

mod bindings;
mod commands;
mod desktop;
mod link;
mod opening;
mod watcher;

use std::process::ExitCode;

use reprise_core::Refusal;
use tauri::Manager;

fn main() -> ExitCode {
    match desktop::check_display().and_then(|()| run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            eprintln!("{}\n{}", refusal.message, refusal.hint.unwrap_or_default());
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<(), Refusal> {
    let bindings = bindings::builder();
    tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_shell::init())
        .plugin(desktop::navigation_guard())
        .manage(link::Link::default())
        .manage(watcher::LatestConnection::default())
        .invoke_handler(bindings.invoke_handler())
        .setup(move |app| {
            bindings.mount_events(app);
            app.manage(watcher::spawn(app.handle().clone()));
            Ok(())
        })
        .run(tauri::generate_context!())
        .map_err(|error| desktop::no_window(&error.to_string()))
}
