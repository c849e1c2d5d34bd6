//! What the engine spends on 500 live tasks on Kubernetes. The engine is real, with its worktrees and
//! connections. The API server and the Pods are simulated, since no test cluster holds that many.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use reprise_workspace::pod::{Message, PROTOCOL, VERSION, Welcome, decode, encode};
use serde_json::{Value, json};
use tungstenite::WebSocket;
use tungstenite::handshake::derive_accept_key;
use tungstenite::protocol::Role;

use crate::handoff::repository_of;
use crate::table::{Figure, Row, Target};
use crate::usage::{peak_resident_bytes, processor_time};

const TASKS: usize = 500;
/// Each agent writes a line this often, and has changed one file by each copy.
const LINE_INTERVAL: Duration = Duration::from_secs(5);
const LINES_FOR_A_COPY: u64 = 9;
const SPAN: Duration = Duration::from_secs(90);

#[derive(Default)]
struct Cluster {
    jobs: Mutex<HashMap<String, Value>>,
    followed: AtomicUsize,
}

pub fn rows() -> Vec<Row> {
    let (listener, cluster) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Cluster>::default());
    let (address, own) = (listener.local_addr().unwrap(), cluster.clone());
    thread::spawn(move || {
        for (stream, cluster) in listener.incoming().flatten().zip(std::iter::repeat(own)) {
            thread::spawn(move || cluster.serve(stream));
        }
    });
    let sandbox = repository_of(50);
    let kubeconfig = json!({
        "clusters": [{"name": "mock", "cluster": {"server": format!("http://{address}")}}],
        "contexts": [{"name": "mock", "context": {"cluster": "mock"}}],
    });
    sandbox.write(sandbox.home().join(".kube/config"), &kubeconfig.to_string());
    sandbox.reprise(&["config", "--app", &format!("max_agents={TASKS}")]).success();
    let flow = format!(
        "[flow]\nparallel = {TASKS}\nrunner = 'kubernetes'\nkubernetes_context = 'mock'\nkubernetes_image = 'mock'\n"
    );
    let tasks = String::from_iter(
        (0..TASKS).map(|at| format!("[[task]]\nid = 't{at}'\nbrief = 'Work.'\n")),
    );
    sandbox.start("p", &(flow + &tasks));
    for count in (1..=TASKS).step_by(10).chain([TASKS]) {
        sandbox.wait_until("more tasks are live", || cluster.followed.load(SeqCst) >= count);
    }
    let engine = sandbox.engine_pid().expect("an engine runs");
    let (began, before) = (Instant::now(), processor_time(engine));
    thread::sleep(SPAN);
    let share = (processor_time(engine) - before).div_duration_f64(began.elapsed());
    assert_eq!(cluster.followed.load(SeqCst), TASKS, "no session was opened again");
    let row = |work, figure, most| Row::new(work, figure, Target::Amount(most));
    vec![
        row(
            "The engine with 500 live tasks in Pods",
            Figure::share_of_core(share),
            Figure::share_of_core(0.05),
        ),
        row(
            "Its peak memory, their start included",
            Figure::bytes(peak_resident_bytes(engine)),
            Figure::bytes(200_000_000),
        ),
    ]
}

impl Cluster {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream.try_clone()?);
        stream.set_nodelay(true)?;
        loop {
            let head = Vec::from_iter(
                reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()),
            );
            let Some(path) = head.first().and_then(|line| line.split([' ', '?']).nth(1)) else {
                return Ok(());
            };
            let header = |name: &str| {
                head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
            };
            if let Some(key) = header("sec-websocket-key") {
                write!(
                    stream,
                    "HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: websocket\r\n\
                     sec-websocket-protocol: v5.channel.k8s.io\r\nsec-websocket-accept: {}\r\n\r\n",
                    derive_accept_key(key.as_bytes())
                )?;
                return self.session(Pod(
                    WebSocket::from_raw_socket(stream, Role::Server, None),
                    Vec::new(),
                ));
            }
            let mut body = vec![0; header("content-length").map_or(0, |it| it.parse().unwrap())];
            reader.read_exact(&mut body)?;
            let (code, reply) = self.answer(path.rsplit('/').next().unwrap(), &body);
            let reply = reply.to_string();
            stream.write_all(
                format!("HTTP/1.1 {code} \r\ncontent-length: {}\r\n\r\n{reply}", reply.len())
                    .as_bytes(),
            )?;
        }
    }

    fn answer(&self, last_part: &str, body: &[u8]) -> (u16, Value) {
        let mut jobs = self.jobs.lock().unwrap();
        match last_part {
            "jobs" => {
                let mut job: Value = serde_json::from_slice(body).unwrap();
                job["metadata"]["uid"] = job["metadata"]["name"].clone();
                jobs.insert(job["metadata"]["name"].as_str().unwrap().to_owned(), job.clone());
                (201, job)
            }
            "pods" => {
                let status =
                    json!({"containerStatuses": [{"name": "workspace", "state": {"running": {}}}]});
                (
                    200,
                    json!({"metadata": {}, "items": [{"metadata": {"name": "pod"}, "status": status}]}),
                )
            }
            name => jobs.get(name).map_or(
                (404, json!({"status": "Failure", "reason": "NotFound", "code": 404})),
                |job| (200, job.clone()),
            ),
        }
    }

    fn session(&self, mut pod: Pod) -> io::Result<()> {
        pod.send(&Message::Hello { protocol: PROTOCOL, version: VERSION.into() }, &[])?;
        pod.send(&Message::Welcome(Welcome::default()), &[])?;
        loop {
            match pod.receive()? {
                Message::Listings(listings) => {
                    pod.send(&Message::Wanted(vec![Vec::new(); listings.len()]), &[])?
                }
                Message::End | Message::Start(_) => pod.send(&Message::Done, &[])?,
                Message::Follow(_) => break,
                _ => {}
            }
        }
        pod.send(&Message::Running { pid: Some(2) }, &[])?;
        self.followed.fetch_add(1, SeqCst);
        let line = json!({"type": "assistant", "text": "work ".repeat(200)}).to_string() + "\n";
        let put = serde_json::from_value(
            json!({"Put": {"root": 1, "name": "work.txt", "kind": "File", "mode": 0o644}}),
        )?;
        for number in fastrand::u64(..LINES_FOR_A_COPY).. {
            let stage = Message::Stage(Some(format!("Step {number}")));
            pod.send_all(&[
                (&Message::Output { is_stderr: false }, line.as_bytes()),
                (&stage, &[]),
            ])?;
            if number % LINES_FOR_A_COPY == 0 {
                pod.send_all(&[
                    (&Message::Copy, &[]),
                    (&put, line.repeat(10).as_bytes()),
                    (&Message::End, &[]),
                ])?;
                pod.receive()?;
            }
            thread::sleep(LINE_INTERVAL);
        }
        Ok(())
    }
}

/// A socket, with what has been read from it. Each of its messages begins with a stream's number.
struct Pod(WebSocket<TcpStream>, Vec<u8>);

impl Pod {
    fn send(&mut self, message: &Message, bytes: &[u8]) -> io::Result<()> {
        self.send_all(&[(message, bytes)])
    }

    /// A session sends output together with its update, and a small copy in one piece.
    fn send_all(&mut self, frames: &[(&Message, &[u8])]) -> io::Result<()> {
        let frames = frames.iter().flat_map(|(message, bytes)| encode(message, bytes).unwrap());
        self.0.send(Vec::from_iter([1].into_iter().chain(frames)).into()).map_err(io::Error::other)
    }

    fn receive(&mut self) -> io::Result<Message> {
        loop {
            match decode(&mut self.1)? {
                Some((message, _)) => return Ok(message),
                None => self
                    .1
                    .extend(self.0.read().map_err(io::Error::other)?.into_data().iter().skip(1)),
            }
        }
    }
}
