//! Passes TCP connections on, counts their bytes, and can cut them off.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread;

#[derive(Default)]
struct Shared {
    is_cut: AtomicBool,
    /// Towards the target, and back.
    bytes: [AtomicU64; 2],
}

pub struct Forwarder {
    pub address: String,
    shared: Arc<Shared>,
}

impl Forwarder {
    pub fn start(host: &str, target: &str) -> Self {
        let (listener, shared) = (TcpListener::bind((host, 0)).unwrap(), Arc::<Shared>::default());
        let (address, target, own) =
            (listener.local_addr().unwrap().to_string(), target.to_owned(), shared.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let Ok(server) = TcpStream::connect(&target) else { continue };
                for (way, from, to) in [(0, &client, &server), (1, &server, &client)] {
                    let (from, to, shared) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), own.clone());
                    thread::spawn(move || pass_on(from, to, &shared, way));
                }
            }
        });
        Self { address, shared }
    }

    /// While it is cut, bytes vanish and nobody is told, as when a cable is pulled.
    pub fn set_cut(&self, is_cut: bool) {
        self.shared.is_cut.store(is_cut, SeqCst);
    }

    pub fn bytes(&self) -> [u64; 2] {
        self.shared.bytes.each_ref().map(|it| it.load(SeqCst))
    }
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, shared: &Shared, way: usize) {
    let (mut chunk, mut is_broken) = (vec![0; 64 << 10], false);
    let _ = to.set_nodelay(true);
    while let Ok(length @ 1..) = from.read(&mut chunk) {
        shared.bytes[way].fetch_add(length as u64, SeqCst);
        is_broken |= shared.is_cut.load(SeqCst);
        if !is_broken && to.write_all(&chunk[..length]).is_err() {
            break;
        }
    }
    if !is_broken && !shared.is_cut.load(SeqCst) {
        let _ = to.shutdown(Shutdown::Write);
    }
}
