//! Rewrites included files that refer to the user's checkout, so that they refer to the worktree.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_core::relocation::{Moves, Spelling, shell_word};

use crate::os;
use crate::sources::Sources;

/// A longer file in a `bin` folder is a compiled program.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

pub struct PathRewriter<'a> {
    pub sources: Sources<'a>,
    pub from: &'a Path,
    pub to: &'a Path,
    /// The real path of each linked folder that was copied, and the path of its copy.
    pub linked: Vec<(PathBuf, PathBuf)>,
}

impl PathRewriter<'_> {
    fn moved(&self, path: &Path, moves: Moves) -> Option<PathBuf> {
        let in_copy = |(real, copy): &(PathBuf, PathBuf)| {
            Some(copy.components().chain(path.strip_prefix(real).ok()?.components()).collect())
        };
        self.linked.iter().find_map(in_copy).or_else(|| {
            let relative = self.sources.path_to_relocate(path, moves)?;
            Some(self.to.components().chain(relative.components()).collect())
        })
    }

    /// Rewrites the absolute paths that installers put in scripts and in the records of editable
    /// installs, and those in `.env` files.
    pub fn file(&self, relative: &Path) -> io::Result<()> {
        let name = relative.file_name().unwrap_or_default().to_string_lossy();
        let is_in = |folder: &str| relative.parent().is_some_and(|parent| parent.ends_with(folder));
        let is_script = ["bin", ".bin", "Scripts"].into_iter().any(is_in);
        let is_record =
            [".pth", ".egg-link", "direct_url.json"].iter().any(|ending| name.ends_with(ending))
                || (is_in("site-packages") && name.starts_with('_') && name.ends_with(".py"));
        let is_variables = name.starts_with(".env");
        let copy = self.to.join(relative);
        if !(is_script || is_record || is_variables) || copy.metadata()?.len() > MAX_SCRIPT_BYTES {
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
                    // A `#!` line cannot quote. These lines are a command to sh and a string to
                    // Python.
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

    /// Points a link into the checkout's sources at the worktree's, even if the commit lacks them.
    /// Any other link keeps its original target, which a relative link may no longer reach from its
    /// copy.
    pub fn link(&self, relative: &Path) -> io::Result<()> {
        let (original, link) = (self.from.join(relative), self.to.join(relative));
        let Ok(target) = fs::canonicalize(&original) else { return Ok(()) };
        let is_package =
            relative.iter().any(|part| part == "node_modules" || part == "site-packages");
        let in_worktree = self.moved(&target, Moves::All);
        let in_worktree = in_worktree.filter(|in_worktree| {
            is_package || in_worktree.exists() || self.moved(&target, Moves::Sources).is_some()
        });
        let is_right = match &in_worktree {
            Some(in_worktree) => {
                link.exists() && fs::canonicalize(in_worktree).ok() == fs::canonicalize(&link).ok()
            }
            None => link.exists(),
        };
        if is_right {
            return Ok(());
        }
        fs::remove_file(&link)?;
        os::link(&in_worktree.unwrap_or(target), &link, &original)
    }
}
