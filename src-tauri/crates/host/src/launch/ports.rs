//! Gives each launch a block of ten ports that no other launch has.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use crate::os;

pub const PORT_VARIABLE: &str = "REPRISE_PORT";

/// The first port of the first block. The last block ends below the range from which systems pick
/// the ports of outgoing connections.
const FIRST: u16 = 20_000;
const BLOCKS: u16 = 1_000;
const BLOCK: u16 = 10;

/// A block of ports, which is reserved until this is dropped.
pub struct Ports {
    pub first: u16,
    _lock: File,
}

impl Ports {
    /// Reserves a free block. A worktree gets the same block each time if it is free, since `setup`
    /// may have saved the numbers.
    pub fn take(locks: &Path, worktree: &Path) -> Option<Self> {
        os::create_private_folder(locks).ok()?;
        let mut hasher = DefaultHasher::new();
        worktree.hash(&mut hasher);
        let preferred = (hasher.finish() % u64::from(BLOCKS)) as u16;
        (0..BLOCKS).map(|step| FIRST + (preferred + step) % BLOCKS * BLOCK).find_map(|first| {
            let lock = File::create(locks.join(first.to_string())).ok()?;
            lock.try_lock().ok()?;
            let is_free = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_ok();
            (first..first + BLOCK).all(is_free).then_some(Self { first, _lock: lock })
        })
    }
}
