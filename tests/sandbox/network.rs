//! A task's own ports, and the services on the user's loopback.

use std::collections::BTreeSet;
use std::io::Write;
use std::net::TcpListener;

use reprise_testkit::Sandbox;

use crate::piece::{P, piece};

/// `serve PORT` listens, calls itself, and holds the port. `call PORT` prints what it is told.
const SERVE: &str = r#"exec python3 -c '
import os, socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
socket.create_connection(server.getsockname())
server.accept()
os.system("hold bound")' "$1""#;
const CALL: &str = r#"exec python3 -c '
import socket, sys
print(socket.create_connection(("127.0.0.1", int(sys.argv[1]))).recv(99).decode())' "$1" 2>/dev/null"#;

fn sandbox() -> Sandbox {
    Sandbox::new()
        .with_pasta()
        .with_tool("python3")
        .with_script("serve", SERVE)
        .with_script("call", CALL)
}

fn users_service() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|mut it| drop(it.write(b"hello")))
    });
    port
}

#[test]
fn two_tasks_bind_one_port_at_once_and_reach_the_users_services() {
    let sandbox = sandbox();
    // Below the ports that are handed out, so that no other test listens on it.
    let command = format!("set -e; serve 19876; mark heard $(call {})", users_service());
    let file = sandbox.piece_file(P, &piece().task("a", &command).task("b", &command).toml());
    let start = sandbox.reprise(&["run", &file, "--detach"]).success();
    assert!(
        !start.stderr.contains("share this machine's network"),
        "pasta needs a default route: {start}"
    );
    sandbox.wait_for_mark("bound", 2);
    sandbox.release("bound");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(sandbox.marks("heard"), ["hello", "hello"]);
}

#[test]
fn without_pasta_the_start_says_so_and_each_task_has_ports_of_its_own() {
    let sandbox = sandbox().without_tool("pasta");
    let command = format!(
        "set -e; mark port $REPRISE_PORT; mark heard $(call {}); serve $((REPRISE_PORT + 9))",
        users_service()
    );
    let file = sandbox.piece_file(P, &piece().task("a", &command).task("b", &command).toml());
    let start = sandbox.reprise(&["run", &file, "--detach"]).success();
    assert!(start.stderr.contains("share this machine's network"), "{start}");
    sandbox.wait_for_mark("bound", 2);
    sandbox.release("bound");
    sandbox.expect_at_rest(P, "review: a done, b done");
    assert_eq!(BTreeSet::from_iter(sandbox.marks("port")).len(), 2);
    assert_eq!(sandbox.marks("heard"), ["hello", "hello"]);
}
