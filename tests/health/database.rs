//! Backups, and a database that is newer or damaged.

use std::fs;
use std::path::PathBuf;

use reprise_testkit::{Sandbox, is_running};

use crate::{
    agent_pid, assert_says, codes, events, find, findings, piece, resolve, sandbox, sql,
    stop_engine,
};

fn backups(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.data().join("backups")).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(|path| path.extension() == Some("db".as_ref()))
        .collect();
    paths.sort();
    paths
}

#[test]
fn a_newer_database_is_refused_untouched_even_by_doctor() {
    let sandbox = sandbox();
    sandbox.reprise(&["status"]).success();
    stop_engine(&sandbox);
    sql(&sandbox, "PRAGMA user_version = 99");
    let before = fs::read(sandbox.data().join("reprise.db")).unwrap();
    for command in
        [&["status", "--json"][..], &["doctor", "--json"], &["doctor", "--fix", "--json"]]
    {
        assert_says(sandbox.reprise(command).refused("storage"), &["format 99", "Update Reprise"]);
    }
    assert!(fs::read(sandbox.data().join("reprise.db")).unwrap() == before);
}

#[test]
fn a_backup_is_restored_and_caught_up_with_what_landed_and_ran_since() {
    let sandbox = sandbox();
    let alone =
        r#"mkdir "$SHARED/alone" || mark doubled; trap 'rmdir "$SHARED/alone"; exit 1' INT"#;
    let b = format!(r#"b after a: {alone}; touch half; hold b; rmdir "$SHARED/alone""#);
    sandbox.start("p", &piece(&["a: hold a; touch a", &b, "c after b: touch c"]));
    let early = sandbox.wait_for("the start is backed up", || backups(&sandbox).pop());
    sandbox.release("a");
    sandbox.start("later", &piece(&["x: hold x"]));
    sandbox.wait_for_mark("b", 1);
    let live = [agent_pid(&sandbox, "p", "b"), agent_pid(&sandbox, "later", "x")];
    let later_id = sandbox.status("later")["id"].as_u64().unwrap();
    sandbox.kill_engine("KILL");
    for newer in backups(&sandbox).into_iter().filter(|backup| *backup != early) {
        fs::write(newer, "damaged too").unwrap();
    }
    let (database, log) =
        (sandbox.data().join("reprise.db"), sandbox.data().join("reprise.db-wal"));
    fs::write(&database, "").unwrap();
    let logged = fs::read(&log).unwrap();

    assert_says(
        sandbox.reprise(&["status", "--json"]).refused("database_damaged"),
        &["reprise doctor --fix"],
    );
    resolve(&sandbox, "database_damaged");
    assert_eq!(sandbox.engine_pid(), None);
    assert!(fs::read(sandbox.data().join("backups/damaged-1/reprise.db-wal")).unwrap() == logged);
    assert!(!live.into_iter().any(is_running));

    sandbox.expect_at_rest("p", "paused: a done, b stopped, c pending");
    assert_says(&events(&sandbox, "p", "patrol_fixed")[0], &["landed after the backup"]);
    sandbox.release("b");
    resolve(&sandbox, "task_stopped");
    if codes(&findings(&sandbox, &[])).contains(&"piece_paused") {
        resolve(&sandbox, "piece_paused");
    }
    sandbox.expect_at_rest("p", "review: a done, b done, c done");
    assert_eq!(sandbox.landed_files("p"), ["README.md", "a", "c", "half"]);
    assert_eq!([sandbox.marks("a").len(), sandbox.marks("doubled").len()], [1, 0]);
    assert!(
        sandbox.run("next", &piece(&["y: touch y"])).success().json()["id"].as_u64()
            > Some(later_id)
    );
    resolve(&sandbox, "worktree_stale");
}

#[test]
fn damage_under_a_live_engine_is_mended_from_the_backup_of_its_last_rest() {
    let sandbox = sandbox();
    sandbox.run("p", &piece(&["a: touch a"])).success();
    stop_engine(&sandbox);
    sandbox.reprise(&["engine", "start"]).success();
    sql(&sandbox, "UPDATE progress SET record = '{torn'");
    let restored = find(&findings(&sandbox, &["--fix"]), "database_damaged");
    assert_says(&restored, &["\"fixed\":true", "routine.db was restored"]);
    sandbox.expect_now("p", "review: a done");
}

#[test]
fn with_no_backup_it_starts_empty_and_says_so() {
    let sandbox = sandbox();
    let garbage = "not a database\n".repeat(99);
    sandbox.write(sandbox.data().join("reprise.db"), &garbage);
    assert_says(find(&findings(&sandbox, &["--fix"]), "database_damaged"), &["starts empty"]);
    assert_eq!(
        fs::read_to_string(sandbox.data().join("backups/damaged-1/reprise.db")).unwrap(),
        garbage
    );
    sandbox.reprise(&["status"]).success();
}

#[test]
fn a_task_under_way_with_no_work_on_record_is_found() {
    let sandbox = sandbox();
    sandbox.run("p", &piece(&["a: false"])).exits(1);
    stop_engine(&sandbox);
    sql(
        &sandbox,
        r#"UPDATE progress SET record = json_set(record, '$.status', json('{"working": {"spawned": true}}'))"#,
    );
    resolve(&sandbox, "invariant_broken");
    sandbox.expect_at_rest("p", "halted: a stopped");
}
