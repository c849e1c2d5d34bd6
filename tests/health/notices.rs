//! Notices, sent to a server of the test's own on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use reprise_testkit::Sandbox;
use serde_json::{Value, json};

use crate::{assert_says, codes, findings, piece, stop_engine};

const OK: &str = "200 OK";
const HANG: &str = "";

/// Gives each request the next of its answers, and repeats the last.
struct Server {
    address: String,
    /// The head and the body of each request.
    requests: Arc<Mutex<Vec<(String, String)>>>,
}

impl Server {
    fn answering(answers: &[&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (answers, requests) =
            (Vec::from_iter(answers.iter().map(|it| it.to_string())), server.requests.clone());
        std::thread::spawn(move || {
            let mut open = Vec::new();
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                let request = read_request(&stream);
                requests.lock().unwrap().push(request);
                match &*answers[number.min(answers.len() - 1)] {
                    HANG => open.push(stream),
                    answer => {
                        _ = write!(
                            stream,
                            "HTTP/1.1 {answer}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
                        )
                    }
                }
            }
        });
        server
    }

    fn count(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    #[track_caller]
    fn request(&self, sandbox: &Sandbox, index: usize) -> (String, String) {
        sandbox.wait_for("the notice arrives", || self.requests.lock().unwrap().get(index).cloned())
    }

    #[track_caller]
    fn notice(&self, sandbox: &Sandbox, index: usize) -> Value {
        serde_json::from_str(&self.request(sandbox, index).1).unwrap()
    }

    fn listen_to(&self, sandbox: &Sandbox, path: &str) {
        sandbox
            .reprise(&["config", "--app", &format!("notify_url={}{path}", self.address)])
            .success();
    }
}

fn read_request(stream: &TcpStream) -> (String, String) {
    let (mut reader, mut head, mut body) = (BufReader::new(stream), String::new(), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head
        .lines()
        .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
    (head, body)
}

#[test]
fn a_halt_is_told_once_across_a_restart_and_what_follows_is_grouped() {
    let (sandbox, server) = (Sandbox::new(), Server::answering(&[OK]));
    server.listen_to(&sandbox, "/hook");
    sandbox.start("p", &piece(&["a: echo on fire >&2; false"]));
    let first = server.notice(&sandbox, 0);
    assert_eq!([&first["kind"], &first["piece"], &first["task"]], ["needs_you", "p", "a"]);
    assert_says(&first["text"], &["on fire"]);

    sandbox.run("q", &piece(&["a: touch a"])).success();
    sandbox.run("r", &piece(&["a: touch a"])).success();
    let pieces = |notice: Value| {
        Vec::from_iter(notice["items"].as_array().unwrap().iter().map(|it| it["piece"].clone()))
    };
    let second = server.notice(&sandbox, 1);
    assert_eq!(
        (&second["kind"].clone(), pieces(second)),
        (&json!("review"), vec![json!("q"), json!("r")])
    );

    sandbox.kill_engine("KILL");
    sandbox.start("s", &piece(&["a: false"]));
    assert_eq!(pieces(server.notice(&sandbox, 2)), ["s"]);
}

#[test]
fn a_command_gets_the_notice_on_stdin_and_a_tasks_words_stay_text() {
    let sandbox = Sandbox::new();
    sandbox
        .reprise(&["config", "--app", r#"notify_command=cat > "$SHARED/notice"; mark told $#"#])
        .success();
    sandbox.start("p", &piece(&["a: echo '$(mark ran) `mark ran`' >&2; false"]));
    assert_eq!(sandbox.wait_for_mark("told", 1), ["0"]);
    let notice: Value =
        serde_json::from_slice(&std::fs::read(sandbox.shared().join("notice")).unwrap()).unwrap();
    assert_says(&notice["text"], &["$(mark ran) `mark ran`"]);
    assert_eq!(sandbox.marks("ran"), [""; 0]);
}

#[test]
fn each_service_gets_its_own_form() {
    let (sandbox, server) = (Sandbox::new(), Server::answering(&[OK]));
    assert_says(sandbox.reprise(&["notify"]).exits(2), &["notify_url", "reprise config --app"]);
    for path in ["/services/T0/B0/x", "/api/webhooks/1/x", "/ntfy/topic"] {
        server.listen_to(&sandbox, path);
        sandbox.reprise(&["notify"]).success();
    }
    assert_says(&server.notice(&sandbox, 0)["text"], &["*A test from Reprise*"]);
    assert_says(&server.notice(&sandbox, 1)["content"], &["**A test from Reprise**"]);
    let (head, body) = server.request(&sandbox, 2);
    assert_says(head.to_lowercase(), &["title: a test from reprise"]);
    assert!(body.starts_with("You will be told"), "{body}");
}

#[test]
fn a_notice_that_is_refused_is_sent_again_until_it_arrives() {
    let (sandbox, server) = (Sandbox::new(), Server::answering(&["503 Busy", "429 Slow Down", OK]));
    server.listen_to(&sandbox, "/hook");
    sandbox.start("p", &piece(&["a: touch a"]));
    assert_eq!(server.notice(&sandbox, 2)["items"], server.notice(&sandbox, 0)["items"]);
    sandbox.wait_until("Health is clear", || findings(&sandbox, &[]).is_empty());
}

#[test]
fn a_server_that_hangs_holds_up_neither_work_nor_the_command_and_shows_in_health() {
    let (sandbox, server) = (Sandbox::new(), Server::answering(&[HANG]));
    server.listen_to(&sandbox, "/hook");
    sandbox.reprise(&["config", "--app", "notify_command=mark told"]).success();
    sandbox.start("p", &piece(&["a: touch a"]));
    server.request(&sandbox, 0);
    sandbox.wait_for_mark("told", 1);
    sandbox.run("q", &piece(&["a: touch a"])).success();
    sandbox.wait_until("it is a finding", || codes(&findings(&sandbox, &[])) == ["notice_failed"]);
}

#[test]
fn a_redirect_is_not_followed_and_the_address_is_shown_nowhere() {
    let (sandbox, elsewhere) = (Sandbox::new(), Server::answering(&[OK]));
    let server = Server::answering(&[&format!("307 Moved\r\nLocation: {}/", elsewhere.address)]);
    server.listen_to(&sandbox, "/made-up-topic-name");
    let failed = sandbox.reprise(&["notify"]).exits(1);
    assert_says(&failed, &["redirects"]);
    assert_eq!((server.count(), elsewhere.count()), (1, 0));

    sandbox.run("p", &piece(&["a: env > a"])).success();
    let commands: [&[&str]; 5] = [
        &["config", "--app"],
        &["config", "--app", "--json"],
        &["doctor", "--json"],
        &["events", "p"],
        &["export", "p"],
    ];
    let mut shown = commands.map(|args| sandbox.reprise(args).to_string()).join("\n");
    stop_engine(&sandbox);
    shown += &std::fs::read_to_string(sandbox.data().join("logs/engine.log")).unwrap();
    shown += &format!("{failed}{:?}", sandbox.landed("p", "a"));
    assert!(!shown.contains("made-up-topic-name"), "{shown}");
}

#[test]
fn a_closed_port_and_a_bad_address_each_name_their_cause() {
    let sandbox = Sandbox::new();
    assert_says(
        sandbox.reprise(&["config", "--app", "notify_url=my-topic"]).exits(2),
        &["https://"],
    );
    // A client's end of a connection holds its port, and accepts nothing there.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let held = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    sandbox
        .reprise(&[
            "config",
            "--app",
            &format!("notify_url=http://{}/", held.local_addr().unwrap()),
        ])
        .success();
    assert_says(sandbox.reprise(&["notify"]).exits(1), &["could not be reached"]);
}
