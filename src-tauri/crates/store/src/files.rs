//! The database's files, which only their owner may read.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Returns the paths of a database's files. The database comes last, so that an interrupted removal
/// never leaves an old log for a new database to pick up.
pub fn with_companions(database: &Path) -> [PathBuf; 4] {
    ["-journal", "-wal", "-shm", ""].map(|suffix| beside(database, suffix))
}

pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub fn length(path: &Path) -> io::Result<Option<u64>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        found => found.map(|file| Some(file.len())),
    }
}

/// Makes the files private. SQLite gives the database's mode to the files that it creates later.
pub fn make_database_private(database: &Path) -> io::Result<()> {
    // An existing file is not opened, because closing it would drop SQLite's locks on it.
    if !database.exists() {
        File::create_new(database)?;
    }
    let mut present = with_companions(database).into_iter().filter(|path| path.exists());
    present.try_for_each(|path| set_mode(&path, 0o600))
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    set_mode(folder, 0o700)
}

pub fn remove_database(database: &Path) {
    with_companions(database).iter().for_each(|path| drop(fs::remove_file(path)));
}

/// Syncs a finished file and renames it into place, so that it survives a power cut.
pub fn put_in_place(draft: &Path, path: &Path) -> io::Result<()> {
    File::options().write(true).open(draft)?.sync_all()?;
    fs::rename(draft, path)?;
    // Not every system can sync a folder.
    let _ = File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all());
    Ok(())
}

#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

/// On Windows, a file inherits the access list of the user's profile.
#[cfg(windows)]
fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}
