//! Lists a folder's entries with a hash of each, so that only those that differ are copied.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bstr::{ByteSlice, ByteVec};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A file that changed less than this long ago may change again without a new time.
const SETTLING: Duration = Duration::from_secs(2);

/// A folder that is copied.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Root {
    /// Its path in the Pod.
    pub path: PathBuf,
    /// The entries at its top that are left alone.
    pub skips: Vec<String>,
    /// Dependencies and build output in it stay in the Pod.
    pub is_worktree: bool,
    /// Nothing is removed from the engine's copy.
    pub only_grows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    File,
    Program,
    Link,
    Folder,
}

/// An entry's kind, and the start of its content's hash.
pub type Entry = (Kind, u64);
/// The entries by their [names](name_of). A folder sorts before what is in it.
pub type Listing = BTreeMap<String, Entry>;

/// A path within a root, with the bytes that JSON cannot hold escaped.
pub fn name_of(path: &Path) -> String {
    path.as_os_str().as_encoded_bytes().escape_bytes().to_string()
}

pub fn path_of(name: &str) -> PathBuf {
    Vec::unescape_bytes(name).to_path_lossy().into_owned()
}

pub fn short(hasher: Sha256) -> u64 {
    hasher.finalize()[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// Returns `None` for a socket, a pipe or a device.
pub fn kind_of(found: &Metadata) -> Option<Kind> {
    match found.file_type() {
        kind if kind.is_dir() => Some(Kind::Folder),
        kind if kind.is_symlink() => Some(Kind::Link),
        kind if kind.is_file() => {
            Some(if mode_of(found) & 0o100 == 0 { Kind::File } else { Kind::Program })
        }
        _ => None,
    }
}

/// A link's content is its target, and a folder has none.
pub fn content_of(path: &Path, kind: Kind) -> io::Result<Box<dyn Read>> {
    Ok(match kind {
        Kind::File | Kind::Program => Box::new(File::open(path)?),
        Kind::Link => {
            Box::new(io::Cursor::new(fs::read_link(path)?.into_os_string().into_encoded_bytes()))
        }
        Kind::Folder => Box::new(io::empty()),
    })
}

/// The paths within a root that are not copied, nor is anything beneath them.
pub struct Skipped(HashSet<PathBuf>);

impl Skipped {
    pub fn of(root: &Root, more: Vec<PathBuf>) -> Self {
        Self(root.skips.iter().map(PathBuf::from).chain(more).collect())
    }

    pub fn covers(&self, name: &str) -> bool {
        path_of(name).ancestors().any(|part| self.0.contains(part))
    }
}

/// Remembers each file's hash for as long as its size and times stay the same.
#[derive(Default)]
pub struct Lister(HashMap<PathBuf, ((u64, SystemTime), u64)>);

impl Lister {
    /// No link is followed. A missing folder counts as empty.
    pub fn list(&mut self, folder: &Path, skipped: &Skipped) -> Listing {
        let (mut listing, mut pending) = (Listing::new(), vec![PathBuf::new()]);
        while let Some(within) = pending.pop() {
            for entry in fs::read_dir(folder.join(&within)).into_iter().flatten().flatten() {
                let path = within.join(entry.file_name());
                let found = entry.metadata().ok().filter(|_| !skipped.0.contains(&path));
                let Some((kind, found)) = found.and_then(|found| Some((kind_of(&found)?, found)))
                else {
                    continue;
                };
                // An entry that cannot be read is still listed, so that it does not pass for removed.
                listing.insert(
                    name_of(&path),
                    (kind, self.hash(entry.path(), kind, &found).unwrap_or(0)),
                );
                pending.extend((kind == Kind::Folder).then_some(path));
            }
        }
        listing
    }

    fn hash(&mut self, path: PathBuf, kind: Kind, found: &Metadata) -> io::Result<u64> {
        let stamp = (found.len(), changed_at(found));
        if let Some((_, hash)) = self.0.get(&path).filter(|(known, _)| *known == stamp) {
            return Ok(*hash);
        }
        let is_settled = stamp.1.elapsed().is_ok_and(|age| age > SETTLING);
        let (mut content, mut hasher, mut chunk) =
            (content_of(&path, kind)?, Sha256::new(), [0; 16 << 10]);
        while let length @ 1.. = content.read(&mut chunk)? {
            hasher.update(&chunk[..length]);
        }
        let hash = short(hasher);
        if is_settled {
            self.0.insert(path, (stamp, hash));
        }
        Ok(hash)
    }
}

#[cfg(unix)]
pub fn mode_of(found: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(found)
}

/// Unlike the time of the last write, no program can set this one back.
#[cfg(unix)]
fn changed_at(found: &Metadata) -> SystemTime {
    use std::os::unix::fs::MetadataExt;
    SystemTime::UNIX_EPOCH + Duration::new(found.ctime().unsigned_abs(), found.ctime_nsec() as u32)
}

#[cfg(windows)]
pub fn mode_of(_: &Metadata) -> u32 {
    0o644
}

#[cfg(windows)]
fn changed_at(_: &Metadata) -> SystemTime {
    SystemTime::now()
}
