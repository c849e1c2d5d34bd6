//! An entry on a search path that leads somewhere else.

use std::path::Path;
use std::{fs, io};

use reprise_core::relocation::shell_word;

/// A program gets a script, since the shell would pass over a link whose target is gone.
pub fn stand_in(path: &Path, target: &Path, is_program: bool) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    if !is_program {
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, path);
        #[cfg(windows)]
        return std::os::windows::fs::symlink_dir(target, path);
    }
    fs::write(path, format!("#!/bin/sh\nexec {} \"$@\"\n", shell_word(&target.to_string_lossy())))?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
