//! A temporary worktree in which a merge is made, away from the user's files.

use std::path::PathBuf;
use std::{fs, io};

use bstr::ByteSlice;
use reprise_core::diff::MergeMethod;
use reprise_core::{Code, Refusal};

use super::{MergeParams, PLAIN_MERGE};
use crate::command::{Call, Git};
use crate::error::{GitError, name_paths};
use crate::{Repo, layout, os, slug};

/// The hooks that may reject a commit. `post-merge` runs later, in the user's checkout.
const HOOKS: [&str; 4] = ["pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg"];
const TREE: &str = "tree-";
const FORWARDER: &str =
    "#!/bin/sh\nhook=\"$REPRISE_HOOKS/${0##*/}\"\ntest ! -x \"$hook\" || exec \"$hook\" \"$@\"\n";

pub struct MergeWorktree<'a> {
    repo: &'a Repo,
    /// The folder of the work tree and of the hooks that forward to the user's. It is inside git's
    /// folder, so that a hook that searches parent folders for its tools finds the checkout's.
    folder: PathBuf,
    git: Git,
    /// Where the user's hooks are, as seen from their checkout.
    hooks: PathBuf,
}

impl<'a> MergeWorktree<'a> {
    /// Creates the worktree at `commit`, replacing any that a crash left for the same piece.
    pub fn at(repo: &'a Repo, branch: &str, commit: &str) -> Result<Self, Refusal> {
        let common = layout::common_folder(repo.root()).unwrap_or_else(|| repo.root().join(".git"));
        let folder = common.join(format!("reprise-merge-{}", slug(branch)));
        let hooks = repo.git.call(&["rev-parse", "--git-path", "hooks"]).with_hooks().run()?;
        let hooks = repo.root().join(hooks.trim_end_with(|c| c == '\n').to_path_lossy());
        // The name holds the process id, since a dead engine's git may still run in an older tree.
        let git = repo.git.in_folder(&folder.join(format!("{TREE}{}", std::process::id())));
        let merge_worktree = Self { repo, git, folder, hooks };
        merge_worktree.remove();
        merge_worktree.forward_hooks().map_err(|error| {
            let message = format!("Could not write in {}: {error}.", common.display());
            Refusal::new(Code::Storage, message).hint("Check its permissions and the free space.")
        })?;
        let add = repo.git.call(&["worktree", "add", "--quiet", "--force", "--detach"]);
        let add = add.arg(layout::for_git(&merge_worktree.git.folder)).arg(commit);
        add.env("GIT_LFS_SKIP_SMUDGE", "1").run()?;
        Ok(merge_worktree)
    }

    /// Merges, and returns the new commit, or `None` if a squash would change nothing.
    pub fn merge(&self, params: &MergeParams<'_>) -> Result<Option<String>, Refusal> {
        let message = params.message.replace('\0', "");
        let is_squash = params.method == MergeMethod::Squash;
        let made = if is_squash || params.squashed.is_some() {
            let tree = self.merged_tree(params)?;
            if tree == self.git.tree_of(params.onto)? && is_squash {
                return Ok(None);
            }
            self.git.call(&["reset", "--quiet", "--soft", params.onto, "--"]).run()?;
            if !is_squash {
                self.begin_merge_with(&tree, params)?;
            }
            self.hooked(self.git.call(&["commit", "--quiet", "-m", &message])).run()
        } else {
            let merge = self.merging(&["--no-ff", "--commit", "--no-squash", "-m", &message]);
            self.hooked(merge.arg(params.tip)).run()
        };
        made.map_err(|error| self.explain(error, params.into))?;
        Ok(self.git.commit_of("HEAD")?)
    }

    /// Merges into the index, and returns its tree. HEAD is first set to a copy of the target that
    /// has the squashed work as a parent, so that git merges only what is new since the squash.
    fn merged_tree(&self, params: &MergeParams<'_>) -> Result<String, Refusal> {
        let head = self.repo.with_squashed(params.squashed, params.onto)?;
        self.git.call(&["reset", "--quiet", "--soft", &head, "--"]).run()?;
        let merged = self.merging(&["--squash", "--ff", "--no-commit", params.tip]).run();
        merged.map_err(|error| self.explain(error, params.into))?;
        Ok(self.git.call(&["write-tree"]).text()?)
    }

    /// Starts a merge of the tip, so that the next commit is a merge commit with this tree.
    fn begin_merge_with(&self, tree: &str, params: &MergeParams<'_>) -> Result<(), GitError> {
        let read = |tree| {
            let read = self.git.call(&["read-tree", "-u", "--reset", tree]);
            read.env("GIT_LFS_SKIP_SMUDGE", "1").run().map(drop)
        };
        read(params.onto)?;
        self.merging(&["--strategy=ours", "--no-ff", "--no-commit", "--no-squash", params.tip])
            .run()?;
        read(tree)
    }

    /// Builds a merge command. It allows unrelated histories, which arise when the target's first
    /// commit is amended.
    fn merging(&self, arguments: &[&str]) -> Call<'_> {
        let merge = [&PLAIN_MERGE[..], &["--allow-unrelated-histories"], arguments].concat();
        self.git.call(&merge).env("GIT_LFS_SKIP_SMUDGE", "1").no_retry()
    }

    fn hooked<'c>(&self, call: Call<'c>) -> Call<'c> {
        call.with_hooks().setting("core.hooksPath=../hooks").env("REPRISE_HOOKS", &self.hooks)
    }

    fn explain(&self, error: GitError, into: &str) -> Refusal {
        let unmerged = self.git.call(&["ls-files", "-z", "--unmerged"]).run().unwrap_or_default();
        let records = unmerged.split_str("\0").filter_map(|record| record.split_once_str("\t"));
        let mut paths: Vec<_> = records.map(|(_, path)| path).collect();
        paths.dedup();
        if paths.is_empty() {
            let message = format!("The merge was not made, and nothing was changed. {error}");
            return Refusal::new(Code::RepositoryNotReady, message)
                .hint("Put right what git, a hook or signing objects to, and merge again.");
        }
        let paths = name_paths(&paths);
        let message = format!("The piece conflicts with {into} in {paths}. Nothing was changed.");
        Refusal::new(Code::Conflict, message)
            .hint("Update from Base (`reprise sync`) makes a task that resolves the conflict.")
    }

    fn forward_hooks(&self) -> io::Result<()> {
        let folder = self.folder.join("hooks");
        fs::create_dir_all(&folder)?;
        HOOKS.iter().map(|name| folder.join(name)).try_for_each(|hook| {
            fs::write(&hook, FORWARDER)?;
            os::make_executable(&hook)
        })
    }

    fn remove(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        for tree in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(TREE)) {
            let remove = self.repo.git.call(&["worktree", "remove", "--force", "--force"]);
            let _ = remove.arg(layout::for_git(&tree.path())).run();
        }
        let _ = fs::remove_dir_all(&self.folder);
    }
}

impl Drop for MergeWorktree<'_> {
    fn drop(&mut self) {
        self.remove();
    }
}
