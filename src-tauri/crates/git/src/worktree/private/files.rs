//! Reads a folder that a task has written. No link is followed, and only plain files count.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Lists the files at or under `start`, by their paths within `root`.
pub fn beneath(root: &Path, start: &Path) -> Vec<PathBuf> {
    let is_folder = |path: &Path| root.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
    if !start.ancestors().skip(1).all(is_folder) {
        return Vec::new();
    }
    let (mut files, mut open) = (Vec::new(), vec![start.to_owned()]);
    while let Some(path) = open.pop() {
        match root.join(&path).symlink_metadata() {
            Ok(found) if found.is_file() => files.push(path),
            Ok(found) if found.is_dir() => {
                let entries = fs::read_dir(root.join(&path)).into_iter().flatten().flatten();
                open.extend(entries.map(|entry| path.join(entry.file_name())));
            }
            _ => {}
        }
    }
    files
}

pub fn text(root: &Path, name: &str) -> Option<String> {
    let is_file = beneath(root, Path::new(name)) == [Path::new(name)];
    Some(String::from_utf8_lossy(&is_file.then(|| fs::read(root.join(name)))?.ok()?).into_owned())
}

/// Makes `name` in `to` an exact copy of `name` in `from`.
pub fn mirror(from: &Path, to: &Path, name: &str) -> io::Result<()> {
    crate::worktree::reset::delete(&to.join(name))?;
    for file in beneath(from, Path::new(name)) {
        write(to, &file, &fs::read(from.join(&file))?)?;
    }
    Ok(())
}

pub fn write(root: &Path, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    fs::write(path, bytes)
}

/// Copies the index with its modification time, by which git tells whether a file may have changed
/// since it was added.
pub fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let shared = fs::read_dir(from)?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let shared = shared.filter(|name| name.to_string_lossy().starts_with("sharedindex."));
    for name in shared.chain(["index".into()]).filter(|name| beneath(from, name) == [name.clone()])
    {
        let (original, draft) = (from.join(&name), tempfile::NamedTempFile::new_in(to)?);
        fs::copy(&original, draft.path())?;
        draft.as_file().set_modified(original.metadata()?.modified()?)?;
        draft.persist(to.join(name))?;
    }
    Ok(())
}
