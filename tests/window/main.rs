//! The real window, driven through WebKitWebDriver on a display of its own.

#![cfg(target_os = "linux")]

mod bad_input;
mod controls;
mod driver;
mod health;
mod notices;
mod pieces;
mod sample;
mod steering;
mod window;
