//! The status of a worktree, from one `git status` that writes nothing.

use bstr::ByteSlice;
use reprise_core::Failure;

use super::OpenWorktree;
use super::diff::records;
use crate::branch::full_name;

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// `None` on a branch with no commit.
    pub head: Option<String>,
    pub on_task_branch: bool,
    pub entries: Vec<Entry>,
    /// The files and folders that an ignore rule names. A folder stands for all that is in it.
    pub ignored: Vec<Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub path: Vec<u8>,
    pub untracked: bool,
    pub ignored: bool,
    pub unmerged: bool,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The work tree differs from the index.
    pub unstaged: bool,
    pub deleted: bool,
    /// A submodule if tracked, else a repository that someone made in the work tree.
    pub repository: bool,
}

/// A git command that can stop half way and wait to be continued or aborted.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Operation {
    Am,
    CherryPick,
    Merge,
    Rebase,
    Revert,
}

impl Status {
    pub fn unmerged(&self) -> Vec<&[u8]> {
        self.entries.iter().filter(|entry| entry.unmerged).map(|entry| &*entry.path).collect()
    }
}

impl OpenWorktree<'_> {
    pub fn status(&self) -> Result<Status, Failure> {
        let mut status = self.status_with(&["--ignored=matching"])?;
        let ignored = status.entries.extract_if(.., |entry| entry.ignored);
        status.ignored = ignored.map(|entry| entry.path).collect();
        Ok(status)
    }

    pub fn status_with(&self, options: &[&str]) -> Result<Status, Failure> {
        let always = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        ];
        let listing = self.git.call(&[&always, options].concat()).run()?;
        let mut status = Status::default();
        for record in records(&listing) {
            if let Some(head) = record.strip_prefix(b"# branch.oid ") {
                status.head = (head != b"(initial)").then(|| head.to_str_lossy().into());
            } else if let Some(branch) = record.strip_prefix(b"# branch.head ") {
                status.on_task_branch = full_name(&branch.to_str_lossy()) == self.handle.task_ref;
            } else {
                status.entries.extend(parse_entry(record));
            }
        }
        Ok(status)
    }

    /// Returns the git command that was begun here and neither finished nor aborted.
    pub fn half_done(&self) -> Result<Option<Operation>, Failure> {
        let signs = [
            ("rebase-merge", Operation::Rebase),
            ("rebase-apply/applying", Operation::Am),
            ("rebase-apply", Operation::Rebase),
            ("MERGE_HEAD", Operation::Merge),
            ("REVERT_HEAD", Operation::Revert),
            ("CHERRY_PICK_HEAD", Operation::CherryPick),
            ("sequencer", Operation::CherryPick),
        ];
        let reftable = self.admin.git_file("reftable").exists();
        for (sign, operation) in signs {
            let in_reftable = reftable && matches!(sign, "REVERT_HEAD" | "CHERRY_PICK_HEAD");
            if self.admin.git_file(sign).exists()
                || (in_reftable && self.git.commit_of(sign)?.is_some())
            {
                return Ok(Some(operation));
            }
        }
        Ok(None)
    }
}

fn parse_entry(record: &[u8]) -> Option<Entry> {
    let (field_count, work_tree_mode) = match record.first()? {
        b'1' => (9, 5),
        b'u' => (11, 6),
        b'?' | b'!' => {
            let path = record.get(2..)?;
            return Some(Entry {
                path: path.strip_suffix(b"/").unwrap_or(path).to_vec(),
                untracked: true,
                ignored: record[0] == b'!',
                unstaged: true,
                repository: path.ends_with(b"/"),
                ..Entry::default()
            });
        }
        _ => return None,
    };
    let fields: Vec<_> = record.splitn_str(field_count, " ").collect();
    let path = fields.get(field_count - 1)?.to_vec();
    Some(Entry {
        path,
        untracked: false,
        ignored: false,
        unmerged: fields[0] == b"u",
        staged: !fields[1].starts_with(b"."),
        unstaged: !fields[1].ends_with(b"."),
        deleted: fields[work_tree_mode] == b"000000",
        repository: fields[work_tree_mode] == b"160000",
    })
}
