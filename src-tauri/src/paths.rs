//! Paths that the user picks or types.

use std::path::{Path, PathBuf};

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
    resolve(&path, folder.as_deref().map(Path::new))
}

/// Makes a typed path absolute. `~` is the home folder, and a relative path starts at `from`.
pub fn resolve(typed: &str, from: Option<&Path>) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    let path = match Path::new(typed).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => from.unwrap_or(&home).join(typed),
    };
    path.components().collect::<PathBuf>().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_path_becomes_absolute() {
        let home = std::env::home_dir().unwrap();
        let project = home.join("project");
        let resolved = |typed| PathBuf::from(resolve(typed, Some(&project)));
        assert_eq!(resolved("~/code"), home.join("code"));
        assert_eq!(resolved("./piece.toml"), project.join("piece.toml"));
        assert_eq!(resolved(home.to_str().unwrap()), home);
    }
}
