//! What the window needs from the desktop: a display, pickers and the browser.

use std::path::{Path, PathBuf};

use reprise_core::{Code, Refusal};
use tauri::async_runtime::spawn_blocking;
use tauri::plugin::{Builder, TauriPlugin};
use tauri::{Url, WebviewWindow, Wry};
use tauri_plugin_dialog::DialogExt;

/// Tauri panics without a display, so ask GTK first.
#[cfg(target_os = "linux")]
pub fn check_display() -> Result<(), Refusal> {
    gtk::init().map_err(|_| {
        let named = ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find_map(|variable| {
            let display = std::env::var(variable).ok().filter(|display| !display.is_empty())?;
            Some(format!("the display `{display}` that {variable} names does not answer"))
        });
        no_window(named.as_deref().unwrap_or("there is no display"))
    })
}

#[cfg(not(target_os = "linux"))]
pub fn check_display() -> Result<(), Refusal> {
    Ok(())
}

pub fn no_window(cause: &str) -> Refusal {
    Refusal::new(Code::BadUsage, format!("Reprise cannot open its window: {cause}.")).hint(
        "Start it from a desktop session, or use the `reprise` command, which needs no display: \
         `reprise --help`.",
    )
}

/// Keeps the web view on our own page, whatever link is dropped on it or opened from its menu.
pub fn navigation_guard() -> TauriPlugin<Wry> {
    Builder::new("navigation-guard").on_navigation(|_, url| is_own_page(url)).build()
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri"
        || url.host_str() == Some("tauri.localhost")
        || (tauri::is_dev() && url.host_str() == Some("localhost"))
}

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

#[tauri::command]
#[specta::specta]
pub async fn open_link(url: String) -> Result<(), Refusal> {
    tauri_plugin_opener::open_url(web_address(&url)?, None::<&str>).map_err(|error| {
        Refusal::new(Code::Internal, format!("The browser could not be opened: {error}."))
            .hint(format!("Open {url} by hand."))
    })
}

fn web_address(text: &str) -> Result<Url, Refusal> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Refusal::new(Code::BadUsage, format!("`{text}` is not a web address."))
            .hint("Only http and https links open from here.")
    })
}

/// A path as typed, made absolute: `~` is the home folder, and a relative one starts at `from`.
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
    fn only_web_links_reach_the_browser() {
        assert!(web_address("https://example.com/a?b").is_ok());
        for text in ["file:///notes.txt", "javascript:void(0)", "mailto:a@example.com", "a.md", ""]
        {
            assert_eq!(web_address(text).unwrap_err().code, Code::BadUsage, "{text}");
        }
    }

    #[test]
    fn the_web_view_stays_on_our_page() {
        let is_own = |text| is_own_page(&Url::parse(text).unwrap());
        assert!(is_own("tauri://localhost/") && is_own("http://tauri.localhost/"));
        assert!(!is_own("https://example.com/") && !is_own("file:///notes.txt"));
    }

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
