//! The browsers that are paired with `reprise serve`, and where that serves.
//!
//! The server and the engine share these records. They hold only hashes, so reading them pairs nobody.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use reprise_core::Time;
use reprise_core::text::hex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::DataFolder;
use crate::files::{self, Lock};
use crate::identity::Identity;

/// A link may lie in a log or a terminal's history, so it soon expires.
const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);
const ID_CHARS: usize = 8;

pub struct Browsers {
    records: PathBuf,
    lock: PathBuf,
    server: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Records {
    codes: Vec<PairingCode>,
    sessions: Vec<BrowserSession>,
}

#[derive(Serialize, Deserialize)]
struct PairingCode {
    hash: String,
    expires_at: Time,
    printed_to: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct BrowserSession {
    pub id: String,
    pub name: String,
    pub paired_at: Time,
    pub connected_at: Time,
    hash: String,
}

#[derive(Serialize, Deserialize)]
struct Server {
    process: Identity,
    address: String,
}

impl DataFolder {
    pub fn browsers(&self) -> Browsers {
        Browsers {
            records: self.root().join("browsers.json"),
            lock: self.run().join("browsers.lock"),
            server: self.run().join("server.json"),
        }
    }
}

impl Browsers {
    /// Records that this process serves at `address`, for as long as it lives.
    pub fn announce(&self, address: &str) -> io::Result<()> {
        let server = Server { process: Identity::of_this_process()?, address: address.to_owned() };
        files::write_volatile_record(&self.server, &server)
    }

    /// Returns `None` unless a server runs.
    pub fn address(&self) -> Option<String> {
        let server: Server = files::read_record(&self.server).ok()?;
        server.process.is_alive().then_some(server.address)
    }

    /// Returns a code that pairs one browser, and when it expires.
    pub fn new_code(&self, printed_to: Option<PathBuf>) -> io::Result<(String, Time)> {
        let (code, expires_at) = (random::<16>()?, now().plus(CODE_LIFETIME));
        let record = PairingCode { hash: hash(&code), expires_at, printed_to };
        self.change(|records| records.codes.push(record))?;
        Ok((code, expires_at))
    }

    /// Returns the files that hold a code which still works. Records that cannot be read pair nobody.
    pub fn files_with_codes(&self) -> impl Iterator<Item = PathBuf> {
        let codes = self.read().unwrap_or_default().codes.into_iter();
        codes.filter(|code| code.expires_at > now()).filter_map(|code| code.printed_to)
    }

    /// Spends a code, and returns the new session's id and token. Returns `None` for a code that is
    /// unknown, spent or expired.
    pub fn pair(&self, code: &str, name: String) -> io::Result<Option<(String, String)>> {
        let (code, token) = (hash(code), random::<32>()?);
        // A wrong guess must not cost a write.
        if self.read()?.codes.iter().all(|it| it.hash != code) {
            return Ok(None);
        }
        let hash = hash(&token);
        let id = hash[..ID_CHARS].to_owned();
        let session =
            BrowserSession { id: id.clone(), name, paired_at: now(), connected_at: now(), hash };
        self.change(|records| {
            records.codes.remove(records.codes.iter().position(|it| it.hash == code)?);
            records.sessions.push(session);
            Some((id, token))
        })
    }

    /// Oldest first.
    pub fn sessions(&self) -> io::Result<Vec<BrowserSession>> {
        Ok(self.read()?.sessions)
    }

    pub fn admits(&self, token: &str) -> io::Result<bool> {
        let hash = hash(token);
        Ok(self.sessions()?.iter().any(|session| session.hash == hash))
    }

    pub fn note_connection(&self, token: &str) -> io::Result<()> {
        let hash = hash(token);
        self.change(|records| {
            let own = records.sessions.iter_mut().filter(|session| session.hash == hash);
            own.for_each(|session| session.connected_at = now());
        })
    }

    /// Returns whether there was such a session. The unspent codes go too, since that browser may
    /// have asked for one.
    pub fn revoke(&self, id: &str) -> io::Result<bool> {
        self.change(|records| {
            let at = records.sessions.iter().position(|session| session.id == id);
            at.map(|at| (records.sessions.remove(at), records.codes.clear())).is_some()
        })
    }

    /// This also replaces records that are damaged.
    pub fn revoke_all(&self) -> io::Result<()> {
        let _lock = Lock::wait_for(&self.lock)?;
        files::write_record(&self.records, &Records::default())
    }

    fn read(&self) -> io::Result<Records> {
        match files::read_record(&self.records) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Records::default()),
            records => records,
        }
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Records) -> T) -> io::Result<T> {
        let _lock = Lock::wait_for(&self.lock)?;
        let mut records = self.read()?;
        records.codes.retain(|code| code.expires_at > now());
        let result = edit(&mut records);
        files::write_record(&self.records, &records).map(|()| result)
    }
}

fn now() -> Time {
    SystemTime::now().into()
}

fn random<const BYTES: usize>() -> io::Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(hex(&bytes))
}

fn hash(secret: &str) -> String {
    hex(&Sha256::digest(secret))
}
