//! The piece file: TOML in, a checked [`PieceSpec`] out, and back again.
//!
//! This crate knows the file's syntax and where things stand in it. What makes a piece valid is
//! decided by [`PieceSpec::checked`].

mod export;
mod fault;
mod field;
mod piece;
mod syntax;
mod text;

use std::path::Path;

pub use export::export;
use reprise_core::Refusal;
use reprise_core::spec::PieceSpec;

/// Accepts the file whole, or refuses it with the line and the cause.
pub fn read(path: &Path) -> Result<PieceSpec, Refusal> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    text::load(path)
        .and_then(|text| piece::parse(&text::normalise(&text), &stem))
        .map_err(|fault| fault.in_file(&path.to_string_lossy()))
}

/// Like [`read`], for text that is at hand. `default_name` also stands for the file in a refusal.
pub fn parse(text: &str, default_name: &str) -> Result<PieceSpec, Refusal> {
    text::check_size(text.len() as u64)
        .and_then(|()| piece::parse(&text::normalise(text), default_name))
        .map_err(|fault| fault.in_file(default_name))
}
