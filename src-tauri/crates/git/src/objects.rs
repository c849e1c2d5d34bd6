//! Answers the commonest queries about refs and objects through libgit2, which saves starting a
//! process. A query returns `None` in any unusual case, and the caller then asks git. Every query
//! does so in a repository that libgit2 cannot open, such as one with SHA-256 or reftable.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use git2::{ErrorCode, ObjectType, Oid, Repository};

use crate::layout;
use crate::worktree::diff::{Change, Version};

/// The most commits that are walked here before git is asked instead.
const MAX_COMMITS: usize = 32;
/// Larger blobs are not read here, since each would be held whole in the engine's memory.
const MAX_BLOB_BYTES: usize = 1 << 20;
const FOLDER_MODE: i32 = 0o04_0000;

/// A libgit2 repository that is opened at the first query. Clones of this value share it.
#[derive(Clone, Default)]
pub struct Objects(Arc<OnceLock<Option<Mutex<Repository>>>>);

pub struct Reader<'a>(&'a Repository);

impl fmt::Debug for Objects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Objects")
    }
}

impl Objects {
    pub fn ask<T>(
        &self,
        work_tree: &Path,
        question: impl FnOnce(Reader) -> Option<T>,
    ) -> Option<T> {
        let open = || Repository::open_bare(layout::common_folder(work_tree)?).ok().map(Mutex::new);
        question(Reader(&*self.0.get_or_init(open).as_ref()?.lock().ok()?))
    }
}

impl Reader<'_> {
    /// Resolves a ref that all worktrees share. `Some(None)` means that the ref does not exist.
    pub fn commit_of(&self, name: &str) -> Option<Option<String>> {
        if !["refs/heads/", "refs/reprise/"].iter().any(|shared| name.starts_with(shared)) {
            return None;
        }
        match self.0.find_reference(name) {
            Ok(found) => Some(Some(self.0.find_commit(found.target()?).ok()?.id().to_string())),
            Err(error) => (error.code() == ErrorCode::NotFound).then_some(None),
        }
    }

    /// Lists the commits after `older` up to `newer`, oldest first, if they are few and none is a
    /// merge. Each item is the id, a line break, and the commit as git stores it.
    pub fn linear_commits_between(&self, older: &str, newer: &str) -> Option<Vec<Vec<u8>>> {
        let (older, mut commit) = (id(older)?, self.0.find_commit(id(newer)?).ok()?);
        let mut line = Vec::new();
        while commit.id() != older {
            let is_in_utf8 = commit.header_field_bytes("encoding").is_err();
            if line.len() == MAX_COMMITS || commit.parent_count() != 1 || !is_in_utf8 {
                return None;
            }
            let (header, message) = (commit.raw_header_bytes(), commit.message_bytes());
            line.push([format!("{}\n", commit.id()).as_bytes(), header, b"\n", message].concat());
            commit = commit.parent(0).ok()?;
        }
        line.reverse();
        Some(line)
    }

    /// Lists the same changes as `git diff-tree -r`. libgit2's own diff is not used, since it also
    /// reads unchanged folders.
    pub fn changes(&self, from: &str, to: &str) -> Option<Vec<Change>> {
        let tree = |name| {
            Some(self.0.find_object(id(name)?, None).ok()?.peel(ObjectType::Tree).ok()?.id())
        };
        let mut pending = vec![(Vec::new(), [Some(tree(from)?), Some(tree(to)?)])];
        let mut changes = Vec::new();
        while let Some((folder, trees)) = pending.pop() {
            for ((name, is_folder), sides) in self.paired_entries(trees)? {
                let path = [&folder[..], &name].concat();
                match sides {
                    [old, new] if old == new => {}
                    _ if is_folder => {
                        pending.push(([&path[..], b"/"].concat(), sides.map(|side| Some(side?.1))))
                    }
                    [old, new] => {
                        changes.push(Change { path, old: version(old), new: version(new) })
                    }
                }
            }
        }
        changes.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Some(changes)
    }

    /// Pairs the entries of two trees by name. A file is never paired with a folder.
    fn paired_entries(&self, trees: [Option<Oid>; 2]) -> Option<PairedEntries> {
        let mut paired = PairedEntries::new();
        for (side, tree) in trees.into_iter().enumerate() {
            let Some(tree) = tree else { continue };
            for entry in &self.0.find_tree(tree).ok()? {
                let key = (entry.name_bytes().to_vec(), entry.filemode() == FOLDER_MODE);
                paired.entry(key).or_default()[side] = Some((entry.filemode(), entry.id()));
            }
        }
        Some(paired)
    }

    pub fn small_blob(&self, object: &str) -> Option<Vec<u8>> {
        let (bytes, _) = self.0.odb().ok()?.read_header(id(object)?).ok()?;
        (bytes <= MAX_BLOB_BYTES).then_some(())?;
        Some(self.0.find_blob(id(object)?).ok()?.content().to_vec())
    }
}

type PairedEntries = BTreeMap<(Vec<u8>, bool), [Option<(i32, Oid)>; 2]>;

fn version(entry: Option<(i32, Oid)>) -> Version {
    let (mode, object) = entry.unwrap_or((0, Oid::ZERO_SHA1));
    Version { mode: format!("{mode:06o}"), object: object.to_string() }
}

/// Parses a full SHA-1 id. libgit2 would pad a shorter one with zeros.
fn id(text: &str) -> Option<Oid> {
    (text.len() == 40).then(|| text.parse().ok())?
}
