//! SQLite and its migrations. The tables are the truth, and the engine is their one writer.

mod column;
mod events;
mod load;
mod save;

use std::path::Path;

use reprise_core::{Code, Refusal};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

pub use events::StoredEvent;

/// Append only: a released migration never changes.
const MIGRATIONS: &[M] = &[M::up(include_str!("../migrations/001-first.sql"))];

pub struct Store {
    connection: Connection,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it has format {found}, and this Reprise knows formats up to {}", MIGRATIONS.len())]
    Newer { found: u32 },
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Newer { .. } => "Update Reprise. The database was left untouched.",
            _ => "Check that the data folder's disk has room and can be written to.",
        };
        Self::new(Code::Storage, format!("The database cannot be used: {error}.")).hint(hint)
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut connection = Connection::open(path)?;
        let found: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
        if found as usize > MIGRATIONS.len() {
            return Err(Error::Newer { found });
        }
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        connection.pragma_update(None, "foreign_keys", true)?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
        Ok(Self { connection })
    }
}

#[cfg(test)]
mod tests;
