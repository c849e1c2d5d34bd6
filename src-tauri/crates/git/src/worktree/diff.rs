//! Git's raw diff format. Paths stay bytes, since a file's name need not be UTF-8.

use std::collections::HashMap;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::command::Git;
use crate::error::GitError;

/// The options that produce the format that `parse` reads.
pub const RAW: [&str; 5] = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];

/// A path's mode and object in some tree. Both are zeros where the path is absent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub mode: String,
    pub object: String,
}

impl Version {
    /// Returns the version of a missing file, in the same object format as this one.
    pub fn absent(&self) -> Self {
        Self { mode: "000000".into(), object: "0".repeat(self.object.len()) }
    }

    pub fn is_absent(&self) -> bool {
        self.mode == "000000"
    }

    pub fn is_repository(&self) -> bool {
        self.mode == "160000"
    }

    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub path: Vec<u8>,
    pub old: Version,
    pub new: Version,
}

impl Change {
    pub fn reversed(self) -> Self {
        Self { path: self.path, old: self.new, new: self.old }
    }
}

/// Parses the output of `ls-tree` or `ls-files --stage`, which have the object in different fields.
pub fn versions(listing: &[u8], object_field: usize) -> HashMap<Vec<u8>, Version> {
    let entry = |record: &[u8]| {
        let (header, path) = record.split_once_str("\t")?;
        let field = |at| Some(header.to_str().ok()?.split(' ').nth(at)?.to_owned());
        Some((path.to_vec(), Version { mode: field(0)?, object: field(object_field)? }))
    };
    records(listing).filter_map(entry).collect()
}

/// Splits output whose records end with a NUL.
pub fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split_str("\0").filter(|record| !record.is_empty())
}

pub fn parse(listing: &[u8]) -> Vec<Change> {
    let mut records = records(listing);
    let next = || {
        let header = records.next()?.strip_prefix(b":")?.to_str().ok()?;
        let fields: Vec<_> = header.split(' ').collect();
        let [old_mode, new_mode, old, new, status] = fields[..] else { return None };
        let renamed = status.starts_with(['R', 'C']);
        Some(Change {
            path: records.nth(usize::from(renamed))?.to_vec(),
            old: Version { mode: old_mode.into(), object: old.into() },
            new: Version { mode: new_mode.into(), object: new.into() },
        })
    };
    std::iter::from_fn(next).collect()
}

pub fn between(git: &Git, from: &str, to: &str) -> Result<Vec<Change>, GitError> {
    if from == to {
        return Ok(Vec::new());
    }
    if let Some(changes) = git.ask_libgit2(|objects| objects.changes(from, to)) {
        return Ok(changes);
    }
    Ok(parse(&git.call(&[&["diff-tree"], &RAW[..], &[from, to, "--"]].concat()).run()?))
}

pub fn paths(changes: Vec<Change>) -> Vec<Vec<u8>> {
    changes.into_iter().map(|change| change.path).collect()
}
