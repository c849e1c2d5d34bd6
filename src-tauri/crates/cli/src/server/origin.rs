//! The address at which browsers reach the server, and which other names it answers to.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use axum::http::Uri;
use axum::http::uri::Authority;
use reprise_core::{Code, Refusal};

#[derive(Clone, Debug)]
pub struct Origin {
    is_https: bool,
    host: String,
    port: u16,
}

impl Origin {
    /// Refuses whatever would send a session over a network without TLS.
    pub fn choose(url: Option<&str>, socket: SocketAddr, has_tls: bool) -> Result<Self, Refusal> {
        let (ip, port) = (socket.ip(), socket.port());
        let host = if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() };
        let origin = url.map_or(Ok(Self { is_https: has_tls, host, port }), Self::parse)?;
        let refuse = |cause: String, fix| Err(Refusal::new(Code::BadUsage, cause).hint(fix));
        if !origin.is_https && has_tls {
            refuse(
                format!("{origin} is not encrypted, but --cert serves TLS."),
                "Begin --url with https://.",
            )
        } else if !(origin.is_https || (ip.is_loopback() && is_loopback(&origin.host))) {
            let exposed = if ip.is_loopback() { origin.to_string() } else { ip.to_string() };
            refuse(
                format!(
                    "Others can reach {exposed}, and without TLS they could take over a browser's session."
                ),
                "Give --cert and --key. If a proxy in front provides TLS, name it with --url https://NAME. Or leave out --listen, and use `ssh -L`.",
            )
        } else if url.is_none() && ip.is_unspecified() {
            refuse(
                format!("A link cannot lead to {ip}."),
                "Name the address that browsers use, with --url https://NAME:PORT.",
            )
        } else {
            Ok(origin)
        }
    }

    fn parse(url: &str) -> Result<Self, Refusal> {
        let read = |uri: Uri| {
            let is_https =
                ["http", "https"].iter().position(|it| uri.scheme_str() == Some(it))? == 1;
            let port = uri.port_u16().unwrap_or(default_port(is_https));
            let is_bare =
                uri.path_and_query().is_none_or(|rest| rest == "/") && !url.contains(['@', '#']);
            is_bare.then_some(Self { is_https, host: uri.host()?.to_owned(), port })
        };
        url.trim().to_lowercase().parse().ok().and_then(read).ok_or_else(|| {
            Refusal::new(
                Code::BadUsage,
                format!("`{url}` is not an address that Reprise can be served at."),
            )
            .hint("Give a scheme and a name, with no path, such as https://build.example.org:8443.")
        })
    }

    /// Any other name is refused, since a foreign site can point its own name at this machine. The
    /// port is free, because `ssh -L` may change it.
    pub fn admits_host(&self, header: &str) -> bool {
        let is_ours = |it: Authority| it.host() == self.host || is_loopback(it.host());
        header.to_lowercase().parse().is_ok_and(is_ours)
    }

    /// Whether the page that sent a request is ours. A proxy may have rewritten `host`.
    pub fn admits_page(&self, page: &str, host: &str) -> bool {
        let is_same_loopback = |rest: &str| {
            rest == host && rest.parse().is_ok_and(|it: Authority| is_loopback(it.host()))
        };
        page == self.to_string()
            || page.split_once("://").is_some_and(|(_, rest)| is_same_loopback(rest))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_https { "https" } else { "http" }, self.host)?;
        if self.port == default_port(self.is_https) { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

fn default_port(is_https: bool) -> u16 {
    if is_https { 443 } else { 80 }
}

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: Option<&str>, socket: &str, has_tls: bool) -> Result<Origin, Refusal> {
        Origin::choose(url, socket.parse().unwrap(), has_tls)
    }

    #[test]
    fn a_session_never_crosses_a_network_in_the_clear() {
        for (url, socket, has_tls, expected) in [
            (None, "127.0.0.1:7", false, Some("http://127.0.0.1:7")),
            (None, "[::1]:7", false, Some("http://[::1]:7")),
            (None, "192.0.2.1:7", true, Some("https://192.0.2.1:7")),
            (Some("http://localhost:9"), "127.0.0.1:7", false, Some("http://localhost:9")),
            (Some(" HTTPS://Box.example:443/ "), "0.0.0.0:7", false, Some("https://box.example")),
            (None, "192.0.2.1:7", false, None),
            (None, "0.0.0.0:7", false, None),
            (None, "0.0.0.0:7", true, None),
            (Some("http://localhost:7"), "0.0.0.0:7", false, None),
            (Some("http://localhost:7"), "127.0.0.1:7", true, None),
            (Some("http://box.example"), "127.0.0.1:7", false, None),
            (Some("box.example"), "127.0.0.1:7", false, None),
            (Some("https://box.example/reprise"), "127.0.0.1:7", false, None),
        ] {
            let found = chosen(url, socket, has_tls).ok().map(|it| it.to_string());
            assert_eq!(found.as_deref(), expected, "{url:?} on {socket}");
        }
    }

    #[test]
    fn only_our_own_names_and_pages_are_admitted() {
        let origin = chosen(Some("https://box.example"), "127.0.0.1:7", false).unwrap();
        for host in ["box.example", "BOX.example:443", "localhost:9", "127.0.0.1:7", "[::1]:7"] {
            assert!(origin.admits_host(host), "{host}");
        }
        for host in [
            "",
            "other.example",
            "box.example.other.example",
            "localhost.other.example",
            "0.0.0.0:7",
        ] {
            assert!(!origin.admits_host(host), "{host}");
        }
        assert!(origin.admits_page("https://box.example", "127.0.0.1:7"));
        assert!(origin.admits_page("http://localhost:9", "localhost:9"));
        for (page, host) in [
            ("http://localhost:3000", "localhost:9"),
            ("http://box.example", "box.example"),
            ("null", "localhost:9"),
        ] {
            assert!(!origin.admits_page(page, host), "{page}");
        }
    }
}
