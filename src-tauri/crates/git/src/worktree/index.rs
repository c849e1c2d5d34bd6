//! Builds trees in an index: the worktree's own, or a temporary one that disturbs nothing.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use reprise_core::Failure;
use tempfile::TempDir;

use super::OpenWorktree;
use super::diff::{self, Change, Version};
use super::setup_output::SetupOutput;
use super::status::Entry;
use crate::command::{Call, Git};
use crate::error::could_not;

const WRITE_TREE: [&str; 2] = ["write-tree", "--missing-ok"];

pub struct Index<'a> {
    git: &'a Git,
    /// The folder that holds a temporary index. `None` for the worktree's own index.
    folder: Option<TempDir>,
}

impl OpenWorktree<'_> {
    pub fn own_index(&self) -> Index<'_> {
        Index { git: &self.git, folder: None }
    }

    pub fn empty_index(&self) -> Result<Index<'_>, Failure> {
        Ok(Index { git: &self.git, folder: Some(self.admin.temporary_folder()?) })
    }

    pub fn copy_of_index(&self) -> Result<Index<'_>, Failure> {
        let folder = self.admin.temporary_folder()?;
        let own = self.admin.git_file("index");
        match copy_with_time(&own, &file_in(folder.path())) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            copied => copied.map_err(could_not("copy", &own))?,
        }
        Ok(Index { git: &self.git, folder: Some(folder) })
    }
}

impl Index<'_> {
    fn call(&self, args: &[&str]) -> Call<'_> {
        let call = self.git.call(args);
        match &self.folder {
            // Nothing but these commands reads a temporary index, so it needs no checksum.
            Some(folder) => {
                call.env("GIT_INDEX_FILE", file_in(folder.path())).setting("index.skipHash=true")
            }
            None => call,
        }
    }

    fn run_batch(
        &self,
        args: &[&str],
        records: impl Iterator<Item = Vec<u8>>,
    ) -> Result<(), Failure> {
        let records = Vec::from_iter(records);
        if !records.is_empty() {
            let input = [records.join(&0), vec![0]].concat();
            self.call(args).writing_objects(records.len()).input(input).run()?;
        }
        Ok(())
    }

    /// Stages these paths as they are in the work tree. Unlike `git add --all`, it never reads
    /// setup output, so no secret reaches the object store.
    pub fn stage(&self, entries: &[Entry]) -> Result<(), Failure> {
        let paths = |deleted| {
            let wanted = move |entry: &&Entry| entry.unstaged && entry.deleted == deleted;
            entries.iter().filter(wanted).map(|entry| entry.path.clone())
        };
        self.run_batch(&["update-index", "--force-remove", "-z", "--stdin"], paths(true))?;
        self.add(paths(false))
    }

    pub fn add(&self, paths: impl Iterator<Item = Vec<u8>>) -> Result<(), Failure> {
        self.run_batch(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths)
    }

    pub fn set<'v>(
        &self,
        versions: impl Iterator<Item = (&'v [u8], &'v Version)>,
    ) -> Result<(), Failure> {
        let record = |(path, version): (&[u8], &Version)| {
            [format!("{} {}\t", version.mode, version.object).as_bytes(), path].concat()
        };
        self.run_batch(&["update-index", "-z", "--index-info"], versions.map(record))
    }

    /// Sets or clears a flag of these entries, with an option of `git update-index`.
    pub fn set_flag(
        &self,
        option: &str,
        paths: impl Iterator<Item = Vec<u8>>,
    ) -> Result<(), Failure> {
        self.run_batch(&["update-index", option, "-z", "--stdin"], paths)
    }

    pub fn versions(&self) -> Result<HashMap<Vec<u8>, Version>, Failure> {
        Ok(diff::versions(&self.call(&["ls-files", "-z", "--stage"]).run()?, 1))
    }

    pub fn changes_since(&self, commit: &str) -> Result<Vec<Change>, Failure> {
        let args = [&["diff-index", "--cached"], &diff::RAW[..], &[commit, "--"]].concat();
        Ok(diff::parse(&self.call(&args).run()?))
    }

    /// Takes the setup output out of every path that holds some.
    pub fn strip(&self, setup_output: &SetupOutput) -> Result<(), Failure> {
        if setup_output.is_empty() {
            return Ok(());
        }
        let mut stripped = Vec::new();
        for change in self.changes_since(&setup_output.base)? {
            let version = setup_output.stripped(self.git, &change)?;
            if version != change.new {
                stripped.push((change.path, version));
            }
        }
        self.set(stripped.iter().map(|(path, version)| (&**path, version)))
    }

    pub fn read_tree(&self, tree: &str) -> Result<(), Failure> {
        self.call(&["read-tree", tree]).run()?;
        Ok(())
    }

    pub fn write_tree(&self) -> Result<String, Failure> {
        Ok(self.call(&WRITE_TREE).text()?)
    }

    /// Stages `entries`, takes the setup output out, and returns the resulting tree.
    pub fn build_tree(
        &self,
        entries: &[Entry],
        setup_output: &SetupOutput,
    ) -> Result<String, Failure> {
        self.stage(entries)?;
        self.strip(setup_output)?;
        Ok(self.call(&WRITE_TREE).writing_objects(entries.len()).text()?)
    }

    /// Writes every entry into the work tree.
    pub fn check_out(&self) -> Result<(), Failure> {
        self.call(&["checkout-index", "--all", "--force"]).run()?;
        Ok(())
    }
}

fn file_in(folder: &Path) -> PathBuf {
    folder.join("index")
}

/// Copies an index with its modification time. Git compares contents only for files that are no
/// older than the index, so a newer time would hide an edit made in the same second as the
/// checkout.
fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let mut original = File::open(from)?;
    let mut copy = File::create(to)?;
    io::copy(&mut original, &mut copy)?;
    copy.set_modified(original.metadata()?.modified()?)
}
