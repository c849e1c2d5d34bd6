//! Classifies `core.hooksPath`. Git resolves a relative path from the worktree that it runs in.

use std::path::{Component, Path};

#[derive(Debug, PartialEq, Eq)]
pub enum Hooks {
    /// The path leads to the same folder from every worktree.
    Shared,
    /// The path is a folder in the work tree, as with husky.
    InCheckout,
    /// The path leads into `.git` or above the checkout, so it works only from the user's checkout.
    BesideCheckout,
}

impl Hooks {
    pub fn at(setting: &str) -> Self {
        let mut parts = Path::new(setting).components().filter(|part| *part != Component::CurDir);
        match parts.next() {
            _ if setting.starts_with(['~', '%']) => Self::Shared,
            Some(Component::Normal(first)) if first == ".git" => Self::BesideCheckout,
            Some(Component::Normal(_)) if parts.all(|part| part != Component::ParentDir) => {
                Self::InCheckout
            }
            Some(Component::Normal(_) | Component::ParentDir) => Self::BesideCheckout,
            _ => Self::Shared,
        }
    }
}
