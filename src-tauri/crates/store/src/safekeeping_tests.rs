//! Backups, migrations and damage.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::{Input, Now, PieceId, Time};
use rusqlite::Connection;
use rusqlite_migration::M;

use crate::{Backups, Error, MIGRATIONS, Restoration, Store};

fn database() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("reprise.db");
    (folder, path)
}

fn add_project(path: &Path, project: &str) {
    let mut store = Store::open(path).unwrap();
    let (mut world, now) = (store.load().unwrap(), Now { wall: Time::from_unix_ms(1), entropy: 1 });
    let changes = world.apply(now, Input::AddProject { path: project.into() }).unwrap();
    store.save(&world, &changes, now.wall).unwrap();
}

fn projects(store: &Store) -> Vec<String> {
    store.load().unwrap().projects().map(|project| project.path.clone()).collect()
}

fn backup_names(path: &Path) -> Vec<String> {
    let backups = Backups::of(path).newest_first();
    backups.iter().map(|backup| backup.file_name().unwrap().display().to_string()).collect()
}

fn sql(path: &Path, statement: &str) {
    Connection::open(path).unwrap().execute_batch(statement).unwrap();
}

fn with_next(migration: &'static str) -> Vec<M<'static>> {
    [MIGRATIONS, &[M::up(migration)]].concat()
}

#[test]
fn a_migration_is_preceded_by_one_backup_in_the_old_format() {
    let (_folder, path) = database();
    add_project(&path, "/a");
    assert!(backup_names(&path).is_empty());
    let migrations = with_next("UPDATE projects SET path = '/migrated'");
    let in_memory = Store::read_only(&path).unwrap().migrated_copy(&migrations).unwrap();
    assert_eq!(projects(&in_memory), ["/migrated"]);
    for _ in 0..2 {
        assert_eq!(projects(&Store::open_with(&path, &migrations).unwrap()), ["/migrated"]);
    }
    let [backup] = &Backups::of(&path).newest_first()[..] else { panic!("not one backup") };
    assert_eq!(projects(&Store::read(backup).unwrap().unwrap()), ["/a"]);
}

#[test]
fn a_migration_that_fails_or_cannot_be_backed_up_changes_nothing() {
    let (folder, path) = database();
    add_project(&path, "/a");
    fs::write(folder.path().join("backups"), "in the way").unwrap();
    assert!(Store::open_with(&path, &with_next("DELETE FROM projects")).is_err());
    fs::remove_file(folder.path().join("backups")).unwrap();
    assert!(Store::open_with(&path, &with_next("DELETE FROM projects; NONSENSE")).is_err());
    assert_eq!(projects(&Store::open(&path).unwrap()), ["/a"]);
}

#[test]
fn a_migration_may_rebuild_a_table_that_others_refer_to_but_may_orphan_no_row() {
    let (_folder, path) = database();
    add_project(&path, "/a");
    sql(
        &path,
        "INSERT INTO pieces VALUES (0, 1, 'p', ''); INSERT INTO events VALUES (1, 1, 0, '', '', '', '', NULL)",
    );
    assert!(Store::open_with(&path, &with_next("DELETE FROM pieces")).is_err());
    let rebuild =
        "CREATE TABLE new (id INTEGER PRIMARY KEY); INSERT INTO new SELECT id FROM pieces;
                   DROP TABLE pieces; ALTER TABLE new RENAME TO pieces";
    let Store { connection, .. } = Store::open_with(&path, &with_next(rebuild)).unwrap();
    let events = || connection.query_one("SELECT count(*) FROM events", [], |row| row.get(0));
    assert_eq!(events(), Ok(1));
    connection.execute("DELETE FROM pieces", []).unwrap();
    assert_eq!(events(), Ok(0));
}

#[test]
fn a_database_is_never_taken_for_empty_because_it_is_locked() {
    let (_folder, path) = database();
    add_project(&path, "/a");
    let reader = Store::read_only(&path).unwrap();
    reader.connection.busy_timeout(std::time::Duration::ZERO).unwrap();
    let other = Connection::open(&path).unwrap();
    other.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    assert!(matches!(reader.migrated_copy(MIGRATIONS).err(), Some(Error::InUse)));
}

#[test]
fn a_database_that_cannot_have_a_log_is_refused() {
    assert!(matches!(Store::writable(Path::new(":memory:"), MIGRATIONS).err(), Some(Error::NoLog)));
}

#[test]
fn routine_backups_are_bounded_and_push_out_no_other() {
    let (_folder, path) = database();
    let store = Store::open(&path).unwrap();
    store.back_up("reset ../p").unwrap();
    for _ in 0..7 {
        Backups::of(&path).add_routine().unwrap();
    }
    let names = backup_names(&path);
    assert_eq!(names.len(), 6);
    assert_eq!([&names[0], &names[5]], ["000008-routine.db", "000001-reset----p.db"]);
}

#[test]
fn damage_never_enters_a_routine_backup() {
    let (_folder, path) = database();
    add_project(&path, "/a");
    sql(&path, "UPDATE projects SET overrides = 'torn'");
    assert!(matches!(Backups::of(&path).add_routine(), Err(Error::Damaged(_))));
    assert!(backup_names(&path).is_empty());
}

#[test]
fn every_kind_of_damage_is_refused_untouched_then_set_aside_and_restored() {
    fn rewrite(path: &Path, change: fn(&mut Vec<u8>)) {
        let mut bytes = fs::read(path).unwrap();
        change(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
    let harms: [fn(&Path); 9] = [
        |path| fs::write(path, "garbage ".repeat(999)).unwrap(),
        |path| rewrite(path, |bytes| bytes.truncate(bytes.len() / 2)),
        |path| rewrite(path, Vec::clear),
        |path| rewrite(path, |bytes| bytes[4096..8192].fill(0xff)),
        // The last of the two is in the index, which then disagrees with its table.
        |path| {
            rewrite(path, |bytes| {
                let at = bytes.windows(6).rposition(|text| text == b"/after").unwrap();
                bytes[at + 1] = b'x';
            })
        },
        |path| sql(path, "UPDATE projects SET overrides = '{torn'"),
        |path| sql(path, "DELETE FROM app"),
        |path| sql(path, "DROP TABLE progress"),
        |path| sql(path, "PRAGMA foreign_keys = 0; INSERT INTO attempts VALUES (9, 'a', 1, '{}')"),
    ];
    for (number, harm) in harms.into_iter().enumerate() {
        let (_folder, path) = database();
        add_project(&path, "/before");
        Backups::of(&path).add_routine().unwrap();
        add_project(&path, "/after");
        fs::write(Backups::of(&path).add_routine().unwrap(), "damaged too ".repeat(99)).unwrap();
        harm(&path);
        let damaged = fs::read(&path).unwrap();

        let refused = Store::open(&path).and_then(|store| store.load()).err();
        assert!(matches!(refused, Some(Error::Damaged(_))), "harm {number}: {refused:?}");
        let restoration = Restoration::begin(&path).unwrap();
        restoration.reserve_ids_up_to(PieceId(7)).unwrap();
        let aside = restoration.finish().unwrap();
        assert!(fs::read(aside.join("reprise.db")).unwrap() == damaged, "harm {number}");
        let store = Store::open(&path).unwrap();
        assert_eq!(projects(&store), ["/before"]);
        assert_eq!(store.load().unwrap().last_piece(), PieceId(7));
    }
}
