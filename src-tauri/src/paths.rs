//! Paths that the user picks or types.

use tauri::WebviewWindow;
use tauri::async_runtime::spawn_blocking;
use tauri_plugin_dialog::DialogExt;

#[tauri::command]
#[specta::specta]
pub async fn pick_folder(window: WebviewWindow, title: String) -> Option<String> {
    let picker = window.dialog().file().set_parent(&window).set_title(title);
    Some(spawn_blocking(|| picker.blocking_pick_folder()).await.ok()??.to_string())
}

#[tauri::command]
#[specta::specta]
pub async fn pick_file(
    window: WebviewWindow,
    title: String,
    folder: Option<String>,
) -> Option<String> {
    let picker = window.dialog().file().set_parent(&window).set_title(title);
    let picker = folder.into_iter().fold(picker, |picker, folder| picker.set_directory(folder));
    Some(spawn_blocking(|| picker.blocking_pick_file()).await.ok()??.to_string())
}

/// Asks where to save a file, suggesting `name`.
#[tauri::command]
#[specta::specta]
pub async fn pick_destination(
    window: WebviewWindow,
    title: String,
    name: String,
) -> Option<String> {
    let picker = window.dialog().file().set_parent(&window).set_title(title).set_file_name(name);
    Some(spawn_blocking(|| picker.blocking_save_file()).await.ok()??.to_string())
}

/// Makes a typed path absolute. A relative one starts at `folder`, or else at the home folder.
#[tauri::command]
#[specta::specta]
pub fn resolve_path(path: String, folder: Option<String>) -> String {
    reprise_host::resolve_typed_path(&path, folder.as_deref())
}
