//! Private folders, the socket's path, and links.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::unistd::geteuid;

use crate::files::folder_of;

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_SOCKET_PATH: usize = 100;

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn make_private(folder: &Path) -> io::Result<()> {
    if fs::metadata(folder)?.uid() != geteuid().as_raw() {
        // A mounted volume often belongs to root. The folders inside it are still private.
        return Ok(());
    }
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

pub fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder)?.sync_all() {
        // Some network file systems cannot sync a folder.
        Err(error) if error.kind() == io::ErrorKind::InvalidInput => Ok(()),
        result => result,
    }
}

/// Appending keeps the writes of several processes from overwriting each other.
pub fn log_options() -> OpenOptions {
    let mut options = File::options();
    options.append(true);
    options
}

pub fn socket(root: &Path, short_name: &str) -> io::Result<PathBuf> {
    let mut socket = root.join("run/engine.sock");
    if socket.as_os_str().len() > LONGEST_SOCKET_PATH {
        // TMPDIR is not used, since it may differ between two clients.
        socket = format!("/tmp/reprise-{}/{short_name}.sock", geteuid()).into();
    }
    let folder = folder_of(&socket);
    create_private_folder(folder)?;
    let found = fs::symlink_metadata(folder)?;
    if !found.is_dir() || found.uid() != geteuid().as_raw() {
        let message = format!(
            "{} is not a folder of your own; remove it, or set REPRISE_HOME to another short path",
            folder.display()
        );
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    if found.mode() & 0o077 != 0 {
        make_private(folder)?;
    }
    Ok(socket)
}

pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    let draft = tempfile::Builder::new().make_in(folder_of(link), |path| symlink(program, path))?;
    Ok(draft.persist(link)?)
}

/// Whether the program can be executed, which it cannot on a file system that is mounted `noexec`.
pub fn may_run(program: &Path) -> bool {
    nix::unistd::access(program, nix::unistd::AccessFlags::X_OK).is_ok()
}

/// Options for opening a file that a task could have replaced. They follow no link, and do not wait
/// for a pipe's other end.
pub fn plain_file_options() -> OpenOptions {
    use std::os::unix::fs::OpenOptionsExt;
    let mut options = File::options();
    options.mode(0o600).custom_flags(nix::libc::O_NOFOLLOW | nix::libc::O_NONBLOCK);
    options
}
