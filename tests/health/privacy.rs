//! What other users can read, and what the log holds.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use reprise_testkit::Run;

use crate::{assert_says, piece, sandbox, stop_engine};

/// The files beneath `folder` that `enters` lets one reach.
fn files(folder: &Path, enters: fn(u32) -> bool) -> Vec<PathBuf> {
    let beneath = |path: PathBuf| match fs::symlink_metadata(&path) {
        Ok(found) if !enters(found.permissions().mode()) => vec![],
        Ok(found) if found.is_dir() => files(&path, enters),
        Ok(found) if found.is_file() => vec![path],
        _ => vec![],
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| beneath(entry.unwrap().path())).collect()
}

#[test]
fn nothing_is_open_to_others_even_in_a_shared_folder_whose_modes_were_loosened() {
    let sandbox = sandbox();
    let shared = sandbox.write(sandbox.data().join("shared.txt"), "Not Reprise's");
    for path in [&shared, &sandbox.data()] {
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }
    let open_to_others = || files(&sandbox.data(), |mode| mode & 0o077 != 0);
    sandbox.run("p", &piece(&["a: touch a; false"])).exits(1);
    assert_eq!(open_to_others(), std::slice::from_ref(&shared));
    stop_engine(&sandbox);
    Run::of(sandbox.command("chmod").args(["-R", "go+rX"]).arg(sandbox.data())).success();
    sandbox.reprise(&["status"]).success();
    assert_eq!(open_to_others(), [shared]);
}

#[test]
fn the_log_rotates_and_holds_no_secret_and_no_file_holds_one() {
    const SECRET: &str = "made-up-secret-value";
    let sandbox = sandbox();
    let logs = sandbox.data().join("logs");
    for name in ["engine.log", "engine.1.log", "engine.2.log", "engine.3.log", "engine.4.log"] {
        sandbox.write(logs.join(name), &format!("{name}\n").repeat(200_000));
    }
    // A filter that fails makes the snapshot fail, and what it printed is logged.
    sandbox.commit(".gitattributes", "a filter=loud\n");
    sandbox.git(&["config", "filter.loud.clean", "echo refused $SERVICE_TOKEN >&2; false"]);
    sandbox.git(&["config", "filter.loud.required", "true"]);
    sandbox.reprise(&["engine", "start"]).success();
    sandbox.reprise(&["config", "--project", "allow=$SERVICE_TOKEN"]).success();
    let sandbox = sandbox.with_var("SERVICE_TOKEN", SECRET);
    sandbox.run("p", &piece(&["a: echo a > a; false"])).exits(1);
    stop_engine(&sandbox);

    let log = fs::read_to_string(logs.join("engine.log")).unwrap();
    assert_says(&log, &["refused [secret]"]);
    assert!(!log.contains(SECRET), "{log}");
    assert_eq!(fs::read_dir(&logs).unwrap().count(), 5);
    assert!(fs::read_to_string(logs.join("engine.4.log")).unwrap().starts_with("engine.3.log"));
    let mut grep = sandbox.command("grep");
    let found = Run::of(grep.args(["-rl", "--exclude-dir=programs", SECRET]).arg(sandbox.data()));
    assert_eq!((found.code, found.stdout.as_str()), (1, ""));
}
