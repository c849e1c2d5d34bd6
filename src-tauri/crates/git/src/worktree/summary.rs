//! Summarises what an agent has done so far. It takes no lock, so the agent can keep running.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use bstr::ByteSlice;
use reprise_core::{Failure, Time};

use super::diff::{self, Version};
use super::history::Commit;
use super::setup_output::SetupOutput;
use super::{OpenWorktree, Worktree};

const MAX_HASHED_BYTES: u64 = 1 << 20;
const REAL_LINES: usize = 3;
const REAL_WORDS: usize = 8;
/// A line that begins with one of these words is a placeholder, and does not count as work.
const PLACEHOLDERS: [&str; 8] =
    ["todo", "wip", "fixme", "tbd", "xxx", "placeholder", "stub", "unimplemented"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorkSummary {
    /// The task's own commits, oldest first, each as "abc1234 subject".
    pub commits: Vec<String>,
    /// The paths with changes that are not committed.
    pub uncommitted: Vec<String>,
    /// The newest of `commits` that was made in time and is more than a placeholder.
    pub real_commit: Option<String>,
}

impl Worktree {
    /// Summarises the work. Only a commit made at or after `since` can be the `real_commit`.
    pub fn work_summary(&self, since: Option<Time>) -> Result<WorkSummary, Failure> {
        let open = self.open()?;
        let status = open.status()?;
        let mut history = open.history(status.head.as_ref().unwrap_or(&open.state.base))?;
        if history.commits.is_empty() && !status.on_task_branch {
            history = open.left_on_branch(&history.head)?.unwrap_or(history);
        }
        let setup_output = open.setup_output(&history.base)?;
        let line = |commit: &Commit| format!("{:.7} {}", commit.id, commit.subject);
        let mut summary = WorkSummary {
            commits: history.commits.iter().map(line).collect(),
            ..WorkSummary::default()
        };
        for entry in setup_output.possible_work(&status) {
            if !setup_output.was_edited(&entry.path)
                || open.are_edits(&history.head, std::slice::from_ref(&entry), &setup_output)?
            {
                summary.uncommitted.push(entry.path.to_str_lossy().into());
            }
        }
        let in_time =
            |commit: &&Commit| since.is_none_or(|since| since < Time::from(commit.made_before()));
        for commit in history.commits.iter().rev().filter(in_time) {
            if open.is_real(commit, &setup_output)? {
                summary.real_commit = Some(line(commit));
                break;
            }
        }
        Ok(summary)
    }

    /// Returns a hash that changes when HEAD or a file's content does, and whether the worktree has
    /// neither a commit nor an edit since its base. Returns `None` if git cannot tell.
    pub fn fingerprint(&self) -> Option<(u64, bool)> {
        let open = self.open().ok()?;
        let status = open.status().ok()?;
        let base = &open.state.base;
        let setup_output = open.setup_output(base).ok()?;
        let mut entries = setup_output.possible_work(&status);
        // Staging a file moves it in git's listing.
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut hasher = DefaultHasher::new();
        status.head.hash(&mut hasher);
        for entry in &entries {
            entry.path.hash(&mut hasher);
            hash_content(&self.path.join(entry.path.to_path_lossy()), &mut hasher);
        }
        let untouched = status.head.as_ref() == Some(base)
            && entries.iter().all(|entry| setup_output.was_edited(&entry.path))
            && !open.are_edits(base, &entries, &setup_output).ok()?;
        Some((hasher.finish(), untouched))
    }
}

impl OpenWorktree<'_> {
    /// Whether the commit is more than a placeholder: it replaces a line, changes a binary file, or
    /// adds or removes enough lines or words.
    fn is_real(&self, commit: &Commit, setup_output: &SetupOutput) -> Result<bool, Failure> {
        let [parent] = &commit.parents[..] else { return Ok(false) };
        let (mut lines, mut words) = (0, 0);
        for change in diff::between(&self.git, parent, &commit.id)? {
            if setup_output.accounts_for(&self.git, &change)? {
                continue;
            }
            let (old, new) = (self.content(&change.old)?, self.content(&change.new)?);
            if old != new && new.contains(&0) {
                return Ok(true);
            }
            let (old, new) = (meaningful_lines(&old), meaningful_lines(&new));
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

/// Returns the lines that are neither blank nor placeholders, with their spacing normalised.
fn meaningful_lines(content: &[u8]) -> HashSet<String> {
    let is_meaningful = |line: &&str| {
        words_of(line).next().is_some_and(|first| !PLACEHOLDERS.contains(&&*first.to_lowercase()))
    };
    let text = content.to_str_lossy();
    let lines = text.lines().filter(is_meaningful);
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn words_of(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub(super) fn hash_content(path: &Path, hasher: &mut DefaultHasher) {
    let Ok(found) = fs::symlink_metadata(path) else { return };
    if found.is_symlink() {
        fs::read_link(path).ok().hash(hasher);
    } else if found.is_file() && found.len() <= MAX_HASHED_BYTES {
        fs::read(path).ok().hash(hasher);
    } else {
        (found.len(), found.modified().ok()).hash(hasher);
    }
}
