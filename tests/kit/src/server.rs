//! `reprise serve`, and plain HTTP to it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::{Background, Sandbox};

/// Dropping it ends the server. It must be dropped before its sandbox, since it restarts the engine.
pub struct Server {
    pub process: Background,
    /// The first line of its output.
    pub link: String,
}

impl Sandbox {
    /// It listens on a loopback address that only this test uses, so it can come back on the same port.
    pub fn serve(&self, options: &[&str]) -> Server {
        let [_, high, middle, low] = std::process::id().to_be_bytes();
        let address = format!("127.{}.{middle}.{low}", high + 1);
        let port = (10_000 + port_offset(self)).to_string();
        self.serve_with(&[&["--listen", &address, "--port", &port], options].concat())
    }

    pub fn serve_with(&self, options: &[&str]) -> Server {
        let process = self.reprise_in_background(&[&["serve"], options].concat());
        let first_line = || Some(process.stdout_so_far().split_once('\n')?.0.to_owned());
        Server { link: self.wait_for("the server prints its link", first_line), process }
    }
}

/// Without nextest, several tests share a process and so an address.
fn port_offset(sandbox: &Sandbox) -> u16 {
    let name = reprise_host::short_name(sandbox.root());
    u16::from_str_radix(&name[..4], 16).unwrap() % 20_000
}

impl Server {
    pub fn origin(&self) -> &str {
        self.link.split_once("/#").unwrap().0
    }

    pub fn host(&self) -> &str {
        self.origin().split_once("://").unwrap().1
    }

    /// Returns the status and the body. A later header replaces an earlier one of its name.
    pub fn post(&self, route: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let mut reply = Vec::new();
        // A server that refuses a request may reset the connection after its reply.
        let _ = self.begin(route, headers, body).read_to_end(&mut reply);
        let reply = String::from_utf8(reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    pub fn begin(&self, route: &str, headers: &[(&str, &str)], body: &str) -> TcpStream {
        let length = body.len().to_string();
        let usual = [("Host", self.host()), ("Origin", self.origin()), ("Content-Length", &length)];
        let all: std::collections::BTreeMap<_, _> = usual.iter().chain(headers).copied().collect();
        let lines =
            String::from_iter(all.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        let mut stream = TcpStream::connect(self.host()).unwrap();
        stream.set_read_timeout(Some(crate::PATIENCE)).unwrap();
        let _ =
            stream.write_all(format!("POST /api/{route} HTTP/1.0\r\n{lines}\r\n{body}").as_bytes());
        stream
    }

    /// Returns the status and the reply to pairing with this link.
    pub fn try_link(&self, link: &str) -> (u16, Value) {
        let pairing =
            json!({"code": link.split_once("#pair=").unwrap().1, "name": "A \u{1b}[31mtest"});
        let (status, body) = self.post("pair", &[], &pairing.to_string());
        (status, serde_json::from_str(&body).unwrap())
    }

    /// Returns the new session's id, and the value of its `Authorization` header.
    pub fn pair(&self, link: &str) -> (String, String) {
        let (status, session) = self.try_link(link);
        assert_eq!(status, 200, "{session}");
        (
            session["id"].as_str().unwrap().to_owned(),
            format!("Bearer {}", session["token"].as_str().unwrap()),
        )
    }
}
