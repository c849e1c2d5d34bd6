//! Included files that name the user's checkout, and have to name the worktree instead.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_core::relocation::{Moves, Spelling, shell_word};

use crate::os;
use crate::sources::Sources;

/// A longer file in a `bin` folder is a compiled program.
const LONGEST_SCRIPT_BYTES: u64 = 1 << 20;

pub struct Repointing<'a> {
    pub sources: Sources<'a>,
    pub from: &'a Path,
    pub to: &'a Path,
    /// The real places of linked folders that were copied, each with its copy.
    pub linked: Vec<(PathBuf, PathBuf)>,
}

impl Repointing<'_> {
    fn moved(&self, path: &Path, moves: Moves) -> Option<PathBuf> {
        let in_copy = |(real, copy): &(PathBuf, PathBuf)| {
            Some(copy.components().chain(path.strip_prefix(real).ok()?.components()).collect())
        };
        self.linked.iter().find_map(in_copy).or_else(|| {
            let place = self.sources.place_of(path, moves)?;
            Some(self.to.components().chain(place.components()).collect())
        })
    }

    /// Installers write absolute paths into scripts and into the records of editable installs.
    pub fn file(&self, place: &Path) -> io::Result<()> {
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        let is_in = |folder: &str| place.parent().is_some_and(|parent| parent.ends_with(folder));
        let is_script = ["bin", ".bin", "Scripts"].into_iter().any(is_in);
        let is_record =
            [".pth", ".egg-link", "direct_url.json"].iter().any(|ending| name.ends_with(ending))
                || (is_in("site-packages") && name.starts_with('_') && name.ends_with(".py"));
        let is_variables = name.starts_with(".env");
        let copy = self.to.join(place);
        if !(is_script || is_record || is_variables)
            || copy.metadata()?.len() > LONGEST_SCRIPT_BYTES
        {
            return Ok(());
        }
        let Ok(text) = String::from_utf8(fs::read(&copy)?) else { return Ok(()) };
        let moves = if is_variables { Moves::Sources } else { Moves::All };
        let root = self.from.to_string_lossy();
        let replace = |text: &str, is_shell| {
            let spelling = Spelling { root: &root, is_shell, home: None };
            spelling.replace(text, |path| self.moved(path, moves))
        };
        let new = match text.strip_prefix("#!").and_then(|rest| rest.split_once('\n')) {
            Some((program, body)) => {
                let is_python = program.contains("python");
                let start = match replace(program, true) {
                    // A `#!` line knows no quotes. These lines are a command to sh and a string to Python.
                    quoted if is_python && quoted != replace(program, false) => {
                        let python = shell_word(&replace(program.trim(), false));
                        format!("/bin/sh\n'''exec' {python} \"$0\" \"$@\"\n' '''")
                    }
                    _ => replace(program, false),
                };
                format!("#!{start}\n{}", replace(body, true))
            }
            None => replace(&text, is_script || is_variables),
        };
        if new != text {
            // The copy may be read-only.
            let permissions = copy.metadata()?.permissions();
            fs::remove_file(&copy)?;
            fs::write(&copy, new)?;
            fs::set_permissions(&copy, permissions)?;
        }
        Ok(())
    }

    /// A link to the checkout's sources gets the worktree's, even where the commit lacks them. Any
    /// other keeps its target, which a relative link may have lost in its new place.
    pub fn link(&self, place: &Path) -> io::Result<()> {
        let (original, link) = (self.from.join(place), self.to.join(place));
        let Ok(target) = fs::canonicalize(&original) else { return Ok(()) };
        let is_package = place.iter().any(|part| part == "node_modules" || part == "site-packages");
        let own = self.moved(&target, Moves::All);
        let own = own.filter(|own| {
            is_package || own.exists() || self.moved(&target, Moves::Sources).is_some()
        });
        let is_right = match &own {
            Some(own) => {
                link.exists() && fs::canonicalize(own).ok() == fs::canonicalize(&link).ok()
            }
            None => link.exists(),
        };
        if is_right {
            return Ok(());
        }
        fs::remove_file(&link)?;
        os::link(&own.unwrap_or(target), &link, &original)
    }
}
