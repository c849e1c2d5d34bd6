//! Clients that misbehave harm only themselves.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;

use reprise_api::PROTOCOL_VERSION;
use reprise_host::DataFolder;
use reprise_testkit::{PATIENCE, Sandbox};
use serde_json::{Value, json};

use crate::{assert_says, piece, sandbox};

fn send(sandbox: &Sandbox, bytes: &[u8]) -> UnixStream {
    let mut stream =
        UnixStream::connect(DataFolder::at(&sandbox.data()).unwrap().socket().unwrap()).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

fn request(request: Value) -> Vec<u8> {
    format!("{}\n", json!({ "request": request, "environment": {} })).into()
}

fn answer(stream: &UnixStream) -> Value {
    serde_json::from_str(&BufReader::new(stream).lines().next().unwrap().unwrap()).unwrap()
}

#[test]
fn a_malformed_or_oversized_request_gets_an_error_and_harms_no_other_client() {
    let sandbox = sandbox();
    let file = sandbox.piece_file("p", &piece(&["a: hold a; touch a"]));
    let follower = sandbox.reprise_in_background(&["run", &file]);
    sandbox.wait_for_mark("a", 1);
    let engine = sandbox.engine_pid();
    let malformed = [
        b"\n".to_vec(),
        b"\xff\x00GET / HTTP/1.1\n".to_vec(),
        format!("{{\"other\": {}\n", "[".repeat(100_000)).into(),
        request(json!({ "x".repeat(100_000): null })),
        request(json!({ "GetPiece": { "piece": -1 } })),
    ];
    for bytes in malformed {
        let refusal = answer(&send(&sandbox, &bytes));
        assert_eq!(refusal["Err"]["code"], "bad_usage");
        assert!(refusal.to_string().len() < 1000);
    }
    assert_says(
        answer(&send(&sandbox, &vec![b' '; 70 << 20])),
        &["bad_usage", "larger than 64 MiB"],
    );
    sandbox.release("a");
    assert_eq!(follower.finish().success().stderr, "");
    assert_eq!(sandbox.engine_pid(), engine);
}

#[test]
fn clients_that_say_or_read_nothing_hold_up_neither_the_work_nor_the_idle_exit() {
    let sandbox = sandbox().with_var("REPRISE_IDLE_EXIT", "1s");
    let tasks = piece(&["a: hold a; touch a"]);
    sandbox.start("p", &format!("{tasks}brief = '{}'", "long ".repeat(150_000)));
    let mut stuck = send(&sandbox, &request(json!({ "GetSpec": { "piece": 1 } })));
    stuck.read_exact(&mut [0]).unwrap();
    let _silent = [send(&sandbox, b""), send(&sandbox, b"{\"request\":")];
    let watcher = send(&sandbox, &request(json!({ "Watch": null })));
    sandbox.release("a");
    sandbox.expect_at_rest("p", "review: a done");
    drop(watcher);
    sandbox.wait_until("the engine has exited", || sandbox.engine_pid().is_none());
    let mut rest = Vec::new();
    stuck.read_to_end(&mut rest).unwrap();
    assert!(!rest.ends_with(b"\n"), "its answer fitted into the socket, so it held nothing up");
}

#[test]
fn a_client_of_another_protocol_version_is_told_the_cause_and_can_only_stop_the_engine() {
    let sandbox = sandbox();
    sandbox.reprise(&["engine", "start"]).success();
    let ask = |protocol: u32, name: &str| {
        let line = json!({ "protocol": protocol, "request": { name: null }, "environment": {} });
        answer(&send(&sandbox, format!("{line}\n").as_bytes()))
    };
    let (older, newer) = (PROTOCOL_VERSION - 1, PROTOCOL_VERSION + 1);
    assert!(ask(PROTOCOL_VERSION, "GetOverview")["Ok"].is_object());
    assert_says(ask(older, "GetOverview"), &["bad_usage", "is older than", "start the new one"]);
    for name in ["GetOverview", "NotInventedYet"] {
        let version = format!("protocol version {newer}");
        assert_says(ask(newer, name), &["is newer than", &version, "reprise engine stop"]);
    }
    assert_eq!(ask(newer, "StopEngine"), json!({ "Ok": null }));
    sandbox.wait_until("the engine has exited", || sandbox.engine_pid().is_none());
}
