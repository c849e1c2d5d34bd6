//! What an agent has done so far, read beside it without a lock.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use bstr::ByteSlice;
use reprise_core::{Failure, Time};

use super::diff::{self, Version};
use super::history::Commit;
use super::residue::Residue;
use super::{OpenWorktree, Worktree};

const LARGEST_HASHED_BYTES: u64 = 1 << 20;
const REAL_LINES: usize = 3;
const REAL_WORDS: usize = 8;
/// A line that begins with one of these promises work instead of doing it.
const PROMISES: [&str; 8] =
    ["todo", "wip", "fixme", "tbd", "xxx", "placeholder", "stub", "unimplemented"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// The task's own, oldest first, each as "abc1234 subject".
    pub commits: Vec<String>,
    /// The paths with changes that are not committed.
    pub parked: Vec<String>,
    /// The newest of `commits` that was made in time and is more than a placeholder.
    pub real_commit: Option<String>,
}

impl Worktree {
    /// Only a commit made at or after `since` can be the real one.
    pub fn survey(&self, since: Option<Time>) -> Result<Survey, Failure> {
        let open = self.open()?;
        let status = open.status()?;
        let mut history = open.history(status.head.as_ref().unwrap_or(&open.state.base))?;
        if history.commits.is_empty() && !status.on_task_branch {
            history = open.left_on_branch(&history.head)?.unwrap_or(history);
        }
        let residue = open.residue(&history.base)?;
        let line = |commit: &Commit| format!("{:.7} {}", commit.id, commit.subject);
        let mut survey =
            Survey { commits: history.commits.iter().map(line).collect(), ..Survey::default() };
        for entry in residue.sift(&status) {
            if !residue.was_touched(&entry.path)
                || open.are_edits(&history.head, std::slice::from_ref(&entry), &residue)?
            {
                survey.parked.push(entry.path.to_str_lossy().into());
            }
        }
        let in_time =
            |commit: &&Commit| since.is_none_or(|since| since < Time::from(commit.made_before()));
        for commit in history.commits.iter().rev().filter(in_time) {
            if open.is_real(commit, &residue)? {
                survey.real_commit = Some(line(commit));
                break;
            }
        }
        Ok(survey)
    }

    /// A number that changes when HEAD or a file's content does, and whether there is neither a
    /// commit nor an edit since the base. `None` if git cannot tell.
    pub fn fingerprint(&self) -> Option<(u64, bool)> {
        let open = self.open().ok()?;
        let status = open.status().ok()?;
        let base = &open.state.base;
        let residue = open.residue(base).ok()?;
        let mut entries = residue.sift(&status);
        // Staging a file moves it in git's listing.
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut hasher = DefaultHasher::new();
        status.head.hash(&mut hasher);
        for entry in &entries {
            entry.path.hash(&mut hasher);
            hash_content(&self.path.join(entry.path.to_path_lossy()), &mut hasher);
        }
        let untouched = status.head.as_ref() == Some(base)
            && entries.iter().all(|entry| residue.was_touched(&entry.path))
            && !open.are_edits(base, &entries, &residue).ok()?;
        Some((hasher.finish(), untouched))
    }
}

impl OpenWorktree<'_> {
    /// It replaces a line, changes a binary file, or has some substance in all.
    fn is_real(&self, commit: &Commit, residue: &Residue) -> Result<bool, Failure> {
        let [parent] = &commit.parents[..] else { return Ok(false) };
        let (mut lines, mut words) = (0, 0);
        for change in diff::between(&self.git, parent, &commit.id)? {
            if residue.explains(&self.git, &change)? {
                continue;
            }
            let (old, new) = (self.content(&change.old)?, self.content(&change.new)?);
            if old != new && new.contains(&0) {
                return Ok(true);
            }
            let (old, new) = (substance(&old), substance(&new));
            if !old.is_subset(&new) && !new.is_subset(&old) {
                return Ok(true);
            }
            for line in old.symmetric_difference(&new) {
                lines += 1;
                words += words_of(line).count();
            }
            if lines >= REAL_LINES || words >= REAL_WORDS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn content(&self, version: &Version) -> Result<Vec<u8>, Failure> {
        if !version.is_file() {
            return Ok(Vec::new());
        }
        Ok(self.git.call(&["cat-file", "blob", &version.object]).run()?)
    }
}

/// The lines that say something, with their spacing evened out.
fn substance(content: &[u8]) -> HashSet<String> {
    let says_something = |line: &&str| {
        words_of(line).next().is_some_and(|first| !PROMISES.contains(&&*first.to_lowercase()))
    };
    let text = content.to_str_lossy();
    let lines = text.lines().filter(says_something);
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn hash_content(path: &Path, hasher: &mut DefaultHasher) {
    let Ok(found) = fs::symlink_metadata(path) else { return };
    if found.is_symlink() {
        fs::read_link(path).ok().hash(hasher);
    } else if found.is_file() && found.len() <= LARGEST_HASHED_BYTES {
        fs::read(path).ok().hash(hasher);
    } else {
        (found.len(), found.modified().ok()).hash(hasher);
    }
}
