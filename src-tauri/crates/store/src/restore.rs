//! Replaces a damaged database. The new one is prepared in another file, and then renamed.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::PieceId;

use crate::{Backups, Error, MIGRATIONS, Store, files};

/// A restore in progress. The damaged database is untouched until `finish`. The caller must hold
/// the engine's lock.
pub struct Restoration {
    pub store: Store,
    /// This is `None` if there is no sound backup, and the new database then starts empty.
    pub backup: Option<PathBuf>,
    database: PathBuf,
}

impl Restoration {
    pub fn begin(database: &Path) -> Result<Self, Error> {
        let backups = Backups::of(database);
        files::create_private_folder(&backups.folder)?;
        let draft = backups.folder.join("restored.partial");
        files::remove_database(&draft);
        let mut backup = None;
        for candidate in backups.newest_first() {
            if is_sound(&candidate)? {
                fs::copy(&candidate, &draft)?;
                backup = Some(candidate);
                break;
            }
        }
        files::make_database_private(&draft)?;
        Ok(Self { store: Store::writable(&draft, MIGRATIONS)?, backup, database: database.into() })
    }

    /// Keeps the ids of pieces that were made after the backup from being given again.
    pub fn reserve_ids_up_to(&self, last: PieceId) -> Result<(), Error> {
        self.store
            .connection
            .execute("UPDATE app SET last_piece = max(last_piece, ?)", [last.0])?;
        Ok(())
    }

    /// Returns the folder that now holds the damaged database and its log.
    pub fn finish(self) -> Result<PathBuf, Error> {
        let Store { connection, path: draft, .. } = self.store;
        // An explicit checkpoint reports when the log cannot be written into the file. Closing does
        // not.
        if connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
            return Err(Error::InUse);
        }
        drop(connection);
        let name = |number: u32| draft.with_file_name(format!("damaged-{number}"));
        let aside = name((1..).find(|number| !name(*number).exists()).unwrap_or_default());
        files::create_private_folder(&aside)?;
        // The database is moved first. Left without its log, it could look sound but be out of
        // date.
        for file in files::with_companions(&self.database).iter().rev().filter(|file| file.exists())
        {
            fs::rename(file, aside.join(file.file_name().unwrap_or_default()))?;
        }
        files::put_in_place(&draft, &self.database)?;
        Ok(aside)
    }
}

/// Returns false for a damaged or newer backup. Any other error is passed on, because it says
/// nothing about the backup and must not cause an older one to be used.
fn is_sound(backup: &Path) -> Result<bool, Error> {
    match Store::read(backup).and_then(|store| store.map(|store| store.load()).transpose()) {
        Ok(world) => Ok(world.is_some()),
        Err(Error::Damaged(_) | Error::Newer { .. }) => Ok(false),
        Err(error) => Err(error),
    }
}
