//! Mounts, as bubblewrap's arguments.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::fd::IntoRawFd;
use std::path::Path;

use nix::sys::memfd::{MFdFlags, memfd_create};
use reprise_core::secrets::redacted;

use crate::sandbox::{Access, Mount};

pub fn of(mut mounts: Vec<Mount>) -> io::Result<Vec<OsString>> {
    mounts.sort_by_key(|mount| mount.at.components().count());
    let (mut arguments, mut taken) = (Vec::new(), HashSet::new());
    for Mount { at, access } in
        mounts.iter().rev().filter(|it| has_mount_point(it, &mounts)).cloned()
    {
        // Nothing can be mounted on a file that is covered already.
        if taken.contains(&at) {
            continue;
        }
        let (option, source) = match access {
            Access::Read => ("--ro-bind-try", Some(at.clone().into())),
            Access::Write if at.starts_with("/dev") => ("--dev-bind-try", Some(at.clone().into())),
            Access::Write => ("--bind-try", Some(at.clone().into())),
            Access::ReadFrom(source) => ("--ro-bind", Some(source.into())),
            Access::WriteFrom(source) => ("--bind", Some(source.into())),
            Access::Hidden if at.is_dir() => ("--tmpfs", None),
            Access::Hidden if at.exists() => ("--ro-bind-data", Some(descriptor_of("")?)),
            Access::Redacted if let Some(text) = without_secrets(&at) => {
                ("--ro-bind-data", Some(descriptor_of(&text)?))
            }
            Access::Hidden | Access::Redacted | Access::Private(_) => continue,
        };
        taken.insert(at.clone());
        arguments.push([option.into()].into_iter().chain(source).chain([at.into()]));
    }
    Ok(arguments.into_iter().rev().flatten().collect())
}

/// Whether the mount point exists or can be made. Bubblewrap cannot make one in a read-only folder.
fn has_mount_point(mount: &Mount, sorted: &[Mount]) -> bool {
    let above =
        sorted.iter().rfind(|other| other.at != mount.at && mount.at.starts_with(&other.at));
    mount.at.exists()
        || above.is_some_and(|it| !matches!(it.access, Access::Read | Access::ReadFrom(_)))
}

fn without_secrets(path: &Path) -> Option<String> {
    redacted(&String::from_utf8_lossy(&fs::read(path).ok()?))
}

/// The number of a new descriptor that holds `text`. It stays open for bubblewrap, which reads and
/// closes it.
fn descriptor_of(text: &str) -> io::Result<OsString> {
    let mut file = File::from(memfd_create("cover", MFdFlags::empty())?);
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file.into_raw_fd().to_string().into())
}
