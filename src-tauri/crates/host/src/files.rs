//! Files that several processes share: locks, and records that appear whole or not at all.

use std::fs::{File, TryLockError};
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
        // Closing is not enough: a child that another thread has just forked shares the lock.
        let _ = self.0.unlock();
    }
}

fn open(path: &Path) -> io::Result<File> {
    File::options().create(true).truncate(false).write(true).open(path)
}

/// Writes a record that outlasts a power cut.
pub fn write_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    let draft = draft(path, record)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    os::sync_folder(folder_of(path))
}

/// Writes a record that means nothing after a reboot, without waiting for the disk.
pub fn write_volatile_record(path: &Path, record: &impl Serialize) -> io::Result<()> {
    draft(path, record)?.persist(path)?;
    Ok(())
}

pub fn read_record<T: DeserializeOwned>(path: &Path) -> io::Result<T> {
    Ok(serde_json::from_slice(&std::fs::read(path)?)?)
}

/// A list that was never written is empty.
pub fn read_list<T: DeserializeOwned>(path: &Path) -> io::Result<Vec<T>> {
    match read_record(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        result => result,
    }
}

fn draft(path: &Path, record: &impl Serialize) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(folder_of(path))?;
    draft.write_all(&serde_json::to_vec(record)?)?;
    Ok(draft)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
