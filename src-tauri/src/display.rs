//! Gives a readable refusal where no window can open.

use reprise_core::{Code, Refusal};

/// Tauri panics without a display, so ask GTK first.
#[cfg(target_os = "linux")]
pub fn check() -> Result<(), Refusal> {
    gtk::init().map_err(|_| {
        let named = ["WAYLAND_DISPLAY", "DISPLAY"].into_iter().find_map(|variable| {
            let display = std::env::var(variable).ok().filter(|display| !display.is_empty())?;
            Some(format!("the display `{display}` that {variable} names does not answer"))
        });
        no_window(named.as_deref().unwrap_or("there is no display"))
    })
}

#[cfg(not(target_os = "linux"))]
pub fn check() -> Result<(), Refusal> {
    Ok(())
}

pub fn no_window(cause: &str) -> Refusal {
    Refusal::new(Code::BadUsage, format!("Reprise cannot open its window: {cause}.")).hint(
        "Start it from a desktop session, or use the `reprise` command, which needs no display: \
         `reprise --help`.",
    )
}
