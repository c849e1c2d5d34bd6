//! Codex. PLACEHOLDER

pub(crate) mod items;
