//! Git in the sandbox's repository. Output comes without its last line break.

use std::path::Path;

use crate::{Run, Sandbox};

impl Sandbox {
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.repo(), args)
    }

    #[track_caller]
    pub fn git_in(&self, folder: &Path, args: &[&str]) -> String {
        let run = Run::of(self.command("git").current_dir(folder).args(args)).success();
        run.stdout.trim_end().to_owned()
    }

    /// Commits one file to the current branch, and returns the commit.
    #[track_caller]
    pub fn commit(&self, path: &str, content: &str) -> String {
        self.write(path, content);
        self.git(&["add", "--", path]);
        self.git(&["commit", "--quiet", "-m", &format!("Write {path}"), "--", path]);
        self.git(&["rev-parse", "HEAD"])
    }

    /// A file as a commit has it.
    #[track_caller]
    pub fn file_at(&self, revision: &str, path: &str) -> Option<String> {
        let is_there = self.files_at(revision).iter().any(|file| file == path);
        is_there.then(|| self.git(&["cat-file", "blob", &format!("{revision}:{path}")]))
    }

    /// Every path of a commit, in git's order.
    #[track_caller]
    pub fn files_at(&self, revision: &str) -> Vec<String> {
        let listing = self.git(&["ls-tree", "-rz", "--name-only", revision]);
        listing.split_terminator('\0').map(str::to_owned).collect()
    }

    /// A file as the piece's branch has it.
    #[track_caller]
    pub fn landed(&self, piece: &str, path: &str) -> Option<String> {
        self.file_at(&branch(piece), path)
    }

    #[track_caller]
    pub fn landed_files(&self, piece: &str) -> Vec<String> {
        self.files_at(&branch(piece))
    }

    /// The commit that the piece's branch is at.
    #[track_caller]
    pub fn tip(&self, piece: &str) -> String {
        self.git(&["rev-parse", "--verify", &branch(piece)])
    }
}

fn branch(piece: &str) -> String {
    format!("refs/heads/reprise/{piece}")
}
