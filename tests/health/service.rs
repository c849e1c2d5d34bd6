//! The systemd unit, in a scratch home. No service manager is asked to run it.

use std::fs;

use reprise_testkit::{Run, Sandbox};

use crate::{assert_says, piece, stop_engine};

#[test]
fn the_unit_is_valid_starts_an_engine_that_goes_on_and_can_be_removed() {
    let sandbox = Sandbox::new().with_var("REPRISE_HOME", "../my data 100%");
    let sandbox = sandbox.with_tool("systemd-analyze").with_script("loginctl", "echo no");
    let service = |verb| sandbox.reprise(&["service", verb, "--json"]).success().json();
    assert_eq!(service("status")["installed"], false);
    assert_says(&service("install")["warning"], &["loginctl enable-linger"]);

    let file = sandbox.home().join(".config/systemd/user/reprise.service");
    let mut verify = sandbox.command("systemd-analyze");
    verify.env("XDG_RUNTIME_DIR", sandbox.root().join("tmp")).args(["--user", "verify"]).arg(&file);
    let verified = Run::of(&mut verify).success();
    assert!(!verified.stderr.contains("reprise.service"), "{verified}");
    let unit = fs::read_to_string(&file).unwrap();
    assert_says(&unit, &["KillMode=process"]);

    sandbox.start("p", &piece(&["a: hold a; touch a"]));
    sandbox.wait_for_mark("a", 1);
    stop_engine(&sandbox);
    sandbox.release("a");
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    Run::of(
        sandbox.command("sh").env_remove("REPRISE_HOME").args(["-c", &start.replace("%%", "%")]),
    )
    .success();
    sandbox.wait_until("it lands with no client", || sandbox.landed("p", "a").is_some());

    assert_eq!(
        (&service("status")["installed"], &service("remove")["installed"]),
        (&true.into(), &false.into())
    );
    assert_eq!(fs::read_dir(file.with_file_name("default.target.wants")).unwrap().count(), 0);
    assert!(!file.exists());
}

#[test]
fn a_unit_that_is_not_this_data_folders_is_left_alone() {
    let sandbox = Sandbox::new();
    let file = sandbox.write(sandbox.home().join(".config/systemd/user/reprise.service"), "mine");
    sandbox.reprise(&["service", "install", "--json"]).refused("name_taken");
    sandbox.reprise(&["service", "remove"]).success();
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}
