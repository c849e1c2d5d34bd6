//! Keeps very large untracked files beside a snapshot instead of in it, since the user's repository
//! would hold them for good.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_core::Failure;
use sha2::{Digest, Sha256};

use super::OpenWorktree;
use super::status::Entry;
use crate::error::could_not;

const LARGE_BYTES: u64 = 10 << 20;
/// A copy is made only if it leaves this much of the disk free.
const SPARE_BYTES: u64 = 1 << 30;

/// Where the content of each path of the worktree is kept.
pub type LargeFiles = BTreeMap<String, PathBuf>;

impl OpenWorktree<'_> {
    /// Takes the large files out of `entries`, and keeps them in the folder for those.
    pub fn keep_large_files(&self, entries: &mut Vec<Entry>) -> Result<LargeFiles, Failure> {
        let mut kept = LargeFiles::new();
        let Some(folder) = &self.handle.large_files else { return Ok(kept) };
        for entry in entries.iter().filter(|entry| entry.untracked) {
            let file = self.full_path(&entry.path);
            let (Ok(path), Ok(found)) = (str::from_utf8(&entry.path), file.symlink_metadata())
            else {
                continue;
            };
            if !found.is_file() || found.len() <= LARGE_BYTES {
                continue;
            }
            // A file that has not changed since an earlier snapshot is not kept twice.
            let hash =
                Sha256::digest(format!("{file:?} {} {:?}", found.len(), found.modified().ok()));
            let version = reprise_core::text::hex(&hash[..8]);
            let copy = folder.join(version).join(file.file_name().unwrap_or_default());
            if !copy.exists() {
                copy_or_link(&file, &copy).map_err(could_not("keep a copy of", &file))?;
                self.handle.remark(format!(
                    "{path} is too large for a snapshot, and is kept in {}.",
                    copy.display()
                ));
            }
            kept.insert(path.to_owned(), copy);
        }
        entries
            .retain(|entry| !str::from_utf8(&entry.path).is_ok_and(|path| kept.contains_key(path)));
        Ok(kept)
    }

    /// Puts back those that the worktree lacks.
    pub fn restore_large_files(&self, files: &LargeFiles) -> Result<(), Failure> {
        for (path, copy) in files {
            let (root, file) = (&self.git.folder, self.full_path(path.as_bytes()));
            let is_behind_link = file.ancestors().take_while(|it| it != root).any(Path::is_symlink);
            if !copy.exists() {
                self.handle.remark(format!(
                    "{path} cannot be brought back, since {} is gone.",
                    copy.display()
                ));
            } else if !is_behind_link && !file.exists() {
                copy_or_link(copy, &file).map_err(could_not("bring back", &file))?;
            }
        }
        Ok(())
    }
}

/// A link would follow later writes to the file, so it is made only where a copy has no room.
fn copy_or_link(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    if fs4::available_space(folder)? < from.metadata()?.len() + SPARE_BYTES
        && fs::hard_link(from, to).is_ok()
    {
        return Ok(());
    }
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    fs::copy(from, draft.path())?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(to).map(drop)?)
}
