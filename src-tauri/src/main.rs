//! The desktop shell: a window around the UI, and its link to the engine. It holds no rules.

#![cfg_attr(all(windows, not(debug_assertions)), windows_subsystem = "windows")]

mod bindings;
mod closing;
mod commands;
mod display;
mod engine;
mod graphics;
mod instance;
mod menu;
mod navigation;
mod notifier;
mod opening;
mod paths;
mod tray;
mod watcher;

use std::process::ExitCode;

use reprise_core::Refusal;
use tauri::Manager;

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { graphics::choose() };
    match display::check().and_then(|()| run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(refusal) => {
            eprintln!("{}\n{}", refusal.message, refusal.hint.unwrap_or_default());
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<(), Refusal> {
    let bindings = bindings::builder();
    let mut context = tauri::generate_context!();
    let app = tauri::Builder::default()
        .plugin(instance::single(context.config_mut()))
        .plugin(closing::window_state_plugin())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_shell::init())
        .plugin(navigation::guard())
        .manage(engine::DesktopEnvironment::default())
        .manage(watcher::LatestConnection::default())
        .invoke_handler(bindings.invoke_handler())
        .menu(menu::bar)
        .on_menu_event(menu::on_menu_event)
        .on_window_event(closing::on_window_event)
        .setup(|app| {
            tray::add_soon(app.handle().clone());
            notifier::spawn(app.handle().clone());
            Ok(())
        })
        .build(context)
        .map_err(|error| display::no_window(&error.to_string()))?;
    bindings.mount_events(&app);
    // The login shell and the engine start while the web view does.
    app.manage(watcher::spawn(app.handle().clone()));
    closing::end_process(app.run_return(instance::on_run_event))
}
