//! The data folder's own copy of `reprise`, which stays when the app is replaced or unmounted.

use std::cmp::Ordering;
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::{DataFolder, os};

/// Identifies one build of `reprise`. Every release must be able to read every other's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    /// When its file was written, in seconds since 1970.
    pub built_at: u64,
}

impl Build {
    /// The build of `program`, which must be the running program or a copy of it.
    pub fn of(program: &Path) -> io::Result<Self> {
        let age = fs::metadata(program)?.modified()?.duration_since(UNIX_EPOCH);
        let built_at = age.map_or(0, |age| age.as_secs());
        Ok(Self { version: env!("CARGO_PKG_VERSION").to_owned(), built_at })
    }

    /// Compares by version, then by time. Of two builds, at most one is the newer.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        let rank = |build: &Self| (semver::Version::parse(&build.version).ok(), build.built_at);
        rank(self).cmp(&rank(other)) == Ordering::Greater
    }

    fn folder_name(&self) -> String {
        format!("{}@{}", self.version, self.built_at)
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        let (version, built_at) = folder.file_name()?.to_str()?.split_once('@')?;
        Some(Self { version: version.to_owned(), built_at: built_at.parse().ok()? })
    }
}

impl DataFolder {
    /// The data folder's copy of `program`, or `program` itself if no copy can be made.
    pub fn private_copy_of(&self, program: &Path) -> PathBuf {
        self.copy_program(program).unwrap_or_else(|error| {
            tracing::warn!(%error, "Reprise runs from where it is installed");
            program.to_owned()
        })
    }

    /// Points `bin/reprise` at the private copy of `program`. That folder goes on an agent's PATH.
    pub fn publish_binary(&self, program: &Path) -> io::Result<PathBuf> {
        let (kept, published) =
            (self.private_copy_of(&dunce::canonicalize(program)?), self.binary());
        os::create_private_folder(crate::files::folder_of(&published))?;
        os::link_program(&kept, &published)?;
        Ok(published)
    }

    /// The `reprise` that the latest engine ran.
    pub fn binary(&self) -> PathBuf {
        self.root().join(format!("bin/reprise{EXE_SUFFIX}"))
    }

    /// Removes the copies that are older than `current`. A keeper that still runs one is not
    /// disturbed: Unix keeps its file open, and Windows refuses the removal.
    pub fn prune_programs(&self, current: &Build) {
        for entry in fs::read_dir(self.programs()).into_iter().flatten().flatten() {
            if Build::of_folder(&entry.path()).is_some_and(|build| current.is_newer_than(&build)) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
    }

    pub fn programs(&self) -> PathBuf {
        self.root().join("programs")
    }

    fn copy_program(&self, program: &Path) -> io::Result<PathBuf> {
        let build = Build::of(program)?;
        let folder = self.programs().join(build.folder_name());
        let copy = folder.join(format!("reprise{EXE_SUFFIX}"));
        let length = fs::metadata(program)?.len();
        let is_the_same = |path: &Path| {
            Build::of(path).is_ok_and(|found| found == build)
                && fs::metadata(path).is_ok_and(|file| file.len() == length)
        };
        if is_the_same(&copy) {
            return Ok(copy);
        }
        os::create_private_folder(&folder)?;
        let scratch = tempfile::tempdir_in(&folder)?;
        let draft = scratch.path().join("reprise");
        // Only Linux gets a hard link. Windows lets no one replace a running program under any of its
        // names, and macOS sometimes kills a program that was just linked.
        if !cfg!(target_os = "linux") || fs::hard_link(program, &draft).is_err() {
            if !self.has_room_for(length) {
                return Err(io::ErrorKind::StorageFull.into());
            }
            fs::copy(program, &draft)?;
            let file = File::options().write(true).open(&draft)?;
            file.set_modified(fs::metadata(program)?.modified()?)?;
            file.sync_all()?;
        }
        // A copy with another time would pass for another build, and be replaced over and over.
        if !is_the_same(&draft) || !os::may_run(&draft) {
            return Err(io::Error::other("the data folder's file system cannot hold a program"));
        }
        fs::rename(&draft, &copy)?;
        Ok(copy)
    }
}
