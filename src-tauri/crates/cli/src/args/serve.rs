//! Serving the window to browsers.

use std::net::IpAddr;
use std::path::PathBuf;

use clap::{ArgGroup, Args};

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("manage").conflicts_with_all(["port", "listen", "url", "cert", "key"]))]
pub struct ServeArgs {
    /// The port to listen on, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 7737)]
    pub port: u16,
    /// The IP address to listen on. Any but this machine's own needs --cert, or a proxy and --url
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = ip_address)]
    pub listen: IpAddr,
    /// The https address that browsers use. Without --cert, this says that a proxy in front provides TLS
    #[arg(long)]
    pub url: Option<String>,
    /// Serve TLS with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "key")]
    pub cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "cert")]
    pub key: Option<PathBuf>,
    /// Instead, print a link that pairs one more browser with the running server
    #[arg(long, group = "manage")]
    pub pair: bool,
    /// Instead, list the paired browsers
    #[arg(long, group = "manage")]
    pub sessions: bool,
    /// Instead, end a browser's session, or with `all` every one
    #[arg(long, value_name = "ID", group = "manage")]
    pub revoke: Option<String>,
}

fn ip_address(text: &str) -> Result<IpAddr, &'static str> {
    let text = if text == "localhost" { "127.0.0.1" } else { text.trim_matches(['[', ']']) };
    text.parse().or(Err(
        "give an IP address alone, such as 0.0.0.0. The port goes in --port, and a name in --url",
    ))
}
