//! The real window, driven through WebKitWebDriver on a display of its own.

#![cfg(target_os = "linux")]

mod bad_input;
mod driver;
mod notices;
mod pieces;
mod sample;
mod window;
