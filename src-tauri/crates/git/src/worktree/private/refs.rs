//! Refs in the plain files of a private git folder, whatever format the user's repository has.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::files;

/// The object of each ref, by its full name.
pub type Refs = BTreeMap<String, String>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Head {
    On(String),
    Detached(String),
}

impl Head {
    pub fn read(folder: &Path) -> Option<Self> {
        let text = files::text(folder, "HEAD")?;
        match text.trim().strip_prefix("ref: ") {
            Some(branch) => Some(Self::On(branch.to_owned())),
            None => is_id(text.trim()).then(|| Self::Detached(text.trim().to_owned())),
        }
    }

    pub fn text(&self) -> String {
        match self {
            Self::On(branch) => format!("ref: {branch}\n"),
            Self::Detached(commit) => format!("{commit}\n"),
        }
    }

    /// Returns `None` on a branch that has no commit yet.
    pub fn commit<'a>(&'a self, refs: &'a Refs) -> Option<&'a String> {
        match self {
            Self::On(branch) => refs.get(branch),
            Self::Detached(commit) => Some(commit),
        }
    }
}

pub fn is_id(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Parses lines that each hold an id and a ref's name.
pub fn parse(listing: &str) -> Refs {
    let pairs = listing.lines().filter_map(|line| line.split_once(' ')).filter(|(id, _)| is_id(id));
    pairs.map(|(id, name)| (name.to_owned(), id.to_owned())).collect()
}

pub fn packed(refs: &Refs) -> String {
    refs.iter().map(|(name, id)| format!("{id} {name}\n")).collect()
}

pub fn read(folder: &Path) -> Refs {
    let mut refs = parse(&files::text(folder, "packed-refs").unwrap_or_default());
    for file in files::beneath(folder, Path::new("refs")) {
        let name = file.to_string_lossy().into_owned();
        let id =
            files::text(folder, &name).filter(|id| is_id(id.trim()) && !name.ends_with(".lock"));
        refs.extend(id.map(|id| (name, id.trim().to_owned())));
    }
    refs
}
