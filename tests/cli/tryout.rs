//! `reprise try`.

use std::io::Read;
use std::path::PathBuf;

use reprise_testkit::{Sandbox, signal};

use crate::piece::{P, act, attempt, piece};

#[test]
fn the_tip_is_set_up_once_holds_up_no_landing_and_keeps_a_persons_edits() {
    let sandbox = Sandbox::new();
    sandbox.commit(".gitignore", "modules\n");
    let setup = "[ -n \"$REPRISE_PIECE\" ] || { mark try; released try || exit 3; }; echo installed > modules";
    let tasks = piece().flow("setup", setup).writer("a");
    tasks.run(&sandbox).success();
    assert!(sandbox.reprise(&["try", P]).exits(1).stdout.contains("Setup exited with status 3."));
    sandbox.release("try");
    let folder =
        PathBuf::from(attempt(&sandbox, "try p").success().json()["folder"].as_str().unwrap());

    sandbox.reprise(&["config", P, "try_command=cat modules *.txt"]).success();
    assert_eq!(
        (&*sandbox.reprise(&["try", P]).success().stdout, sandbox.marks("try").len()),
        ("installed\na\n", 2)
    );
    assert!(!sandbox.reprise(&["doctor"]).stdout.contains("belongs to no task"));

    sandbox.write(folder.join("a.txt"), "mine\n");
    sandbox.reprise(&["add", P, "b", "--command", "echo b > b.txt"]).success();
    sandbox.expect_at_rest(P, "review: a done, b done");
    let again = sandbox.reprise(&["try", P]).success();
    assert_eq!(again.stdout, "installed\na\nb\n");
    let snapshot = again
        .stderr
        .split(' ')
        .find(|word| word.starts_with("refs/"))
        .unwrap()
        .split('.')
        .next()
        .unwrap();
    assert_eq!(sandbox.file_at(snapshot, "a.txt").as_deref(), Some("mine"));

    act(&sandbox, "delete p");
    assert!(!folder.exists());
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
}

#[test]
fn its_server_is_confined_can_be_reached_and_ends_with_ctrl_c() {
    let python = std::process::Command::new("python3")
        .args(["-c", "import sys; print(sys.executable)"])
        .output()
        .unwrap();
    let sandbox = Sandbox::new()
        .with_program("python3", String::from_utf8(python.stdout).unwrap().trim().as_ref());
    let server = "import socket\ns = socket.create_server(('127.0.0.1', 0))\nprint(s.getsockname()[1], flush=True)\nwhile True: s.accept()[0].sendall(b'hello')";
    sandbox.commit("server.py", server);
    let command = format!(
        "{{ echo x > {}/README.md; }} 2>/dev/null; exec python3 server.py",
        sandbox.repo().display()
    );
    piece()
        .flow(
            "try_command",
            if cfg!(target_os = "linux") { &command } else { "exec python3 server.py" },
        )
        .writer("a")
        .run(&sandbox)
        .success();

    let trying = sandbox.reprise_in_background(&["try", P]);
    let port: u16 =
        sandbox.wait_for("the server listens", || trying.stdout_so_far().trim().parse().ok());
    let mut greeting = String::new();
    std::net::TcpStream::connect(("127.0.0.1", port))
        .unwrap()
        .read_to_string(&mut greeting)
        .unwrap();
    assert_eq!((&*greeting, &*sandbox.git(&["status", "--porcelain"])), ("hello", ""));
    signal(trying.pid(), "INT");
    trying.finish().exits(130);
    assert!(sandbox.launches().iter().all(|launch| launch.exit().is_some()));
}
