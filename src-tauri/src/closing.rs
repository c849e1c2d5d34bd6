//! Closing the window. It goes to the tray if there is one. The first time, the UI says beforehand
//! that the work goes on.

use std::fs;

use serde::{Deserialize, Serialize};
use specta::Type;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Manager, Window, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use tauri_specta::Event;

use crate::{instance, tray, watcher};

/// What is saved of the window's state. Visibility is left out, so that a window that was closed to
/// the tray opens visible.
const SAVED_STATE: StateFlags =
    StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);
const NOTICE_SHOWN_FILE: &str = "said-that-work-goes-on";

/// What closing the window does. As an event, it asks the UI to say that work goes on, and then to
/// call `finish_closing`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, Type, Event)]
#[serde(rename_all = "snake_case")]
pub enum CloseAction {
    ToTray,
    Quit,
}

pub fn window_state_plugin() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new().with_state_flags(SAVED_STATE).build()
}

pub fn on_window_event(window: &Window, event: &WindowEvent) {
    if let WindowEvent::CloseRequested { api, .. } = event {
        api.prevent_close();
        close(window.app_handle());
    }
}

pub fn close(app: &AppHandle) {
    request_close(app, if tray::is_usable(app) { CloseAction::ToTray } else { CloseAction::Quit });
}

pub fn request_close(app: &AppHandle, action: CloseAction) {
    if is_first_time(app) {
        instance::bring_forward(app);
        watcher::emit(app, &action);
    } else {
        finish_closing(app.clone(), action);
    }
}

/// Whether the notice has yet to be shown. It is recorded as shown beforehand, so that a page that
/// hangs cannot keep the window open.
fn is_first_time(app: &AppHandle) -> bool {
    app.path().app_config_dir().is_ok_and(|folder| {
        fs::create_dir_all(&folder)
            .and_then(|()| fs::File::create_new(folder.join(NOTICE_SHOWN_FILE)))
            .is_ok()
    })
}

#[tauri::command]
#[specta::specta]
pub fn finish_closing(app: AppHandle, action: CloseAction) {
    // The state is saved now, because a logout may end the app without warning while it is in the
    // tray.
    if let Err(error) = app.save_window_state(SAVED_STATE) {
        eprintln!("The window's size and place were not saved: {error}");
    }
    match (action, instance::window(&app)) {
        (CloseAction::ToTray, Some(window)) if window.hide().is_ok() => {}
        _ => app.exit(0),
    }
}

/// Exits without running the libraries' destructors. Xlib's destructor frees a lock that Tauri's
/// keyboard thread still uses, so releasing the keys that quit the app could crash it.
#[cfg(target_os = "linux")]
pub fn end_process(code: i32) -> ! {
    // SAFETY: it touches no memory, and the event loop has saved all that is to be saved.
    unsafe { libc::_exit(code) }
}

#[cfg(not(target_os = "linux"))]
pub fn end_process(code: i32) -> ! {
    std::process::exit(code)
}
