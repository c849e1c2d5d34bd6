//! The data folder, which holds everything that Reprise stores.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use reprise_core::{Code, Refusal};

use crate::{files, os};

const HINT: &str = "Set REPRISE_HOME to a folder that you can write to.";

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    /// Opens `REPRISE_HOME`, or else the OS's folder for application data.
    pub fn locate() -> Result<Self, Refusal> {
        if let Some(home) = std::env::var_os("REPRISE_HOME").filter(|home| !home.is_empty()) {
            return Self::at(Path::new(&home));
        }
        let places = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
            Refusal::new(Code::Storage, "There is no home folder to keep Reprise's data in.")
                .hint(HINT)
        })?;
        // On Windows the data folder roams between machines, and worktrees must not.
        let parent = if cfg!(windows) { places.cache_dir() } else { places.data_dir() };
        Self::at(&parent.join("reprise"))
    }

    /// Opens the folder. If it is missing, it is created so that only this user can read it.
    pub fn at(root: &Path) -> Result<Self, Refusal> {
        Self::create(root).map_err(|error| {
            let message = format!("The data folder {} cannot be used: {error}.", root.display());
            Refusal::new(Code::Storage, message).hint(HINT)
        })
    }

    fn create(root: &Path) -> io::Result<Self> {
        os::create_private_folder(root)?;
        // A folder that already holds something may be shared on purpose, so it keeps its mode.
        if root.read_dir()?.next().is_none() {
            os::make_private(root)?;
        }
        let folder = Self(dunce::canonicalize(root)?);
        for inner in [
            folder.logs(),
            folder.launches(),
            folder.worktrees(),
            folder.spares(),
            folder.samples(),
            folder.sandboxes(),
            folder.caches(),
            folder.environments(),
            folder.large_files(),
            folder.notices(),
            folder.run(),
        ] {
            os::create_private_folder(&inner)?;
            // Copying or unpacking the folder may have loosened the mode. The call fails on a disk
            // that has no modes.
            if cfg!(unix) {
                let _ = os::make_private(&inner);
            }
        }
        // These are made when they are first needed.
        for inner in ["backups", "bin", "programs"].into_iter().filter(|_| cfg!(unix)) {
            let _ = os::make_private(&folder.0.join(inner));
        }
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    /// The path of the engine's socket. It is the same for every client of this folder, and other
    /// users cannot reach it.
    pub fn socket(&self) -> io::Result<PathBuf> {
        os::socket(&self.0, &files::short_name(&self.0))
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("reprise.db")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn launches(&self) -> PathBuf {
        self.0.join("launches")
    }

    pub fn worktrees(&self) -> PathBuf {
        self.0.join("worktrees")
    }

    /// The folders that may hold worktrees. Each has one subfolder for each piece.
    pub fn worktree_roots(&self) -> Vec<PathBuf> {
        [self.worktrees()].into_iter().chain(self.worktrees_without_spaces()).collect()
    }

    /// The folder of one piece's worktrees. If it already exists in the data folder, it stays
    /// there.
    pub fn worktrees_of(&self, token: &str) -> PathBuf {
        let own = self.worktrees().join(token);
        self.worktrees_without_spaces()
            .filter(|_| !own.exists())
            .map_or(own, |plain| plain.join(token))
    }

    /// A folder for worktrees outside the data folder. On macOS the usual data folder has a space
    /// in its path, which many builds cannot handle.
    fn worktrees_without_spaces(&self) -> Option<PathBuf> {
        let is_usual =
            cfg!(target_os = "macos") && self.0.ends_with("Library/Application Support/reprise");
        Some(self.0.ancestors().nth(3).filter(|_| is_usual)?.join(".reprise/worktrees"))
    }

    /// Worktrees that are checked out ahead of their tasks.
    pub fn spares(&self) -> PathBuf {
        self.0.join("spares")
    }

    pub fn samples(&self) -> PathBuf {
        self.0.join("samples")
    }

    /// Each worktree's own home and temporary folder.
    pub fn sandboxes(&self) -> PathBuf {
        self.0.join("sandboxes")
    }

    /// Each project's downloads.
    pub fn caches(&self) -> PathBuf {
        self.0.join("caches")
    }

    /// The copies of agents' logins that all sandboxes share.
    pub fn logins(&self) -> PathBuf {
        self.run().join("logins")
    }

    pub fn port_locks(&self) -> PathBuf {
        self.run().join("ports")
    }

    /// Each piece's variables, without their secrets.
    pub fn environments(&self) -> PathBuf {
        self.0.join("environments")
    }

    /// Untracked files that were too large for a snapshot in the user's repository, by piece.
    pub fn large_files(&self) -> PathBuf {
        self.0.join("large-files")
    }

    /// What has been told through each channel of notices, and what failed.
    pub fn notices(&self) -> PathBuf {
        self.0.join("notices")
    }

    /// Files on their way from or to a browser.
    pub fn transfers(&self) -> PathBuf {
        self.run().join("transfers")
    }

    /// How often the engine has died in a row.
    pub fn engine_deaths(&self) -> PathBuf {
        self.run().join("engine.deaths")
    }

    /// Files that matter only while an engine runs.
    pub(crate) fn run(&self) -> PathBuf {
        self.0.join("run")
    }
}
