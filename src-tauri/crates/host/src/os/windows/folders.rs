//! Folders, the pipe's name, and the published program.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::files::folder_of;

/// It inherits its parent's access list, which inside the user's profile admits no other user.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// The access list is left as it is, so a folder outside the profile gets a warning.
pub fn make_private(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    if !std::env::home_dir().is_some_and(|profile| folder.starts_with(profile)) {
        tracing::warn!(?folder, "other users may be able to read a folder outside your profile");
    }
    Ok(())
}

/// NTFS journals a rename by itself.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Not for appending: the programs of Git's `sh` cannot write to an append-only handle.
pub fn log_options() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    options
}

/// By default only its creator and administrators may write to a pipe.
pub fn socket(_: &Path, short_name: &str) -> io::Result<PathBuf> {
    Ok(format!(r"\\.\pipe\reprise-{short_name}").into())
}

/// A copy, since a symbolic link needs a privilege.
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
