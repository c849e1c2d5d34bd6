//! Finds whether a task has a TCP connection to an address.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::Path;

use procfs::net::TcpState;
use procfs::process::{FDTarget, Process};

use super::leftovers::with_descendants;
use super::marks::launch_of;

/// This asks the launches and not the connection's peer. That may be pasta, whose sockets an
/// ordinary user cannot list.
pub fn is_launch_connected_to(address: SocketAddr, launches: &Path) -> bool {
    with_descendants(|process| launch_of(process.pid, launches).is_some())
        .iter()
        .flat_map(|process| Process::new(process.pid.cast_signed()))
        .any(|process| peers(&process).any(|peer| reaches(peer, address)))
}

/// The addresses from which the process can still get a reply.
fn peers(process: &Process) -> impl Iterator<Item = SocketAddr> {
    let open = process.fd().into_iter().flatten().flatten();
    let own = BTreeSet::from_iter(open.filter_map(|file| match file.target {
        FDTarget::Socket(inode) => Some(inode),
        _ => None,
    }));
    let sockets = [process.tcp(), process.tcp6()].into_iter().flatten().flatten();
    sockets
        .filter(move |it| own.contains(&it.inode))
        .filter(|it| {
            matches!(it.state, TcpState::Established | TcpState::FinWait1 | TcpState::FinWait2)
        })
        .map(|it| it.remote_address)
}

/// Pasta may forward one loopback address to another.
fn reaches(peer: SocketAddr, address: SocketAddr) -> bool {
    let [one, other] = [peer, address].map(|it| it.ip().to_canonical());
    peer.port() == address.port() && (one == other || (one.is_loopback() && other.is_loopback()))
}
