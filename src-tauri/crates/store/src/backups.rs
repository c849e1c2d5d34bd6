//! Copies of the database, in `backups/` beside it.
//!
//! Each is named `NUMBER-LABEL.db`. The number gives their order, since a clock can be set back.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, Store, files};

const ROUTINE: &str = "routine";
pub const BEFORE_MIGRATION: &str = "format-";
const LABEL_CHARS: usize = 60;

/// Each kind is rotated separately, so that many backups of one kind never push out another kind.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Routine,
    BeforeMigration,
    Requested,
}

impl Kind {
    fn of(label: &str) -> Self {
        match label {
            ROUTINE => Self::Routine,
            _ if label.starts_with(BEFORE_MIGRATION) => Self::BeforeMigration,
            _ => Self::Requested,
        }
    }

    fn kept(self) -> usize {
        match self {
            Self::Routine | Self::BeforeMigration => 5,
            Self::Requested => 10,
        }
    }
}

struct Backup {
    number: u64,
    kind: Kind,
    path: PathBuf,
}

#[derive(Clone)]
pub struct Backups {
    database: PathBuf,
    pub(crate) folder: PathBuf,
}

impl Store {
    /// Copies the database as it stands. No routine backup ever rotates this one away.
    pub fn back_up(&self, label: &str) -> Result<PathBuf, Error> {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
        let label: String = label.chars().take(LABEL_CHARS).map(plain).collect();
        Backups::of(&self.path).add(self, &label, |_| Ok(()))
    }
}

impl Backups {
    pub fn of(database: &Path) -> Self {
        Self { database: database.to_owned(), folder: database.with_file_name("backups") }
    }

    /// Makes a routine backup through its own connection, so that the engine can go on writing. The
    /// copy must load, or damaged copies would replace the sound ones.
    pub fn add_routine(&self) -> Result<PathBuf, Error> {
        let loads = |copy: &Path| Store::read_only(copy)?.load().map(drop);
        self.add(&Store::read_only(&self.database)?, ROUTINE, loads)
    }

    pub fn newest_first(&self) -> Vec<PathBuf> {
        self.list().into_iter().map(|backup| backup.path).collect()
    }

    fn add(
        &self,
        source: &Store,
        label: &str,
        verify: impl Fn(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        files::create_private_folder(&self.folder)?;
        let (kind, number) =
            (Kind::of(label), self.list().first().map_or(1, |last| last.number + 1));
        let path = self.folder.join(format!("{number:06}-{label}.db"));
        // Each kind has one temporary name, so that the next backup replaces what a crash left.
        let draft = self.folder.join(format!("{}.partial", kind as u8));
        let write = || {
            files::remove_database(&draft);
            files::make_database_private(&draft)?;
            let name = draft.as_os_str().as_encoded_bytes();
            source.connection.execute("VACUUM INTO CAST(? AS TEXT)", [name])?;
            verify(&draft)?;
            Ok(files::put_in_place(&draft, &path)?)
        };
        write().inspect_err(|_: &Error| files::remove_database(&draft))?;
        for old in self.list().iter().filter(|backup| backup.kind == kind).skip(kind.kept()) {
            files::remove_database(&old.path);
        }
        Ok(path)
    }

    fn list(&self) -> Vec<Backup> {
        let parse = |path: PathBuf| {
            let (number, label) =
                path.file_name()?.to_str()?.strip_suffix(".db")?.split_once('-')?;
            Some(Backup { number: number.parse().ok()?, kind: Kind::of(label), path })
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut backups: Vec<_> = entries.map(|entry| entry.path()).filter_map(parse).collect();
        backups.sort_by_key(|backup| std::cmp::Reverse(backup.number));
        backups
    }
}
