//! Checks whether a database is sound, newer or damaged, without changing it.

use std::path::Path;

use crate::{Backups, Error, Store, files};

/// Each query counts the rows that break a rule. Loading such a database would lose data.
const RULES: [(&str, &str); 4] = [
    ("SELECT count(*) FROM pragma_foreign_key_check", "a row belongs to one that is missing"),
    (
        "SELECT (SELECT count(*) FROM tasks) - (SELECT count(*) FROM progress)",
        "the progress of a task is missing",
    ),
    (
        "SELECT count(*) FROM pieces WHERE id > (SELECT last_piece FROM app)",
        "a piece has an id that was never given out",
    ),
    ("SELECT count(*) FROM events WHERE 0", "its events are missing"),
];

/// Returns a read-only connection, or `None` if there never was a database.
pub fn examine(path: &Path, known: usize) -> Result<Option<Store>, Error> {
    let nothing = |state: &str| {
        if Backups::of(path).newest_first().is_empty() {
            return Ok(None);
        }
        Err(Error::Damaged(format!("it is {state}, although there are backups of it")))
    };
    match files::length(path)? {
        None => return nothing("missing"),
        // SQLite would delete the log of an empty file.
        Some(0) if files::length(&files::beside(path, "-wal"))? > Some(0) => {
            return Err(Error::Damaged("it is empty, although its log is not".into()));
        }
        Some(0) => return nothing("empty"),
        Some(_) => {}
    }
    let store = Store::read_only(path)?;
    match store.format() {
        Ok(0) => nothing("empty"),
        Ok(found) if found > known => Err(Error::Newer { found, known }),
        Ok(_) => store.check().map(|()| Some(store)),
        // Only the very first write uses a journal, and a writer must roll that back.
        Err(Error::Sqlite(_)) if files::beside(path, "-journal").exists() => nothing("empty"),
        Err(error) => Err(error),
    }
}

impl Store {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let result: String =
            self.connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if result != "ok" {
            let result = result.lines().last().unwrap_or_default();
            return Err(Error::Damaged(format!("it fails its integrity check ({result})")));
        }
        for (query, fault) in RULES {
            match self.connection.query_row(query, [], |row| row.get::<_, i64>(0)) {
                Ok(0) => {}
                Ok(_) => return Err(Error::Damaged(fault.into())),
                Err(error) if error.to_string().contains("no such table") => {
                    return Err(Error::Damaged("a table is missing".into()));
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}
