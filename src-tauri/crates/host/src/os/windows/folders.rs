//! Folders, the pipe's name, and the published program.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use interprocess::os::windows::security_descriptor::AsSecurityDescriptor;
use widestring::U16CString;
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, SetFileSecurityW};

use super::{account, check};
use crate::files::folder_of;

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(path)?;
    make_private(path)
}

/// Restricts the folder, and what is made in it from now on, to this user. On a disk without access
/// lists it only logs a warning.
pub fn make_private(folder: &Path) -> io::Result<()> {
    let path = verbatim(folder)?;
    let access = account::private_access()?;
    // SAFETY: the path ends in a zero, and the descriptor is only read.
    let set = unsafe {
        SetFileSecurityW(path.as_ptr(), DACL_SECURITY_INFORMATION, access.as_sd().cast_mut())
    };
    if let Err(error) = check(set) {
        tracing::warn!(%error, ?folder, "other users may be able to read the folder");
    }
    Ok(())
}

/// The verbatim form of a path, which Windows accepts at any length.
pub(super) fn verbatim(path: &Path) -> io::Result<U16CString> {
    let path = std::path::absolute(path)?;
    let is_on_a_drive = matches!(
        path.components().next(),
        Some(Component::Prefix(prefix)) if matches!(prefix.kind(), Prefix::Disk(_))
    );
    let mut form = OsString::from(if is_on_a_drive { r"\\?\" } else { "" });
    form.push(path);
    Ok(U16CString::from_os_str_truncate(form))
}

/// Does nothing, since NTFS journals a rename by itself.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Logs are not opened for appending, since the programs of Git's `sh` cannot write to an
/// append-only handle.
pub fn log_options() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    options
}

pub fn socket(_: &Path, short_name: &str) -> io::Result<PathBuf> {
    Ok(format!(r"\\.\pipe\reprise-{short_name}").into())
}

/// Copies the program, since a symbolic link needs a privilege.
pub fn link_program(program: &Path, link: &Path) -> io::Result<()> {
    if program == link {
        return Ok(());
    }
    let folder = folder_of(link);
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(program, &draft)?;
    let Err(refused) = draft.persist(link) else { return Ok(()) };
    // A program that is running can be renamed, but not replaced.
    let retired = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::rename(link, &retired)?;
    Ok(refused.path.persist(link)?)
}

pub fn may_run(_: &Path) -> bool {
    true
}

pub fn plain_file_options() -> OpenOptions {
    File::options()
}
