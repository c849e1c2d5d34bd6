//! A short-lived worktree in which a merge is made, away from the user's files.

use std::path::PathBuf;
use std::{fs, io};

use bstr::ByteSlice;
use reprise_core::diff::MergeMethod;
use reprise_core::{Code, Refusal};

use super::{MergeOrder, PLAIN_MERGE};
use crate::command::{Call, Git};
use crate::error::{GitError, name_paths};
use crate::{Repo, layout, os, slug};

/// The hooks that may turn a commit down. `post-merge` runs later, in the user's checkout.
const HOOKS: [&str; 4] = ["pre-merge-commit", "pre-commit", "prepare-commit-msg", "commit-msg"];
const TREE: &str = "tree-";
const FORWARDER: &str =
    "#!/bin/sh\nhook=\"$REPRISE_HOOKS/${0##*/}\"\ntest ! -x \"$hook\" || exec \"$hook\" \"$@\"\n";

pub struct Rehearsal<'a> {
    repo: &'a Repo,
    /// Holds the work tree and the forwarding hooks. It is in git's folder, from where a hook
    /// that looks upwards for its tools finds the checkout's.
    folder: PathBuf,
    git: Git,
    /// Where the user's hooks are, as seen from their checkout.
    hooks: PathBuf,
}

impl<'a> Rehearsal<'a> {
    /// It replaces one of the same piece that a crash has left.
    pub fn at(repo: &'a Repo, branch: &str, commit: &str) -> Result<Self, Refusal> {
        let common = layout::common_folder(repo.root()).unwrap_or_else(|| repo.root().join(".git"));
        let folder = common.join(format!("reprise-merge-{}", slug(branch)));
        let hooks = repo.git.call(&["rev-parse", "--git-path", "hooks"]).with_hooks().run()?;
        let hooks = repo.root().join(hooks.trim_end_with(|c| c == '\n').to_path_lossy());
        // Named after this process, since an engine that died may have left its git at work in another.
        let git = repo.git.within(&folder.join(format!("{TREE}{}", std::process::id())));
        let rehearsal = Self { repo, git, folder, hooks };
        rehearsal.remove();
        rehearsal.forward_hooks().map_err(|error| {
            let message = format!("Could not write in {}: {error}.", common.display());
            Refusal::new(Code::Storage, message).hint("Check its permissions and the free space.")
        })?;
        let add = repo.git.call(&["worktree", "add", "--quiet", "--force", "--detach"]);
        let add = add.arg(layout::for_git(&rehearsal.git.folder)).arg(commit);
        add.env("GIT_LFS_SKIP_SMUDGE", "1").run()?;
        Ok(rehearsal)
    }

    /// The new commit, or `None` if a squash would change nothing.
    pub fn merge(&self, order: &MergeOrder<'_>) -> Result<Option<String>, Refusal> {
        let message = order.message.replace('\0', "");
        let is_squash = order.method == MergeMethod::Squash;
        let made = if is_squash || order.squashed.is_some() {
            let tree = self.merged_tree(order)?;
            if tree == self.git.tree_of(order.onto)? && is_squash {
                return Ok(None);
            }
            self.git.call(&["reset", "--quiet", "--soft", order.onto, "--"]).run()?;
            if !is_squash {
                self.begin_merge_with(&tree, order)?;
            }
            self.hooked(self.git.call(&["commit", "--quiet", "-m", &message])).run()
        } else {
            let merge = self.merging(&["--no-ff", "--commit", "--no-squash", "-m", &message]);
            self.hooked(merge.arg(order.tip)).run()
        };
        made.map_err(|error| self.explain(error, order.into))?;
        Ok(self.git.commit_of("HEAD")?)
    }

    /// Leaves it in the index. HEAD stands for the target with the squashed work as a parent, so
    /// that git merges only what is new since.
    fn merged_tree(&self, order: &MergeOrder<'_>) -> Result<String, Refusal> {
        let head = self.repo.with_squashed(order.squashed, order.onto)?;
        self.git.call(&["reset", "--quiet", "--soft", &head, "--"]).run()?;
        let merged = self.merging(&["--squash", "--ff", "--no-commit", order.tip]).run();
        merged.map_err(|error| self.explain(error, order.into))?;
        Ok(self.git.call(&["write-tree"]).line()?)
    }

    /// The next commit is then a merge of the tip that has this tree.
    fn begin_merge_with(&self, tree: &str, order: &MergeOrder<'_>) -> Result<(), GitError> {
        let read = |tree| {
            let read = self.git.call(&["read-tree", "-u", "--reset", tree]);
            read.env("GIT_LFS_SKIP_SMUDGE", "1").run().map(drop)
        };
        read(order.onto)?;
        self.merging(&["--strategy=ours", "--no-ff", "--no-commit", "--no-squash", order.tip])
            .run()?;
        read(tree)
    }

    /// The histories are unrelated once the target's first commit has been amended.
    fn merging(&self, arguments: &[&str]) -> Call<'_> {
        let merge = [&PLAIN_MERGE[..], &["--allow-unrelated-histories"], arguments].concat();
        self.git.call(&merge).env("GIT_LFS_SKIP_SMUDGE", "1").once()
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

impl Drop for Rehearsal<'_> {
    fn drop(&mut self) {
        self.remove();
    }
}
