//! The web view stays on our page, and links open in the browser.

use reprise_core::{Code, Refusal};
use tauri::plugin::{Builder, TauriPlugin};
use tauri::{Url, Wry};

/// Keeps the web view on our own page, whatever link is dropped on it or opened from its menu.
pub fn guard() -> TauriPlugin<Wry> {
    Builder::new("navigation-guard").on_navigation(|_, url| is_own_page(url)).build()
}

fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri"
        || url.host_str() == Some("tauri.localhost")
        || (tauri::is_dev() && url.host_str() == Some("localhost"))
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
}
