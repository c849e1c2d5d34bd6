//! Applies an edit of a file to another version of that file.
//!
//! A usual three-way merge, like git's, also rejects edits that are merely adjacent, such as two
//! lines appended one after the other. Here only edits of the same lines conflict, so no library's
//! merge fits.

use std::ops::Range;

use bstr::ByteSlice;
use git2::{DiffOptions, Patch};
use reprise_core::Failure;

use super::diff::{Change, Version};
use crate::command::Git;

/// The result of applying each hunk of an edit that does not conflict.
pub struct Applied {
    pub text: Vec<u8>,
    pub conflicts: bool,
}

/// The replacement of a range of lines in the older text.
struct Hunk<'a> {
    old: Range<usize>,
    new: Vec<&'a [u8]>,
}

/// Applies the change to `onto`. Returns `None` on a conflict.
pub fn apply(git: &Git, change: &Change, onto: &Version) -> Result<Option<Version>, Failure> {
    if onto.object == change.old.object {
        return Ok(Some(change.new.clone()));
    }
    if onto.object == change.new.object {
        return Ok(Some(onto.clone()));
    }
    let Some([old, new, text]) = texts(git, [&change.old, &change.new, onto])? else {
        return Ok(None);
    };
    let Applied { text, conflicts: false } = apply_edit(&old, &new, &text)? else {
        return Ok(None);
    };
    Ok(Some(Version { mode: mode_after(change, onto), object: store(git, text)? }))
}

pub fn mode_after(change: &Change, onto: &Version) -> String {
    if onto.mode == change.old.mode { &change.new.mode } else { &onto.mode }.clone()
}

/// Reads the versions' contents. Returns `None` unless all are text files.
pub fn texts<const N: usize>(
    git: &Git,
    versions: [&Version; N],
) -> Result<Option<[Vec<u8>; N]>, Failure> {
    let mut texts = Vec::new();
    for Version { object, .. } in versions.into_iter().take_while(|it| it.is_file()) {
        let read = || git.call(&["cat-file", "blob", object]).run();
        let text = git.ask_libgit2(|objects| objects.small_blob(object)).map_or_else(read, Ok)?;
        texts.extend(Some(text).filter(|text| !text.contains(&0)));
    }
    Ok(texts.try_into().ok())
}

pub fn store(git: &Git, text: Vec<u8>) -> Result<String, Failure> {
    Ok(git
        .call(&["hash-object", "-w", "--no-filters", "--stdin"])
        .writing_objects(1)
        .input(text)
        .text()?)
}

/// Applies the edit from `old` to `new` to `onto`, which is another edit of `old`.
pub fn apply_edit(old: &[u8], new: &[u8], onto: &[u8]) -> Result<Applied, Failure> {
    let (theirs, mut all, mut conflicts) = (hunks(old, onto)?, Vec::new(), false);
    for hunk in hunks(old, new)? {
        let is_made = |other: &Hunk| {
            let adds_too = || other.new.starts_with(&hunk.new) || other.new.ends_with(&hunk.new);
            other.old == hunk.old && (other.new == hunk.new || (hunk.old.is_empty() && adds_too()))
        };
        let overlaps =
            |other: &Hunk| other.old.start < hunk.old.end && hunk.old.start < other.old.end;
        if theirs.iter().any(is_made) {
            continue;
        }
        if theirs.iter().any(overlaps) {
            conflicts = true;
        } else {
            all.push(hunk);
        }
    }
    all.extend(theirs);
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));

    let (old, mut lines, mut at) = (lines_of(old), Vec::new(), 0);
    for hunk in all {
        lines.extend(&old[at..hunk.old.start]);
        lines.extend(hunk.new);
        at = hunk.old.end;
    }
    lines.extend(&old[at..]);
    let mut text = Vec::new();
    for line in lines {
        if text.last().is_some_and(|last| *last != b'\n') {
            text.push(b'\n');
        }
        text.extend_from_slice(line);
    }
    Ok(Applied { text, conflicts })
}

/// How many lines have to be removed or added to get from one text to the other.
pub fn distance(one: &[u8], other: &[u8]) -> Result<usize, Failure> {
    Ok(hunks(one, other)?.iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum())
}

fn hunks<'a>(old: &[u8], new: &'a [u8]) -> Result<Vec<Hunk<'a>>, Failure> {
    let lines = lines_of(new);
    // A diff counts from one, and places an empty range at the line before it.
    let range = |start: u32, count: u32| {
        let start = (start - u32::from(count > 0)) as usize;
        start..start + count as usize
    };
    let compare = || {
        let mut options = DiffOptions::new();
        options.context_lines(0).force_text(true);
        let patch = Patch::from_buffers(old, None, new, None, Some(&mut options))?;
        let hunk = |at| {
            let (hunk, _) = patch.hunk(at)?;
            let new = lines[range(hunk.new_start(), hunk.new_lines())].to_vec();
            Ok(Hunk { old: range(hunk.old_start(), hunk.old_lines()), new })
        };
        (0..patch.num_hunks()).map(hunk).collect::<Result<Vec<_>, git2::Error>>()
    };
    compare().map_err(|error| Failure::unexplained(format!("A diff failed: {error}.")))
}

fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    text.lines_with_terminator().collect()
}
