//! Sends changes to folders, and applies them at the other end once all have arrived.
//!
//! A task can make its Pod send anything. So a name never leads out of its root, nor through a link.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use reprise_git::delete_all;
use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use super::listing::{Entry, Kind, Root, content_of, kind_of, mode_of, path_of, short};
use super::message::{CHUNK_BYTES, Link, Message, unexpected};

/// A file has this name until it is whole. It is always the same, so that the copy that follows a
/// kill replaces it.
const DRAFT: &str = ".reprise-copy";
/// Most copies are smaller than this, and need no file to wait in.
const SPOOLED_BYTES: usize = 64 << 10;

/// Sends one entry of `folder`. Returns what was sent, or `None` if it is gone or cannot be read.
pub fn send_entry(
    link: &mut impl Link,
    root: usize,
    folder: &Path,
    name: &str,
) -> io::Result<Option<Entry>> {
    let path = folder.join(path_of(name));
    let open = || {
        let found = path.symlink_metadata().ok()?;
        let kind = kind_of(&found)?;
        Some((kind, mode_of(&found), content_of(&path, kind).ok()?))
    };
    let Some((kind, mode, content)) = open() else { return Ok(None) };
    let hash =
        send_content(link, Message::Put { root, name: name.to_owned(), kind, mode }, content)?;
    Ok(Some((kind, hash)))
}

/// Sends `first` with the start of the content, and the rest as `Data`. Returns the content's hash.
pub fn send_content(
    link: &mut impl Link,
    first: Message,
    mut content: impl Read,
) -> io::Result<u64> {
    let (mut message, mut hasher) = (first, Sha256::new());
    loop {
        let mut chunk = Vec::new();
        content.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
        hasher.update(&chunk);
        link.send_with(&std::mem::replace(&mut message, Message::Data), &chunk)?;
        if chunk.len() < CHUNK_BYTES {
            return Ok(short(hasher));
        }
    }
}

/// Changes that have arrived, and are not applied yet.
pub struct Changes {
    /// The contents, one after the other.
    spool: SpooledTempFile,
    removals: Vec<(usize, String)>,
    puts: Vec<Put>,
}

struct Put {
    root: usize,
    name: String,
    kind: Kind,
    mode: u32,
    start: u64,
    length: u64,
}

impl Changes {
    /// Reads up to `End`. Large contents are kept in a file without a name in `spool_folder`.
    pub fn receive(link: &mut impl Link, spool_folder: &Path) -> io::Result<Self> {
        let spool = tempfile::spooled_tempfile_in(SPOOLED_BYTES, spool_folder);
        let (mut changes, mut start) = (Self { spool, removals: Vec::new(), puts: Vec::new() }, 0);
        loop {
            let (message, bytes) = link.receive()?;
            let length = bytes.len() as u64;
            match message {
                Message::Put { root, name, kind, mode } => {
                    changes.puts.push(Put { root, name, kind, mode, start, length })
                }
                Message::Data if let Some(put) = changes.puts.last_mut() => put.length += length,
                Message::Remove { root, name } => changes.remove(root, name),
                Message::End => return Ok(changes),
                other => return Err(unexpected(&other)),
            }
            changes.spool.write_all(&bytes)?;
            start += length;
        }
    }

    pub fn remove(&mut self, root: usize, name: String) {
        self.removals.push((root, name));
    }

    /// Applies the changes to `roots`, each of which comes with its folder on this machine. The last
    /// root is written first, so that git's objects are there before the refs that name them.
    pub fn apply(mut self, roots: &[(PathBuf, Root)], waits_for_disk: bool) -> io::Result<()> {
        self.removals.sort_by(|a, b| b.cmp(a));
        self.puts.sort_by_key(|put| Reverse(put.root));
        // A worktree that a person has deleted must not come back in parts.
        let find = |at: usize| roots.get(at).filter(|(folder, _)| folder.is_dir());
        for (at, name) in &self.removals {
            let Some((folder, root)) = find(*at).filter(|(_, root)| !root.only_grows) else {
                continue;
            };
            let Some(path) = checked(root, name) else { continue };
            if parents(&path).all(|parent| is_folder(&folder.join(parent))) {
                remove(&folder.join(path))?;
            }
        }
        for put in &self.puts {
            let Some((folder, root)) = find(put.root) else { continue };
            let Some(path) = checked(root, &put.name) else { continue };
            parents(&path).try_for_each(|parent| make_folder(&folder.join(parent)))?;
            self.spool.seek(SeekFrom::Start(put.start))?;
            put.write(&folder.join(path), (&mut self.spool).take(put.length), waits_for_disk)?;
        }
        Ok(())
    }
}

impl Put {
    fn write(&self, path: &Path, mut content: impl Read, waits_for_disk: bool) -> io::Result<()> {
        if self.kind == Kind::Folder {
            return make_folder(path);
        }
        let draft = path.with_file_name(DRAFT);
        delete_all(&draft)?;
        if self.kind == Kind::Link {
            let mut target = Vec::new();
            content.read_to_end(&mut target)?;
            make_link(&target.to_path_lossy(), &draft)?;
        } else {
            let mut file = create(&draft, self.mode)?;
            io::copy(&mut content, &mut file)?;
            if waits_for_disk {
                file.sync_data()?;
            }
        }
        if is_folder(path) {
            delete_all(path)?;
        }
        fs::rename(draft, path)
    }
}

/// Returns `None` for a name that would lead out of the root, or to an entry that it skips. Case is
/// ignored, as some disks do.
fn checked(root: &Root, name: &str) -> Option<PathBuf> {
    let path = path_of(name);
    let first = path.iter().next()?;
    let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
    (is_inside && !root.skips.iter().any(|skip| first.eq_ignore_ascii_case(skip)))
        .then(|| path.components().collect())
}

/// The folders above a path within its root, outermost first.
fn parents(path: &Path) -> impl Iterator<Item = &Path> {
    Vec::from_iter(path.ancestors().skip(1)).into_iter().rev().skip(1)
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn make_folder(path: &Path) -> io::Result<()> {
    if is_folder(path) { Ok(()) } else { delete_all(path).and_then(|()| fs::create_dir(path)) }
}

/// A folder stays if it holds something that is not copied.
fn remove(path: &Path) -> io::Result<()> {
    if is_folder(path) {
        let _ = fs::remove_dir(path);
        return Ok(());
    }
    delete_all(path)
}

#[cfg(unix)]
fn create(path: &Path, mode: u32) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    File::options().write(true).create_new(true).mode(mode & 0o777 | 0o600).open(path)
}

#[cfg(unix)]
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn create(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

#[cfg(windows)]
pub fn make_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, link)
}
