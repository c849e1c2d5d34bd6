//! Keeps a sandbox's copy of an agent's login in step with the user's own.
//!
//! A refresh invalidates the earlier token, so a new token that stayed in a sandbox would log the
//! user out. The file cannot simply be mounted, since the CLIs replace it by a rename.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::has_no_link_above;
use crate::{files, os};

const LARGEST_BYTES: u64 = 1 << 20;
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    pub file: PathBuf,
    /// The copy in the sandbox's home.
    pub copy: PathBuf,
    /// A copy that all sandboxes share, along with the lock under which the CLI refreshes it.
    pub shared: Option<PathBuf>,
    /// JSON pointers: to the refresh token, and to a value that grows with each refresh.
    pub token: String,
    pub stamp: String,
}

struct LoginFile {
    bytes: Vec<u8>,
    /// Orders the versions of a login. The greatest is the freshest.
    rank: (u64, String, SystemTime),
}

impl Login {
    pub fn is_refreshable(&self) -> bool {
        dunce::canonicalize(&self.file).is_ok_and(|file| self.read(&file).is_some())
    }

    fn copies(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.copy).chain(&self.shared)
    }

    /// Prepares the copies for a launch. A copy that is older than the user's file may be of
    /// another account, so it is overwritten.
    pub(crate) fn begin(&self) {
        if let Some(own) = dunce::canonicalize(&self.file).ok().and_then(|file| self.read(&file)) {
            let is_older =
                |copy: &&PathBuf| modified(copy) < modified(&self.file) && has_no_link_above(copy);
            self.copies().filter(is_older).for_each(|copy| _ = overwrite(copy, &own.bytes));
        }
        self.reconcile();
    }

    /// Saves any refresh and removes the sandbox's copy, since the task's next launch may not be an
    /// agent's.
    pub(crate) fn end(&self) {
        self.reconcile();
        if has_no_link_above(&self.copy) {
            let _ = fs::remove_file(&self.copy);
        }
    }

    /// Starts a thread that keeps the files in step for as long as the sandbox's copy exists.
    pub(crate) fn keep_in_step(self) {
        let times = |login: &Self| {
            Vec::from_iter(login.copies().chain([&login.file]).map(|it| modified(it)))
        };
        crate::shortage::spawn_when_possible(move || {
            let mut seen = Vec::new();
            while self.copy.exists() {
                if std::mem::replace(&mut seen, times(&self)) != seen {
                    self.reconcile();
                }
                std::thread::sleep(INTERVAL);
            }
        });
    }

    /// Writes the freshest version to the user's file and to every copy. A user who has logged out
    /// stays logged out.
    fn reconcile(&self) {
        let Ok(file) = dunce::canonicalize(&self.file) else { return };
        let lock = file.parent().and_then(|folder| File::open(folder).ok());
        let _ = lock.as_ref().map(File::lock);
        let Some(own) = self.read(&file) else { return };
        let copies = self.copies().filter_map(|copy| self.read(copy));
        let freshest = copies.fold(None, |best: Option<LoginFile>, copy| {
            let is_fresher = copy.rank > best.as_ref().unwrap_or(&own).rank;
            if is_fresher { Some(copy) } else { best }
        });
        let bytes = &freshest.as_ref().unwrap_or(&own).bytes;
        let is_stale = |path: &Path| self.read(path).is_none_or(|there| there.bytes != *bytes);
        if *bytes != own.bytes
            && let Err(error) = files::replace(&file, bytes)
        {
            tracing::error!(%error, "a refreshed login could not be saved");
        }
        for copy in self.copies().filter(|copy| is_stale(copy) && has_no_link_above(copy)) {
            let _ = overwrite(copy, bytes);
        }
    }

    /// Reads a login. Returns `None` for a file that is half written, or whose token a failed
    /// refresh has blanked.
    fn read(&self, path: &Path) -> Option<LoginFile> {
        let file = has_no_link_above(path)
            .then(|| os::plain_file_options().read(true).open(path))?
            .ok()?;
        let (found, mut bytes) = (file.metadata().ok().filter(fs::Metadata::is_file)?, Vec::new());
        file.take(LARGEST_BYTES).read_to_end(&mut bytes).ok()?;
        let json: Value = serde_json::from_slice(&bytes).ok()?;
        json.pointer(&self.token)?.as_str().filter(|token| !token.is_empty())?;
        let stamp = json.pointer(&self.stamp).unwrap_or(&Value::Null);
        let text = stamp.as_str().unwrap_or_default().to_owned();
        Some(LoginFile { bytes, rank: (stamp.as_u64().unwrap_or(0), text, found.modified().ok()?) })
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|found| found.modified()).ok()
}

/// Writes the file in place, since a mounted overlay would not notice a rename beneath it.
fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    os::create_private_folder(path.parent().unwrap_or(path))?;
    let mut file = os::plain_file_options().write(true).create(true).truncate(false).open(path)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}
