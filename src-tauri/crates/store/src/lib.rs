//! SQLite and its migrations. The tables are the truth, and the engine is their one writer.
//!
//! A database is examined read-only before it is opened, so a newer or damaged one is never changed.

mod backups;
mod column;
mod error;
mod events;
mod examine;
mod files;
mod load;
mod restore;
mod save;

use std::path::{Path, PathBuf};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{M, Migrations};

pub use backups::Backups;
pub use error::Error;
pub use restore::Restoration;

/// Only append to this list, because a released migration must never change.
const MIGRATIONS: &[M] = &[
    M::up(include_str!("../migrations/001-first.sql")),
    M::up(include_str!("../migrations/002-format-2.sql")),
];

pub struct Store {
    connection: Connection,
    path: PathBuf,
    was_migrated: bool,
}

impl Store {
    /// Opens the database, and creates it if there never was one. An older format is backed up and
    /// then migrated.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_with(path, MIGRATIONS)
    }

    /// Opens the database without changing it, which is safe beside a live engine. Returns `None`
    /// if there never was one.
    pub fn read(path: &Path) -> Result<Option<Self>, Error> {
        examine::examine(path, MIGRATIONS.len())?.map(Self::in_latest_format).transpose()
    }

    fn open_with(path: &Path, migrations: &[M]) -> Result<Self, Error> {
        let mut was_migrated = false;
        if let Some(found) = examine::examine(path, migrations.len())?
            && found.format()? < migrations.len()
        {
            was_migrated = true;
            found.back_up(&format!("{}{}", backups::BEFORE_MIGRATION, found.format()?))?;
        }
        files::make_database_private(path)?;
        Ok(Self { was_migrated, ..Self::writable(path, migrations)? })
    }

    /// Whether the database was in an older format when it was opened.
    pub fn was_migrated(&self) -> bool {
        self.was_migrated
    }

    fn writable(path: &Path, migrations: &[M]) -> Result<Self, Error> {
        let mut connection = Connection::open(path)?;
        // Where SQLite cannot change the mode, it gives no error and answers with the old one.
        let mode: String =
            connection.pragma_update_and_check(None, "journal_mode", "WAL", |row| row.get(0))?;
        if mode != "wal" {
            return Err(Error::NoLog);
        }
        connection.pragma_update(None, "synchronous", "FULL")?;
        // On macOS a plain sync leaves the data in the drive's cache.
        connection.pragma_update(None, "fullfsync", true)?;
        migrate(&mut connection, migrations)?;
        Ok(Self { connection, path: path.to_owned(), was_migrated: false })
    }

    /// Opens a second connection without checks, for a database that a running engine has examined.
    pub fn read_only(path: &Path) -> Result<Self, Error> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Ok(Self {
            connection: Connection::open_with_flags(path, flags)?,
            path: path.to_owned(),
            was_migrated: false,
        })
    }

    fn format(&self) -> Result<usize, Error> {
        let format: u32 =
            self.connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        Ok(format as usize)
    }

    /// Migrates an older database in memory, since only an engine may change the file.
    fn in_latest_format(self) -> Result<Self, Error> {
        if self.format()? == MIGRATIONS.len() { Ok(self) } else { self.migrated_copy(MIGRATIONS) }
    }

    fn migrated_copy(self, migrations: &[M]) -> Result<Self, Error> {
        let mut connection = Connection::open_in_memory()?;
        // SQLite gives no error for a locked source, and would leave the copy empty.
        if Backup::new(&self.connection, &mut connection)?.step(-1)? != StepResult::Done {
            return Err(Error::InUse);
        }
        migrate(&mut connection, migrations)?;
        Ok(Self { connection, path: self.path, was_migrated: true })
    }
}

/// Migrates with foreign keys off, and checks them after each migration. Changing a table means
/// dropping the old one, which would otherwise delete every row that refers to it.
fn migrate(connection: &mut Connection, migrations: &[M]) -> Result<(), Error> {
    connection.pragma_update(None, "foreign_keys", false)?;
    let checked = migrations.iter().cloned().map(M::foreign_key_check);
    Migrations::new(checked.collect()).to_latest(connection)?;
    Ok(connection.pragma_update(None, "foreign_keys", true)?)
}

#[cfg(test)]
mod migration_tests;
#[cfg(test)]
mod safekeeping_tests;
#[cfg(test)]
mod tests;
