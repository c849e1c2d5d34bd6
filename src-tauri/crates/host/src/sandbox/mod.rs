//! A sandbox, as a list of what is mounted where. `linux` builds it with bubblewrap.

#[cfg(target_os = "linux")]
pub(crate) mod linux;
mod login;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{fs, io};

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
use self::linux::run;
pub use self::login::Login;

/// It is set within a sandbox, where the engine cannot be reached.
pub const SANDBOX_VARIABLE: &str = "REPRISE_SANDBOX";

/// Whatever no mount covers can be read and not written. It holds paths and names, and no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    pub bwrap: PathBuf,
    /// With it, the ports that are bound inside are private.
    pub pasta: Option<PathBuf>,
    /// A deeper one covers a shallower one, and of two at one place the later wins.
    pub mounts: Vec<Mount>,
    pub withheld: Vec<String>,
    pub login: Option<Login>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    /// It has no symbolic link in it.
    pub at: PathBuf,
    pub access: Access,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
    /// Another file or folder shows in its place.
    ReadFrom(PathBuf),
    WriteFrom(PathBuf),
    /// It seems empty.
    Hidden,
    /// A file of settings shows without its secrets.
    Redacted,
    /// It can be read, and what is written goes to this layer.
    Private(Layer),
}

/// The folder that keeps a task's own changes to a home. Only one process at a time may mount it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layer(pub PathBuf);

impl Layer {
    /// Holds the changed files, by their paths within the home.
    pub fn changes(&self) -> PathBuf {
        self.0.join("changes")
    }

    /// Lets the home's own version of a file show again.
    pub fn forget(&self, file: &Path) {
        let copy = self.changes().join(file);
        if is_reached_directly(&copy) {
            let _ = fs::remove_file(copy);
        }
    }
}

/// A task may have put a link where one of its folders was.
fn is_reached_directly(file: &Path) -> bool {
    let existing = file.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
    existing.is_some_and(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == folder))
}

impl Sandbox {
    /// The words to put before a command, so that it runs inside. `reprise` is this program.
    pub fn prefix(&self, reprise: &Path) -> io::Result<Vec<OsString>> {
        let plan = serde_json::to_string(self)?;
        Ok(vec![reprise.into(), "sandbox".into(), "enter".into(), plan.into()])
    }
}

/// The whole life of `reprise sandbox`, which is each process between a starter and its command.
pub fn run_sandbox(arguments: &[OsString]) -> ExitCode {
    run(arguments).unwrap_or_else(|error| {
        eprintln!("The sandbox could not be entered: {error}");
        ExitCode::from(125)
    })
}

#[cfg(not(target_os = "linux"))]
fn run(_: &[OsString]) -> io::Result<ExitCode> {
    Err(io::Error::other("this system has none"))
}
