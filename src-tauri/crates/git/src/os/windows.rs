//! Processes and links on Windows.

use std::fs::File;
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use reprise_core::Environment;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// With a hidden console of its own, git has no terminal to prompt on.
pub fn isolate(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

pub fn program(name: &str, _: &Environment) -> PathBuf {
    name.into()
}

pub fn exits_within(_: &Child, _: Duration) -> bool {
    false
}

pub fn memory_file() -> Option<File> {
    None
}

/// A path that is no folder, and cannot be made one. Git LFS would take `/dev/null` for a relative
/// path, and write its hooks into the work tree.
pub fn no_folder() -> String {
    std::env::current_exe().map_or_else(|_| "NUL".to_owned(), |file| crate::layout::for_git(&file))
}

/// Kills at once. A process without a window cannot be asked to exit, and its children can be found
/// only while it lives.
pub fn terminate(pid: u32) {
    kill(pid);
}

pub fn kill(pid: u32) {
    let mut taskkill = Command::new("taskkill");
    isolate(taskkill.args(["/T", "/F", "/PID", &pid.to_string()]));
    let _ = taskkill.output();
}

/// Creates a link, or else copies the file, since links need a privilege that most accounts lack.
pub fn link(target: &Path, link: &Path, original: &Path) -> io::Result<()> {
    if original.is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link).or_else(|_| std::fs::copy(original, link).map(drop))
    }
}

/// Git for Windows runs any file that starts with `#!`.
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}
