//! Python environments: recognising one, and giving a worktree its own on top of the user's.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_core::Environment;

use crate::spawn::bare_command;

/// The script that makes an overlay. It runs in the interpreter, because only that knows its own
/// folders, whether it is the system's, conda's or behind a shim.
const OVERLAY: &str = include_str!("overlay.py");

/// The virtual or conda environment that holds `path`, or is it.
pub fn environment_of(path: &Path) -> Option<&Path> {
    let is_one = |it: &&Path| it.join("pyvenv.cfg").is_file() || it.join("conda-meta").is_dir();
    path.ancestors().take(3).find(is_one)
}

pub fn is_overlay(environment: &Path) -> bool {
    environment.join("reprise-overlay").exists()
}

pub fn scripts(environment: &Path) -> PathBuf {
    environment.join(if cfg!(windows) { "Scripts" } else { "bin" })
}

/// Whether a package was installed into the environment from `folder`, or from within it.
pub fn installs_from(environment: &Path, folder: &Path) -> bool {
    let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let sites = list(environment.join("lib")).map(|version| version.path().join("site-packages"));
    let entries = sites.chain([environment.join("Lib/site-packages")]).flat_map(list);
    let mut records = entries.filter_map(|entry| match entry.path().extension()?.to_str()? {
        "pth" | "egg-link" => fs::read_to_string(entry.path()).ok(),
        "dist-info" => fs::read_to_string(entry.path().join("direct_url.json"))
            .ok()
            .filter(|origin| origin.contains("dir_info")),
        _ => None,
    });
    let folder = folder.to_string_lossy();
    records.any(|text| ["/", "\"", "\n"].iter().any(|end| text.contains(&format!("{folder}{end}"))))
}

pub struct Overlays<'a> {
    pub checkout: &'a Path,
    pub worktree: &'a Path,
    /// The folder that holds the overlays.
    pub folder: &'a Path,
    pub variables: &'a Environment,
    /// The arguments that run a command in the worktree's sandbox. They are needed because a task
    /// may have written the interpreter.
    pub prefix: &'a [std::ffi::OsString],
}

impl Overlays<'_> {
    /// Makes or refreshes the overlay of that interpreter's environment, and returns its folder.
    /// Returns `None` if the program is not a working Python 3, which can happen with a shim.
    pub fn over(&self, python: &Path) -> io::Result<Option<PathBuf>> {
        let mut words = self.prefix.iter().map(Path::new).chain([python]);
        let mut command = bare_command(words.next().unwrap_or(python), self.variables)?;
        command.args(words);
        // The folder decides which version a shim runs.
        command.current_dir(self.worktree).env_remove("PYTHONPATH").args(["-B", "-c", OVERLAY]);
        command.args([
            self.checkout,
            self.worktree,
            self.folder,
            python.parent().unwrap_or(python),
        ]);
        let Ok(output) = command.output() else { return Ok(None) };
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut lines = printed.lines().skip_while(|line| *line != "running");
        match (lines.next(), lines.next()) {
            (None, _) => Ok(None),
            (_, Some(overlay)) if output.status.success() => Ok(Some(overlay.into())),
            _ => {
                let said = String::from_utf8_lossy(&output.stderr);
                let cause = said.lines().last().unwrap_or("it ended without a word");
                Err(io::Error::other(format!("{} failed: {cause}", python.display())))
            }
        }
    }
}
