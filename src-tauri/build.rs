//! Builds the UI when it is stale, so that `cargo build` alone makes the whole app.

use std::fs::{self, File};
use std::path::Path;
use std::process::{self, Command};
use std::time::SystemTime;

const PACKAGE_LOCK: &str = "ui/package-lock.json";
const INSTALLED: &str = "ui/node_modules/.package-lock.json";
const BUILT: &str = "ui/dist/index.html";
const BUILD_LOCK: &str = "gen/ui.lock";
const SOURCES: [&str; 5] =
    ["ui/src", "ui/index.html", "ui/vite.config.ts", "icons/icon.svg", PACKAGE_LOCK];

fn main() {
    // `tauri dev` serves the UI itself, but the command embeds the folder and so needs one.
    let built = if is_tauri_dev() {
        fs::create_dir_all("ui/dist").map_err(|error| error.to_string())
    } else {
        build_ui()
    };
    if let Err(message) = built {
        eprintln!("{message}");
        process::exit(1);
    }
    link_debug_command_at_fixed_address();
    #[cfg(feature = "desktop")]
    tauri_build::build();
}

fn is_tauri_dev() -> bool {
    cfg!(feature = "desktop") && !cfg!(feature = "custom-protocol")
}

/// A debug build of the command has so many addresses to relocate that this takes half of its start,
/// and the tests start it many thousands of times. A release stays position-independent.
fn link_debug_command_at_fixed_address() {
    let is = |name: &str, value: &str| std::env::var(name).is_ok_and(|it| it == value);
    if is("PROFILE", "debug")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
    {
        println!("cargo:rustc-link-arg-bin=reprise=-no-pie");
    }
}

fn build_ui() -> Result<(), String> {
    for path in SOURCES.iter().chain([&BUILT]) {
        println!("cargo:rerun-if-changed={path}");
    }
    let _lock = lock_ui_build().map_err(|error| format!("Cannot lock {BUILD_LOCK}: {error}."))?;
    let edited = SOURCES.iter().filter_map(last_change).max().ok_or("The folder ui is missing.")?;
    if last_change(BUILT) >= Some(edited) {
        return Ok(());
    }
    if last_change(INSTALLED) < last_change(PACKAGE_LOCK) {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(&["run", "build"])?;
    // Cargo would take a file written during this script for a change, and build again.
    File::options()
        .write(true)
        .open(BUILT)
        .and_then(|file| file.set_modified(edited))
        .map_err(|error| format!("Cannot date {BUILT}: {error}."))
}

/// Takes a lock, because a build for two targets runs this script twice at once, and Vite refuses
/// to run twice.
fn lock_ui_build() -> std::io::Result<File> {
    fs::create_dir_all("gen")?;
    let file = File::create(BUILD_LOCK)?;
    file.lock()?;
    Ok(file)
}

fn last_change(path: impl AsRef<Path>) -> Option<SystemTime> {
    let own = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok();
    let children = fs::read_dir(&path).into_iter().flatten().flatten();
    children.filter_map(|child| last_change(child.path())).chain(own).max()
}

fn npm(arguments: &[&str]) -> Result<(), String> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program)
        .args(arguments)
        .current_dir("ui")
        // Cargo reads this script's stdout as instructions.
        .stdout(std::io::stderr())
        .status()
        .map_err(|error| {
            format!(
                "Cannot run npm, which builds the window: {error}. Install Node.js 20.19 or later."
            )
        })?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("`npm {}` failed in ui: {status}.", arguments.join(" ")))
    }
}
