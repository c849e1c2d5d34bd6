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

/// The variable that is set within a sandbox, where the engine cannot be reached.
pub const SANDBOX_VARIABLE: &str = "REPRISE_SANDBOX";

/// Describes a sandbox. Whatever no mount covers is read-only. The description holds paths and
/// names, and no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sandbox {
    pub bwrap: PathBuf,
    /// The path of pasta. If it is set, the ports that are bound inside are private.
    pub pasta: Option<PathBuf>,
    /// A deeper mount covers a shallower one, and of two at one path the later wins.
    pub mounts: Vec<Mount>,
    /// The names of the variables that the command does not get.
    pub withheld: Vec<String>,
    pub login: Option<Login>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    /// The mount point, as a path with no symbolic link in it.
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
    /// The file or folder appears empty.
    Hidden,
    /// A file of settings shows without its secrets.
    Redacted,
    /// The folder can be read, and what is written goes to this layer.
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
        if has_no_link_above(&copy) {
            let _ = fs::remove_file(copy);
        }
    }
}

/// Whether no folder above `file` is a symbolic link. A task may have replaced one of its folders
/// with a link.
fn has_no_link_above(file: &Path) -> bool {
    let existing = file.ancestors().skip(1).find(|folder| folder.symlink_metadata().is_ok());
    existing.is_some_and(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == folder))
}

impl Sandbox {
    /// The arguments to put before a command so that it runs inside. `reprise` is this program.
    pub fn prefix(&self, reprise: &Path) -> io::Result<Vec<OsString>> {
        let description = serde_json::to_string(self)?;
        Ok(vec![reprise.into(), "sandbox".into(), "enter".into(), description.into()])
    }
}

/// The main function of `reprise sandbox`, which runs as each process between the sandbox's caller
/// and its command.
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
