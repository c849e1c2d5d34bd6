//! Where git keeps its own files, read without starting a process.

use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

/// The admin folder of a linked worktree. Without one, git would search the folders above and
/// might act on some other repository.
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

/// The admin folder that the repository keeps for this path, whatever is at the path now.
pub fn registered_admin(root: &Path, work_tree: &Path) -> Option<PathBuf> {
    let link = resolved(work_tree).join(".git");
    let linked = fs::read_dir(common_folder(root)?.join("worktrees")).ok()?.flatten();
    linked.map(|entry| entry.path()).find(|admin| {
        follow(admin, "gitdir", "").is_some_and(|registered| resolved(&registered) == link)
    })
}

/// Where the folder's `.git` file leads, if nothing is there.
pub fn dangling_link(work_tree: &Path) -> Option<PathBuf> {
    follow(work_tree, ".git", "gitdir: ").filter(|target| !target.exists())
}

/// Git cannot read the prefix that Windows gives a canonical path.
pub fn for_git(path: &Path) -> String {
    path.display().to_string().trim_start_matches(r"\\?\").to_owned()
}

/// Canonical as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let resolve =
        |start: &Path| Some(fs::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

fn git_folder(work_tree: &Path) -> Option<PathBuf> {
    let dot_git = work_tree.join(".git");
    if dot_git.is_dir() { Some(dot_git) } else { follow(work_tree, ".git", "gitdir: ") }
}

/// Reads a file that holds a path, which may be relative to the file's folder.
fn follow(folder: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    let text = fs::read(folder.join(file)).ok()?;
    let path = text.strip_prefix(prefix.as_bytes())?.trim_end_with(|c| c == '\n' || c == '\r');
    Some(folder.join(path.to_path_lossy()))
}
