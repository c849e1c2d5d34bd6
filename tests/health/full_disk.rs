//! A real disk that fills up: a small tmpfs, in a mount namespace that ends with the test.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use reprise_testkit::{Run, Sandbox};

use crate::{assert_says, events, piece, resolve, sandbox};

const DISK: &str = "REPRISE_TEST_DISK";
const MOUNT: &str = r#"mount -t tmpfs -o size=$0 tmpfs "$REPRISE_TEST_DISK" && exec "$@""#;
/// The disk has this much beside the engine's copy of the program, whose size depends on the build.
const ROOM_BYTES: u64 = 90 << 20;

/// Runs the calling test once more, inside the namespace.
fn on_small_disk(test: fn(&Path)) {
    if let Some(disk) = std::env::var_os(DISK) {
        return test(Path::new(&disk));
    }
    let folder = tempfile::tempdir().unwrap();
    let size =
        (reprise_testkit::binary("reprise").metadata().unwrap().len() + ROOM_BYTES).to_string();
    let mounted = |flags: &[&str]| {
        let mut unshare = Command::new("unshare");
        unshare.args(flags).args(["sh", "-c", MOUNT, &size]).env(DISK, folder.path());
        unshare
    };
    let works =
        |flags: &&[&str]| mounted(flags).arg("true").output().is_ok_and(|ran| ran.status.success());
    let ways: [&[&str]; 2] = [&["--mount"], &["--mount", "--user", "--map-root-user"]];
    let flags = ways
        .into_iter()
        .find(works)
        .expect("this test mounts a tmpfs, so it needs root or user namespaces");
    let name = std::thread::current().name().unwrap().to_owned();
    let ran = mounted(flags)
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", &name])
        .output()
        .unwrap();
    assert_says(String::from_utf8_lossy(&ran.stdout), &["ok. 1 passed"]);
}

fn with_data_on(disk: &Path) -> Sandbox {
    sandbox().with_var("REPRISE_HOME", disk.join("data").to_str().unwrap())
}

fn fill(disk: &Path) -> PathBuf {
    let filler = disk.join("filler");
    let copied = std::io::copy(
        &mut std::io::repeat(0),
        &mut std::io::BufWriter::with_capacity(1 << 20, File::create(&filler).unwrap()),
    );
    assert_eq!(copied.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    filler
}

fn start(sandbox: &Sandbox) {
    sandbox.start(
        "p",
        &piece(&["a: echo a > a", "b after a: hold b; echo b > b", "c after b: echo c > c"]),
    );
    sandbox.wait_for_mark("b", 1);
}

#[track_caller]
fn expect_paused_then_whole(sandbox: &Sandbox, filler: &Path) {
    let run = sandbox.reprise(&["wait", "p", "--json"]).exits(1);
    assert_eq!(run.json()["state"], "paused", "{run}");
    assert_says(
        events(sandbox, "p", "piece_paused").pop().unwrap(),
        &["The disk is full", filler.parent().unwrap().to_str().unwrap()],
    );
    fs::remove_file(filler).unwrap();
    resolve(sandbox, "piece_paused");
    sandbox.expect_at_rest("p", "review: a done, b done, c done");
    assert_eq!(["a", "b", "c"].map(|file| sandbox.landed("p", file).unwrap()), ["a", "b", "c"]);
    assert_eq!(events(sandbox, "p", "task_failed"), [""; 0]);
}

#[test]
fn a_command_that_finds_no_room_pauses_the_piece_and_fails_nothing() {
    on_small_disk(|disk| {
        let sandbox = with_data_on(disk);
        start(&sandbox);
        let filler = fill(disk);
        sandbox.release("b");
        expect_paused_then_whole(&sandbox, &filler);
    });
}

#[test]
fn a_full_repository_pauses_the_landing() {
    on_small_disk(|disk| {
        let sandbox = sandbox();
        Run::of(sandbox.command("mv").arg(sandbox.repo()).arg(disk)).success();
        std::os::unix::fs::symlink(disk.join("repo"), sandbox.repo()).unwrap();
        start(&sandbox);
        let filler = fill(disk);
        sandbox.release("b");
        expect_paused_then_whole(&sandbox, &filler);
        assert_eq!(sandbox.marks("b").len(), 1);
    });
}

#[test]
fn a_full_database_stores_the_pause_in_the_room_of_its_ballast() {
    on_small_disk(|disk| {
        let sandbox = with_data_on(disk);
        start(&sandbox);
        let room = || sandbox.data().join("run/ballast").metadata().map_or(0, |it| it.len());
        let (whole, filler) = (room(), fill(disk));
        sandbox.reprise(&["config", "p", "parallel=2"]).success();
        sandbox.expect_soon("p", "paused: a done, b running, c pending");
        assert!(room() < whole);
        sandbox.kill_engine("KILL");
        sandbox.expect_now("p", "paused: a done, b running, c pending");
        sandbox.release("b");
        expect_paused_then_whole(&sandbox, &filler);
        sandbox.wait_until("the ballast is back", || room() == whole);
    });
}

#[test]
fn a_low_disk_is_a_finding_that_cleaning_resolves_and_no_excuse_for_a_failure() {
    on_small_disk(|disk| {
        let sandbox = with_data_on(disk);
        sandbox.commit(".gitignore", "build\n");
        sandbox.reprise(&["engine", "start"]).success();
        let mib = reprise_host::DiskSpace::at(disk).unwrap().free_bytes / (1 << 20) - 35;
        sandbox
            .run("p", &piece(&[&format!("a: head -c {mib}M /dev/zero > build; false")]))
            .exits(1);
        sandbox.expect_now("p", "halted: a failed");
        assert_eq!(resolve(&sandbox, "disk_low")["remedy"]["type"], "clean");
    });
}

#[test]
fn a_full_disk_refuses_a_resume_and_still_allows_a_stop_a_clean_and_a_delete() {
    on_small_disk(|disk| {
        let sandbox = with_data_on(disk);
        sandbox.run("old", &piece(&["a: echo work > a; false"])).exits(1);
        sandbox.start("p", &piece(&["a: hold a; echo a > a", "b: echo b > b; hold b"]));
        sandbox.wait_for_mark("a", 1);
        sandbox.wait_for_mark("b", 1);
        fill(disk);
        sandbox.release("a");
        sandbox.wait_until("it is paused", || sandbox.status("p")["state"] == "paused");

        assert_says(sandbox.reprise(&["resume", "p"]).exits(2), &["disk", "full"]);
        sandbox.reprise(&["stop", "p", "--yes"]).success();
        assert!(sandbox.reprise(&["wait", "p"]).code < 2);
        let old = crate::worktree(&sandbox, "old", "a");
        sandbox.reprise(&["clean", "--yes", "old"]).success();
        assert!(!old.exists());
        sandbox.reprise(&["delete", "p", "--yes"]).success();
        sandbox.reprise(&["status", "p"]).exits(2);
    });
}

#[test]
fn endless_output_is_stopped_before_it_fills_a_small_disk() {
    on_small_disk(|disk| {
        let sandbox = with_data_on(disk).with_tool("yes");
        sandbox.run("p", &piece(&["a: yes"])).exits(1);
        let task = &sandbox.expect_now("p", "halted: a failed")["tasks"][0];
        assert_eq!(task["failure"]["kind"], "output_limit", "{task}");
        assert!(reprise_host::DiskSpace::at(disk).unwrap().free_bytes > 20 << 20);
        sandbox.reprise(&["delete", "p", "--yes"]).success();
    });
}
