//! The user's account.

use std::io;

use interprocess::local_socket::{ListenerOptions, PeerCreds};
use nix::unistd::geteuid;
use reprise_core::Environment;

/// The default options suffice, since the socket's folder keeps other users out.
pub fn private_listener() -> io::Result<ListenerOptions<'static>> {
    Ok(ListenerOptions::new())
}

pub fn is_this_user(peer: &PeerCreds) -> io::Result<bool> {
    Ok(peer.euid() == Some(geteuid().as_raw()))
}

/// Returns `None`, since Unix keeps an account's variables only in the profile of its login shell.
pub fn account_environment() -> Option<io::Result<Environment>> {
    None
}
