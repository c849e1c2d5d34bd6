//! Files that several processes share: locks, and records that appear whole or not at all.
//!
//! `atomic-write-file` does not fit. It always syncs the file and its folder, which most records
//! cannot wait for, and it fails on a file system that cannot sync a folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

use crate::os;

/// An exclusive lock. The OS frees it when its holder dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    pub fn wait_for(path: &Path) -> io::Result<Self> {
        let file = open(path)?;
        loop {
            match file.lock() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result.map(|()| Self(file)),
            }
        }
    }

    pub fn take_if_free(path: &Path) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing the file is not enough: a child that another thread has just forked shares the
        // lock.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).write(true).open(path)
}

/// Writes a JSON record that survives a power cut.
pub fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    write_record_without_folder_sync(path, record)?;
    os::sync_folder(folder_of(path))
}

/// Writes a JSON record without syncing its folder. Until the folder is synced, a power cut leaves
/// the record whole or absent.
pub fn write_record_without_folder_sync(path: &Path, record: &impl Serialize) -> io::Result<()> {
    replace(path, &serde_json::to_vec(record)?)
}

/// Replaces a file's content, so that a reader or a power cut finds either the old or the new.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = draft(path, bytes)?;
    draft.as_file().sync_all()?;
    put_in_place(draft, path)
}

/// Writes a JSON record without waiting for the disk. It is for records that mean nothing after a
/// reboot.
pub fn write_volatile_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    put_in_place(draft(path, &serde_json::to_vec(record)?)?, path)
}

pub fn read_record<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}

/// Reads a JSON list. A missing file counts as an empty list.
pub fn read_list<T: DeserializeOwned>(path: &Path) -> io::Result<Vec<T>> {
    match read_record(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        result => result,
    }
}

fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    draft.write_all(bytes)?;
    Ok(draft)
}

/// Renames the temporary file to `path`. It avoids `persist`, which fails on Windows while a reader
/// has the old file open.
fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    fs::rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// A short, stable hash of a path. It is FNV-1a, since std's hash may differ between the builds of
/// a client and an engine.
pub fn short_name(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
