//! A home that a task can write to without changing the user's.

use std::path::Path;
use std::{fs, io};

use nix::mount::{MsFlags, mount as mount_file_system};

use crate::files::short_name;
use crate::os::create_private_folder;
use crate::sandbox::{Access, Layer, Mount, has_no_link_above};

/// If the home cannot have an overlay, these folders are still made writable, so that tools can add
/// to them.
const TOOL_FOLDERS: [&str; 8] =
    [".cache", ".cargo", ".claude", ".codex", ".config", ".local", ".npm", "go"];
const LARGEST_COPIED_BYTES: u64 = 4 << 20;

/// Mounts the home as an overlay, or else entry by entry. The kernel refuses an overlay of a folder
/// that has a mount beneath it, and on some file systems.
pub fn mount(home: &Path, layer: &Layer) -> io::Result<Vec<Mount>> {
    let _ = fs::remove_dir_all(layer.0.join("work"));
    create_private_folder(&layer.changes())?;
    match overlay(home, &layer.changes(), layer) {
        Ok(mount) => Ok(vec![mount]),
        Err(_) => {
            let own = Mount { at: home.into(), access: Access::WriteFrom(layer.changes()) };
            Ok([vec![own], entry_by_entry(home, &layer.changes(), layer, true)?].concat())
        }
    }
}

fn overlay(lower: &Path, upper: &Path, layer: &Layer) -> io::Result<Mount> {
    let scratch = layer.0.join("work").join(short_name(lower));
    let (work, merged) = (scratch.join("work"), scratch.join("merged"));
    [upper, &work, &merged].into_iter().try_for_each(create_private_folder)?;
    let escaped = |path: &Path| {
        path.to_string_lossy().replace('\\', "\\\\").replace(',', "\\,").replace(':', "\\:")
    };
    // Without `volatile`, the end of each launch would wait for the whole disk to be synced.
    let [lower_text, upper, work] = [lower, upper, &work].map(escaped);
    let options =
        format!("userxattr,volatile,lowerdir={lower_text},upperdir={upper},workdir={work}");
    mount_file_system(
        Some("overlay"),
        &merged,
        Some("overlay"),
        MsFlags::empty(),
        Some(&*options),
    )?;
    Ok(Mount { at: lower.into(), access: Access::WriteFrom(merged) })
}

/// Mounts each entry of a folder by itself. New names can be written, small files are copied, and a
/// subfolder with no overlay is read-only.
fn entry_by_entry(
    folder: &Path,
    changes: &Path,
    layer: &Layer,
    is_top: bool,
) -> io::Result<Vec<Mount>> {
    let mut mounts = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let (name, path, found) = (entry.file_name(), entry.path(), entry.metadata()?);
        let (copy, name) = (changes.join(&name), name.to_string_lossy());
        let is_tools = is_top && TOOL_FOLDERS.contains(&&*name);
        let holds_settings = is_tools || (is_top && name.starts_with('.'));
        let existing = copy.symlink_metadata().ok();
        if found.is_dir() && has_no_link_above(&copy.join("file")) {
            match holds_settings.then(|| overlay(&path, &copy, layer)) {
                Some(Ok(mount)) => mounts.push(mount),
                _ if is_tools => mounts.extend(entry_by_entry(&path, &copy, layer, false)?),
                _ => mounts.push(Mount { at: path, access: Access::Read }),
            }
        } else if found.is_symlink() && existing.is_none() {
            std::os::unix::fs::symlink(fs::read_link(&path)?, &copy)?;
        } else if found.is_file()
            && (found.len() > LARGEST_COPIED_BYTES || (is_top && !holds_settings))
        {
            mounts.push(Mount { at: path, access: Access::Read });
        } else if found.is_file() && existing.is_none() {
            let _ = fs::copy(&path, &copy);
        }
    }
    Ok(mounts)
}
