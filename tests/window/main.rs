//! The real window, driven through WebKitWebDriver on a display of its own.

#![cfg(target_os = "linux")]

mod accessibility;
mod agents;
mod bad_input;
mod browser;
mod confinement;
mod controls;
mod desktop;
mod driver;
mod health;
mod keyboard;
mod kubernetes;
mod landing;
mod morning;
mod new_piece;
mod night;
mod notices;
mod piece_views;
mod pieces;
mod planning;
mod pull_request;
mod review;
mod sample;
mod steering;
mod transcripts;
mod truth;
mod typed_work;
mod window;
