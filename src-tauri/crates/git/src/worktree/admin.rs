//! Git's admin folder for a worktree, and what Reprise keeps in it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use reprise_core::{Failure, FailureKind, Stacked};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

use super::catch_up::CatchUpTarget;
use super::diff::Change;
use super::seal::Sealed;
use super::setup_rerun::{SetupBasis, SetupRun};
use crate::command::{Git, LOCK_PAUSES_MS};
use crate::error::{could_not, stopped_waiting};
use crate::{Repo, layout};

const STATE: &str = "state.json";
pub const INDEX_LOCK: &str = "index.lock";
/// The text of an index lock that an earlier version of Reprise took itself. An engine of that
/// version may have died holding it, so such a lock is deleted.
const OLD_INDEX_LOCK_TEXT: &[u8] = b"Reprise is replacing the index.\n";
const LOCK_POLL: Duration = Duration::from_millis(10);

/// What Reprise records about a worktree. It is written last when a worktree is created, so its
/// presence also shows that creation finished.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The commit that the worktree was made at.
    pub start: String,
    /// The commit of the piece's branch that Reprise last put the work on.
    pub base: String,
    /// Setup has passed, and its output is recorded.
    pub set_up: bool,
    /// Setup failed, and its output was recorded then. Later changes are a person's.
    pub setup_failed: bool,
    /// The commits that setup last ran for. `None` stands for `start`.
    pub setup_basis: Option<SetupBasis>,
    /// A rerun of setup that has begun, and whose end is not recorded yet.
    pub setup_run: Option<SetupRun>,
    /// Setup's changes to tracked files.
    #[serde(rename = "touched")]
    pub setup_edits: Vec<Change>,
    /// The submodules that setup changed, each with a hash of the changes.
    pub setups_submodule_edits: Vec<(String, String)>,
    pub sealed: Option<Sealed>,
    /// The ignored files that the last seal found to be work.
    pub ignored: Vec<Vec<u8>>,
    /// The files in which the sealed work and setup edit the same lines.
    pub overlaps: Vec<String>,
    /// Reprise has started a rebase. This tells it from one that the agent left half done.
    pub rebasing: bool,
    #[serde(rename = "destination")]
    pub catch_up_target: Option<CatchUpTarget>,
    /// The landed copies of the sealed commits, while the worktree is being moved to them.
    #[serde(rename = "following")]
    pub landed_copies: Option<Stacked>,
    /// The snapshot whose uncommitted changes a rebuilt worktree gets once setup has run.
    #[serde(rename = "owed")]
    pub pending_snapshot: Option<String>,
    /// The piece's tip before the last launch, until that launch is known not to have bypassed the
    /// gate.
    pub tip_at_launch: Option<String>,
    /// The last launch committed straight to the piece's branch.
    #[serde(rename = "trespassed")]
    pub bypassed_gate: bool,
}

impl State {
    pub fn has_recorded_setup_output(&self) -> bool {
        self.set_up || self.setup_failed
    }
}

/// The folder in which git keeps one worktree's state. Reprise's files are in `reprise` within it.
#[derive(Clone, Debug)]
pub struct AdminFolder {
    folder: PathBuf,
}

impl AdminFolder {
    /// Returns `None` unless `path` is a linked worktree of this repository.
    pub fn of(repo: &Repo, path: &Path) -> Option<Self> {
        let folder = layout::admin_folder(path)?;
        (layout::common_folder(path)? == layout::common_folder(repo.root())?)
            .then_some(Self { folder })
    }

    /// Like `of`, without checking which repository the worktree belongs to.
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self { folder: layout::admin_folder(path)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn git_file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn reprise_folder(&self) -> Result<PathBuf, Failure> {
        let own = self.folder.join("reprise");
        match fs::create_dir(&own) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                Err(could_not("create", &own)(error))
            }
            _ => Ok(own),
        }
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Failure> {
        let path = self.folder.join("reprise").join(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(could_not("read", &path)),
        }
    }

    pub fn remove_file(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join("reprise").join(name));
    }

    /// Replaces a file atomically, and syncs it. `tempfile` provides the atomic rename and is
    /// needed here anyway, so `atomic-write-file` would save no code.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        if self.read(name)?.is_some_and(|stored| stored == bytes) {
            return Ok(());
        }
        let own = self.reprise_folder()?;
        let path = own.join(name);
        let replace = || {
            let mut file = NamedTempFile::new_in(&own)?;
            file.write_all(bytes)?;
            file.as_file().sync_data()?;
            file.persist(&path).map(drop).map_err(|error| error.error)
        };
        replace().map_err(could_not("write", &path))
    }

    pub fn temporary_folder(&self) -> Result<TempDir, Failure> {
        let own = self.reprise_folder()?;
        TempDir::new_in(&own).map_err(could_not("write in", &own))
    }

    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Failure> {
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(io::Error::from);
        let parsed = self.read(name)?.map(parse).transpose();
        parsed.map_err(could_not("read Reprise's notes in", &self.folder))
    }

    pub fn write_json(&self, name: &str, value: &impl Serialize) -> Result<(), Failure> {
        let bytes = serde_json::to_vec(value).map_err(io::Error::from);
        self.write(name, &bytes.map_err(could_not("write in", &self.folder))?)
    }

    pub fn state(&self) -> Result<Option<State>, Failure> {
        self.read_json(STATE)
    }

    pub fn save(&self, state: &State) -> Result<(), Failure> {
        self.write_json(STATE, state)
    }

    /// Locks the worktree, and returns a `Git` that holds the lock. Git outlives an engine that
    /// dies, and the next engine must not work beside it. The lock covers only this worktree, so no
    /// other task waits for it.
    pub fn lock(&self, git: Git) -> Result<Git, Failure> {
        let path = self.reprise_folder()?.join("claim");
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(could_not("open", &path))?;
        let started = Instant::now();
        // A file system without locks gives another error, and the work goes on unprotected.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if git.should_stop(started) {
                return Err(stopped_waiting());
            }
            if started.elapsed() > git.timeout {
                let reason = format!(
                    "An earlier git command still runs in {}. End it, or the hook it waits for.",
                    git.folder.display()
                );
                return Err(Failure::new(FailureKind::HostBlock, reason));
            }
            thread::sleep(LOCK_POLL);
        }
        let lock = self.git_file(INDEX_LOCK);
        if fs::read(&lock).is_ok_and(|text| text == OLD_INDEX_LOCK_TEXT) {
            let _ = fs::remove_file(lock);
        }
        Ok(Git { lock: Some(Arc::new(file)), ..git })
    }

    /// Deletes the admin folder. A rename makes git forget the worktree in one step. If the rest is
    /// interrupted, `git gc` completes it.
    pub fn delete(self) -> Result<(), Failure> {
        let delete = || {
            let bin = TempDir::new_in(self.folder.parent().unwrap_or(&self.folder))?;
            fs::rename(&self.folder, bin.path().join("admin"))?;
            bin.close()
        };
        delete().map_err(could_not("delete", &self.folder))
    }

    /// Waits briefly for one of git's lock files to go, and returns whether it has.
    pub fn await_lock(&self, name: &str, git: &Git) -> Result<bool, Failure> {
        let (lock, started) = (self.git_file(name), Instant::now());
        for ms in LOCK_PAUSES_MS {
            if !lock.exists() {
                return Ok(true);
            }
            if git.should_stop(started) {
                return Err(stopped_waiting());
            }
            thread::sleep(Duration::from_millis(ms));
        }
        Ok(!lock.exists())
    }
}
