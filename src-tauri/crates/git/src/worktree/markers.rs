//! Detects conflict markers that the work adds.

use bstr::ByteSlice;
use reprise_core::{Failure, FailureKind};

use super::diff::{self, Version};
use crate::command::Git;
use crate::error::{GitError, name_paths};
use crate::objects::Reader;

/// `=======` is left out: alone, it is also how Markdown underlines a heading of seven letters.
const MARKERS: [&[u8]; 2] = [b"<<<<<<<", b">>>>>>>"];
/// With more changed files than this, starting git is cheaper than reading them through libgit2.
const MAX_READ_FILES: usize = 200;

pub fn check(git: &Git, base: &str, tree: &str) -> Result<(), Failure> {
    if git.ask_libgit2(|objects| has_no_markers(&objects, base, tree)) == Some(true) {
        return Ok(());
    }
    let options = ["-r", "-z", "--raw", "-M", "--text", "--no-textconv", "-G^(<<<<<<<|>>>>>>>)"];
    let listing = git.call(&[&["diff-tree"], &options[..], &[base, tree, "--"]].concat()).run()?;
    let mut marked = Vec::new();
    for change in diff::parse(&listing) {
        if count(git, &change.new)? > count(git, &change.old)? && !is_exempt(git, &change.path)? {
            marked.push(change.path);
        }
    }
    if marked.is_empty() {
        return Ok(());
    }
    let reason = format!("Conflict markers are left in {}.", name_paths(&marked));
    Err(Failure::new(FailureKind::Conflict, reason))
}

/// A quick test through libgit2 of whether no changed file contains a marker anywhere.
fn has_no_markers(objects: &Reader, base: &str, tree: &str) -> Option<bool> {
    let changes = objects.changes(base, tree).filter(|changes| changes.len() <= MAX_READ_FILES)?;
    let is_free = |content: Vec<u8>| !MARKERS.iter().any(|marker| content.contains_str(marker));
    let mut files = changes.iter().filter(|change| change.new.is_file());
    Some(files.all(|file| objects.small_blob(&file.new.object).is_some_and(is_free)))
}

fn count(git: &Git, version: &Version) -> Result<usize, GitError> {
    if !version.is_file() {
        return Ok(0);
    }
    let content = git.call(&["cat-file", "blob", &version.object]).run()?;
    let first_words = content.lines().filter_map(|line| line.split_str(" ").next());
    Ok(first_words.filter(|word| MARKERS.contains(word)).count())
}

/// Whether the file has a non-default `conflict-marker-size`, which is git's way to say that it
/// holds such lines on purpose.
fn is_exempt(git: &Git, path: &[u8]) -> Result<bool, GitError> {
    let call = git.call(&["check-attr", "-z", "--stdin", "conflict-marker-size"]);
    let answer = call.input([path, b"\0"].concat()).run()?;
    let size = diff::records(&answer).nth(2).and_then(|size| size.to_str().ok()?.parse().ok());
    Ok(size.is_some_and(|size: u32| size != 7))
}
