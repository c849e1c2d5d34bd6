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

use super::catch_up::Destination;
use super::diff::Change;
use super::seal::Sealed;
use super::setup_again::{SetupBasis, SetupRun};
use crate::command::{Git, LOCK_PAUSES_MS};
use crate::error::{could_not, stopped_waiting};
use crate::{Repo, layout};

const STATE: &str = "state.json";
pub const INDEX_LOCK: &str = "index.lock";
/// The text of an index lock that an earlier version of Reprise took itself. An engine of that
/// version may have died holding it, so such a lock is deleted.
const OWN_LOCK: &[u8] = b"Reprise is replacing the index.\n";
const CLAIM_POLL: Duration = Duration::from_millis(10);

/// Written last when a worktree is made, so it also shows that the making was completed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The commit that the worktree was made at.
    pub start: String,
    /// The commit of the piece's branch that Reprise last put the work on.
    pub base: String,
    pub set_up: bool,
    /// Setup has failed, and what it left was noted then. Later changes are a person's.
    pub setup_failed: bool,
    /// `None` stands for `start`.
    pub setup_basis: Option<SetupBasis>,
    /// A second run of setup that has begun, and whose end is not recorded.
    pub setup_run: Option<SetupRun>,
    /// Tracked files that setup changed.
    pub touched: Vec<Change>,
    /// The submodules in which it did, each with a hash of the changes.
    pub setups_submodule_edits: Vec<(String, String)>,
    pub sealed: Option<Sealed>,
    /// The ignored files that the last seal found to be work.
    pub ignored: Vec<Vec<u8>>,
    /// The files in which the sealed work and setup edit the same lines.
    pub overlaps: Vec<String>,
    /// Tells a rebase of Reprise's own from one that the agent left.
    pub rebasing: bool,
    pub destination: Option<Destination>,
    /// The landed copies of the sealed commits, while the worktree is being moved to them.
    pub following: Option<Stacked>,
    /// The snapshot whose uncommitted changes a rebuilt worktree gets once setup has run.
    pub owed: Option<String>,
    /// Where the piece's branch was before the last launch, until that launch is cleared.
    pub tip_at_launch: Option<String>,
    /// That launch committed straight to the piece's branch.
    pub trespassed: bool,
}

impl State {
    pub fn knows_residue(&self) -> bool {
        self.set_up || self.setup_failed
    }
}

#[derive(Clone, Debug)]
pub struct Admin {
    folder: PathBuf,
}

impl Admin {
    /// `None` unless `path` is a linked worktree of this repository.
    pub fn of(repo: &Repo, path: &Path) -> Option<Self> {
        let folder = layout::admin_folder(path)?;
        (layout::common_folder(path)? == layout::common_folder(repo.root())?)
            .then_some(Self { folder })
    }

    /// For a worktree that is known to be of the right repository.
    pub fn at(path: &Path) -> Option<Self> {
        Some(Self { folder: layout::admin_folder(path)? })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// One of git's files.
    pub fn git_file(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn own_folder(&self) -> Result<PathBuf, Failure> {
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

    pub fn forget(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join("reprise").join(name));
    }

    /// Whole or not at all, and on the disk.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Failure> {
        if self.read(name)?.is_some_and(|stored| stored == bytes) {
            return Ok(());
        }
        let own = self.own_folder()?;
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
        let own = self.own_folder()?;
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

    /// Git outlives an engine that dies, and the next engine must not work beside it. The claim
    /// covers this one worktree, so no other task ever waits for it.
    pub fn claim(&self, git: Git) -> Result<Git, Failure> {
        let path = self.own_folder()?.join("claim");
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(could_not("open", &path))?;
        let started = Instant::now();
        // A file system without locks gives another error, and does without the protection.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if git.gives_up(started) {
                return Err(stopped_waiting());
            }
            if started.elapsed() > git.timeout {
                let reason = format!(
                    "An earlier git command still runs in {}. End it, or the hook it waits for.",
                    git.folder.display()
                );
                return Err(Failure::new(FailureKind::HostBlock, reason));
            }
            thread::sleep(CLAIM_POLL);
        }
        let lock = self.git_file(INDEX_LOCK);
        if fs::read(&lock).is_ok_and(|text| text == OWN_LOCK) {
            let _ = fs::remove_file(lock);
        }
        Ok(Git { claim: Some(Arc::new(file)), ..git })
    }

    /// Git forgets the worktree in one step. If the rest is cut short, `git gc` completes it.
    pub fn delete(self) -> Result<(), Failure> {
        let delete = || {
            let bin = TempDir::new_in(self.folder.parent().unwrap_or(&self.folder))?;
            fs::rename(&self.folder, bin.path().join("admin"))?;
            bin.close()
        };
        delete().map_err(could_not("delete", &self.folder))
    }

    /// Whether the lock of this name is free, after a short wait if need be.
    pub fn await_lock(&self, name: &str, git: &Git) -> Result<bool, Failure> {
        let (lock, started) = (self.git_file(name), Instant::now());
        for ms in LOCK_PAUSES_MS {
            if !lock.exists() {
                return Ok(true);
            }
            if git.gives_up(started) {
                return Err(stopped_waiting());
            }
            thread::sleep(Duration::from_millis(ms));
        }
        Ok(!lock.exists())
    }
}
