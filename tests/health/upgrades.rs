//! Replacing the app, and its engine, while agents run.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use reprise_testkit::{Background, Run, Sandbox, binary, is_running};

use crate::{agent_pid, assert_says, events, piece};

/// An engine of another release: it holds the lock, and understands no request.
const FOREIGN_ENGINE: &str = r#"
import fcntl, json, os, socket, sys
os.chdir(os.environ["REPRISE_HOME"])
lock = open("run/engine.lock", "w"); fcntl.flock(lock, fcntl.LOCK_EX)
open("engine.pid", "w").write(str(os.getpid()))
open("run/engine.build", "w").write(json.dumps({"version": sys.argv[1], "built_at": int(sys.argv[2])}))
if os.path.exists(sys.argv[3]): os.remove(sys.argv[3])
server = socket.socket(socket.AF_UNIX); server.bind(sys.argv[3]); server.listen()
print("ready", flush=True)
while True:
    with server.accept()[0] as client:
        client.makefile().readline(); client.sendall(b"what?\n")
"#;

/// This build, as if it had been made that many days after 1970.
fn install(sandbox: &Sandbox, day: u64) -> PathBuf {
    let program = sandbox.write(sandbox.root().join(format!("app-{day}/reprise")), "");
    fs::copy(binary("reprise"), &program).unwrap();
    let built = UNIX_EPOCH + Duration::from_secs(day * 86_400);
    File::open(&program).unwrap().set_modified(built).unwrap();
    program
}

fn of(sandbox: &Sandbox, program: &Path, args: &[&str]) -> Command {
    let mut command = sandbox.command(program);
    command.args(args);
    command
}

#[test]
fn a_newer_client_replaces_the_engine_and_neither_agents_nor_followers_notice() {
    let sandbox = Sandbox::new();
    let [oldest, old, new] = [1, 2, 3].map(|day| install(&sandbox, day));
    let report = "reprise report decision Kept &&";
    let tasks = [format!("a: hold a; {report} touch a"), format!("b after a: {report} touch b")];
    let file = sandbox.piece_file("p", &piece(&[&tasks[0], &tasks[1]]));
    let follower = Background::of(&mut of(&sandbox, &old, &["run", &file]));
    sandbox.wait_for_mark("a", 1);
    let task = || {
        Run::of(&mut of(&sandbox, &oldest, &["status", "p", "--json"])).json()["tasks"][0].clone()
    };
    let agent = sandbox.wait_for("it has a pid", || task()["pid"].as_u64());
    let first = sandbox.engine_pid().unwrap();

    Run::of(&mut of(&sandbox, &new, &["engine", "status"])).success();
    assert_eq!(sandbox.engine_pid(), Some(first), "looking replaces nothing");
    let clients =
        [&new; 3].map(|new| Background::of(&mut of(&sandbox, new, &["engine", "start", "--json"])));
    let answers = clients.map(|client| client.finish().success().json()["pid"].clone());
    let second = sandbox.engine_pid().unwrap();
    assert_eq!(answers, [second; 3]);
    assert_ne!(first, second);
    assert_eq!((task()["pid"].as_u64(), sandbox.engine_pid()), (Some(agent), Some(second)));

    // As when an AppImage is unmounted.
    [old, new].iter().for_each(|program| fs::remove_dir_all(program.parent().unwrap()).unwrap());
    sandbox.release("a");
    let followed = follower.finish().success();
    assert_says(&followed.stdout, &["A newer engine has taken over. It adopts 1 live launch."]);
    assert_eq!((followed.stderr.as_str(), sandbox.engine_pid()), ("", Some(second)));
    assert_eq!(sandbox.marks("a").len(), 1);
    assert_eq!(fs::read_dir(sandbox.data().join("programs")).unwrap().count(), 1);
}

#[test]
fn a_follower_whose_app_is_gone_restarts_the_engine_from_the_private_copy() {
    let sandbox = Sandbox::new();
    let app = install(&sandbox, 1);
    let file = sandbox.piece_file("p", &piece(&["a: hold a; touch a"]));
    let follower = Background::of(&mut of(&sandbox, &app, &["run", &file]));
    sandbox.wait_until("it follows", || follower.stdout_so_far().contains("Attempt 1"));
    fs::remove_file(app).unwrap();
    sandbox.kill_engine("KILL");
    sandbox.release("a");
    follower.finish().success();
}

#[test]
fn an_engine_that_understands_nothing_is_replaced_only_if_its_version_is_older() {
    let sandbox = Sandbox::new();
    sandbox.start("p", &piece(&["a: hold a; touch a"]));
    let agent = agent_pid(&sandbox, "p", "a");
    let socket = reprise_host::DataFolder::at(&sandbox.data()).unwrap().socket().unwrap();
    let foreign = |version: &str, built_at: &str| {
        crate::stop_engine(&sandbox);
        let mut python = Command::new("python3");
        python
            .args(["-c", FOREIGN_ENGINE, version, built_at])
            .arg(&socket)
            .env("REPRISE_HOME", sandbox.data());
        let engine = Background::of(&mut python);
        sandbox.wait_until("it listens", || engine.stdout_so_far().contains("ready"));
        engine
    };
    let newer = foreign("999.0.0", "1");
    assert_says(
        sandbox.reprise(&["status", "--json"]).refused("internal"),
        &["do not understand each other"],
    );
    assert!(is_running(newer.pid()));

    let older = foreign("0.0.9", "99999999999");
    assert_eq!(agent_pid(&sandbox, "p", "a"), agent);
    assert_eq!(older.finish().code, 128 + 15);
    assert_says(events(&sandbox, "p", "engine_took_over").pop().unwrap(), &["A newer engine"]);
}
