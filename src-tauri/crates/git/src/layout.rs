//! Where git keeps its own files, read without starting a process.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// Returns the folder in which git keeps a linked worktree's HEAD, index and other state. If there
/// is none, git must not run there: it would search the parent folders and might act on another
/// repository.
pub fn admin_folder(work_tree: &Path) -> Option<PathBuf> {
    git_folder(work_tree).filter(|folder| folder.join("commondir").is_file())
}

/// The folder that all worktrees of a repository share.
pub fn common_folder(work_tree: &Path) -> Option<PathBuf> {
    let own = git_folder(work_tree)?;
    fs::canonicalize(follow(&own, "commondir", "").unwrap_or(own)).ok()
}

/// The worktree, if any, in which a rebase of this branch is under way. Its HEAD is detached
/// meanwhile, so git does not list the branch as checked out.
pub fn rebasing(root: &Path, full_branch: &str) -> Option<PathBuf> {
    let common = common_folder(root)?;
    let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let admin = linked.map(|entry| entry.path()).chain([common]).find(|admin| {
        ["rebase-merge/head-name", "rebase-apply/head-name"].iter().any(|file| {
            fs::read(admin.join(file)).is_ok_and(|name| name.trim_ascii() == full_branch.as_bytes())
        })
    })?;
    follow(&admin, "gitdir", "").unwrap_or(admin).parent().map(Path::to_owned)
}

/// Whether some worktree may have the branch checked out. This assumes that refs are plain files.
pub fn may_be_checked_out(root: &Path, full_branch: &str) -> bool {
    let Some(common) = common_folder(root) else { return true };
    let linked = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    linked.map(|entry| entry.path()).chain([common]).any(|admin| {
        let head = admin.join("HEAD");
        let names_branch = |text: Vec<u8>| text.trim_ascii().ends_with(full_branch.as_bytes());
        head.is_symlink() || fs::read(head).is_ok_and(names_branch)
    })
}

/// The admin folder that the repository keeps for this path, whatever is at the path now.
pub fn registered_admin(root: &Path, work_tree: &Path) -> Option<PathBuf> {
    let link = resolved(work_tree).join(".git");
    let linked = fs::read_dir(common_folder(root)?.join("worktrees")).ok()?.flatten();
    linked.map(|entry| entry.path()).find(|admin| {
        follow(admin, "gitdir", "").is_some_and(|registered| resolved(&registered) == link)
    })
}

/// Returns the target of the folder's `.git` file, if that target does not exist.
pub fn dangling_link(work_tree: &Path) -> Option<PathBuf> {
    follow(work_tree, ".git", "gitdir: ").filter(|target| !target.exists())
}

/// Points a work tree at its git folder.
pub fn link(work_tree: &Path, git_folder: &Path) -> io::Result<()> {
    rewrite(&work_tree.join(".git"), &format!("gitdir: {}\n", for_git(git_folder)))
}

/// Points an admin folder at its worktree.
pub fn link_back(admin: &Path, work_tree: &Path) -> io::Result<()> {
    let link = fs::canonicalize(work_tree)?.join(".git");
    rewrite(&admin.join("gitdir"), &format!("{}\n", for_git(&link)))
}

/// Overwrites a file in place, since Windows will not replace a hidden file, and ext4 syncs a file
/// that was truncated to nothing.
fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|there| there == text.as_bytes()) {
        return Ok(());
    }
    let mut file = fs::File::options().write(true).create(true).truncate(false).open(path)?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)
}

/// Formats a path for git, which cannot read the prefix that Windows gives a canonical path.
pub fn for_git(path: &Path) -> String {
    path.display().to_string().trim_start_matches(r"\\?\").to_owned()
}

/// Canonicalises the part of the path that exists.
fn resolved(path: &Path) -> PathBuf {
    let resolve =
        |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

pub fn git_folder(work_tree: &Path) -> Option<PathBuf> {
    let dot_git = work_tree.join(".git");
    if dot_git.is_dir() { Some(dot_git) } else { follow(work_tree, ".git", "gitdir: ") }
}

/// Reads a file that holds a path, which may be relative to the file's folder.
fn follow(folder: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    let text = fs::read(folder.join(file)).ok()?;
    let path = text.strip_prefix(prefix.as_bytes())?.trim_end_with(|c| c == '\n' || c == '\r');
    Some(folder.join(path.to_path_lossy()))
}
