//! Where `core.hooksPath` leads. A relative one starts from whichever worktree git runs in.

use std::path::{Component, Path};

#[derive(Debug, PartialEq, Eq)]
pub enum Hooks {
    /// The same from every worktree.
    Shared,
    /// A folder of the work tree, as with husky.
    InCheckout,
    /// In `.git` or above the checkout, and so found from there alone.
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
