//! Why the database cannot be used, sorted by what is to be done about it.

use reprise_core::{Code, Refusal};
use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it has format {found}, and this Reprise knows formats up to {known}")]
    Newer { found: usize, known: usize },
    #[error("{0}")]
    Damaged(String),
    #[error("its disk is full")]
    Full,
    #[error("another program has it locked")]
    InUse,
    #[error("its disk does not support SQLite's write-ahead log")]
    NoLog,
    #[error(transparent)]
    Sqlite(rusqlite::Error),
    #[error(transparent)]
    Migration(#[from] rusqlite_migration::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType,
            QueryReturnedNoRows,
        };
        match (error.sqlite_error_code(), error) {
            (Some(ErrorCode::DiskFull), _) => Self::Full,
            (Some(ErrorCode::DatabaseBusy), _) => Self::InUse,
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), error) => {
                Self::Damaged(error.to_string())
            }
            (_, FromSqlConversionFailure(_, _, cause)) => {
                Self::Damaged(format!("a row cannot be read ({cause})"))
            }
            (_, error @ (IntegralValueOutOfRange(..) | InvalidColumnType(..))) => {
                Self::Damaged(format!("a row cannot be read ({error})"))
            }
            (_, QueryReturnedNoRows) => Self::Damaged("a row is missing".into()),
            (_, error) => Self::Sqlite(error),
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let hint = match error {
            Error::Damaged(cause) => {
                let message = format!("The database is damaged: {cause}.");
                return Self::new(Code::DatabaseDamaged, message).hint(
                    "Run `reprise doctor --fix`. It sets this one aside and restores the latest backup.",
                );
            }
            Error::Newer { .. } => "Update Reprise. The database was left untouched.",
            Error::InUse => "Close the program that has reprise.db open, and try again.",
            Error::NoLog => "Set REPRISE_HOME to a folder on a local disk.",
            _ => "Check that the data folder's disk has room and can be written to.",
        };
        Self::new(Code::Storage, format!("The database cannot be used: {error}.")).hint(hint)
    }
}
