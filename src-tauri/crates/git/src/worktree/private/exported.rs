//! A worktree on the machine that it was exported to. It has a private git folder, and none of
//! Reprise's records.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use reprise_core::{Environment, Failure};

use super::ExportFacts;
use crate::command::Git;
use crate::error::could_not;
use crate::layout;
use crate::worktree::diff::records;
use crate::worktree::source_files::SourceFinder;
use crate::worktree::summary::hash_content;

/// An ignored file or folder that is larger than either of these is not somebody's handiwork.
const MOST_IGNORED_BYTES: u64 = 16 << 20;
const MOST_IGNORED_ENTRIES: usize = 2000;

#[derive(Clone)]
pub struct ExportedWorktree(Git);

impl ExportedWorktree {
    pub fn at(path: &Path, environment: Environment) -> Self {
        Self(Git::new(path, environment))
    }

    /// Takes in an export, whose private folder must be in place. A new worktree is checked out from
    /// it, so that only the files that differ from the index have to be sent.
    pub fn receive(&self, facts: &ExportFacts, pack: File) -> Result<(), Failure> {
        let (Self(git), ExportFacts { admin, common, settings, .. }) = (self, facts);
        let (is_new, objects, config) =
            (!git.folder.exists(), common.join("objects"), common.join("config"));
        fs::create_dir_all(&git.folder)
            .and_then(|()| layout::link(&git.folder, admin))
            .and_then(|()| fs::create_dir_all(objects.join("pack")))
            .and_then(|()| fs::write(&config, ""))
            .map_err(could_not("write in", &git.folder))?;
        for (key, value) in settings {
            git.call(&["config", "--file"]).arg(&config).arg("--").arg(key).arg(value).run()?;
        }
        git.call(&["index-pack", "--stdin"])
            .env("GIT_OBJECT_DIRECTORY", objects)
            .input_from(pack)
            .run()?;
        if is_new {
            // Whatever this cannot write, such as a file of Git LFS, is sent with the rest.
            let _ = git
                .call(&["checkout-index", "--all", "--quiet"])
                .env("GIT_LFS_SKIP_SMUDGE", "1")
                .run();
        }
        Ok(())
    }

    /// Spares later commands the reading of every file, whose times the index has from another disk.
    pub fn refresh_index(&self) {
        let _ = self.0.call(&["update-index", "-q", "--unmerged", "--refresh"]).run();
    }

    /// The ignored paths that hold dependencies or build output. If git cannot tell, there are none,
    /// so that nothing is left behind.
    pub fn tool_output(&self) -> Vec<PathBuf> {
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
        let (listing, root) = (self.0.call(&list).run().unwrap_or_default(), &self.0.folder);
        let mut finder = SourceFinder::new(root);
        let is_output = |entry: &&[u8]| {
            entry.strip_suffix(b"/").is_some_and(|folder| finder.is_tool_folder(folder))
                || is_large(&root.join(entry.to_path_lossy()))
        };
        records(&listing)
            .filter(is_output)
            .map(|entry| entry.to_path_lossy().components().collect())
            .collect()
    }

    /// Returns a hash that changes when HEAD or a file's content does.
    pub fn fingerprint(&self) -> Option<u64> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
        let (listing, mut hasher) = (self.0.call(&status).run().ok()?, DefaultHasher::new());
        self.0.call(&["rev-parse", "HEAD"]).run().ok().hash(&mut hasher);
        let mut paths = Vec::from_iter(records(&listing).filter_map(|entry| entry.get(3..)));
        paths.sort_unstable();
        for path in paths {
            path.hash(&mut hasher);
            hash_content(&self.0.folder.join(path.to_path_lossy()), &mut hasher);
        }
        Some(hasher.finish())
    }
}

fn is_large(path: &Path) -> bool {
    let (mut pending, mut bytes, mut entries) = (vec![path.to_owned()], 0, 0);
    while let Some(path) = pending.pop() {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => pending
                .extend(fs::read_dir(path).into_iter().flatten().flatten().map(|it| it.path())),
            found => bytes += found.map_or(0, |it| it.len()),
        }
        entries += 1;
        if bytes > MOST_IGNORED_BYTES || entries + pending.len() > MOST_IGNORED_ENTRIES {
            return true;
        }
    }
    false
}
