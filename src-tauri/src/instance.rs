//! One window for each data folder. A second start brings the first one forward.

use std::path::Path;

use reprise_host::DataFolder;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Config, Manager, RunEvent, WebviewWindow, Wry};

/// On Linux, instances find each other by a name on the bus, and a custom data folder gets an
/// identifier too, for its own window size and web storage. Elsewhere they go by the identifier, which
/// desktop notifications need unchanged, so a custom data folder may have several windows.
pub fn single(config: &mut Config) -> TauriPlugin<Wry> {
    // A data folder that cannot be used is reported in the window.
    let folder = DataFolder::locate().map_or(0, |folder| fingerprint(folder.root()));
    let of_folder = format!("{}.home{folder:x}", config.identifier);
    if std::env::var_os("REPRISE_HOME").is_some_and(|home| !home.is_empty()) {
        if !cfg!(target_os = "linux") {
            return tauri::plugin::Builder::new("any-instances").build();
        }
        config.identifier = of_folder.clone();
    }
    let plugin = tauri_plugin_single_instance::Builder::new().dbus_id(of_folder);
    plugin.callback(|app, _, _| bring_forward(app)).build()
}

/// FNV-1a, since the standard library's hash may change from one build to the next.
fn fingerprint(path: &Path) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    path.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, step)
}

pub fn window(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window("main")
}

pub fn bring_forward(app: &AppHandle) {
    let Some(window) = window(app) else { return };
    // A desktop may refuse any of these calls, and the others still help.
    let _ = (window.show(), window.unminimize(), window.set_focus());
}

/// Brings the window forward on a click on the icon in the Dock.
#[cfg(target_os = "macos")]
pub fn on_run_event(app: &AppHandle, event: RunEvent) {
    if let RunEvent::Reopen { .. } = event {
        bring_forward(app);
    }
}

#[cfg(not(target_os = "macos"))]
pub fn on_run_event(_: &AppHandle, _: RunEvent) {}
