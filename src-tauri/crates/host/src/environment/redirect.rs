//! Makes an entry on a search path lead to another file or folder.

use std::path::Path;
use std::{fs, io};

/// Makes `path` lead to `target`. A program gets a wrapper script instead of a link, since the
/// shell would skip a link whose target is gone.
pub fn redirect(path: &Path, target: &Path, is_program: bool) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    if !is_program {
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, path);
        #[cfg(windows)]
        return std::os::windows::fs::symlink_dir(target, path);
    }
    let target = target.to_string_lossy();
    let target = shlex::try_quote(&target).map_err(io::Error::other)?;
    fs::write(path, format!("#!/bin/sh\nexec {target} \"$@\"\n"))?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}
