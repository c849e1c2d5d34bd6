//! Copies a task's objects into the user's repository. Each is hashed again, so a forged id has no
//! effect.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use reprise_core::Failure;
use sha2::{Digest, Sha256};

use super::files;
use crate::command::Git;
use crate::error::{GitError, could_not};

/// More objects than this are kept as a pack, as with git's `transfer.unpackLimit`.
const MAX_LOOSE: usize = 100;
const SIGNS_OF_DAMAGE: [&str; 6] =
    ["corrupt", "is empty", "unable to read", "unable to unpack", "inflate", "bad object"];

pub enum ImportError {
    /// The objects are damaged, as after a power cut, so trying again cannot help.
    Damaged(Failure),
    Other(Failure),
}

impl From<GitError> for ImportError {
    fn from(error: GitError) -> Self {
        let is_damaged = SIGNS_OF_DAMAGE.iter().any(|sign| error.stderr_has(sign));
        if is_damaged { Self::Damaged(error.into()) } else { Self::Other(error.into()) }
    }
}

pub fn import(git: &Git, folder: &Path, common: &Path) -> Result<(), ImportError> {
    let failed = |error| ImportError::Other(could_not("take the objects in", folder)(error));
    import_lfs_files(folder, common).map_err(failed)?;
    let stored = files::beneath(folder, Path::new("objects"));
    let alternates = Path::new("objects/info/alternates");
    if stored.iter().all(|file| file == alternates) {
        return Ok(());
    }
    // With the alternates file, git would list the borrowed objects too.
    if stored.iter().any(|file| file == alternates) {
        fs::remove_file(folder.join(alternates)).map_err(failed)?;
    }
    let in_private = |words: &[&str]| {
        git.call(words)
            .env("GIT_OBJECT_DIRECTORY", folder.join("objects"))
            .env("GIT_NO_LAZY_FETCH", "1")
    };
    let list = ["cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"];
    let ids = in_private(&list).run()?;
    let count = ids.iter().filter(|byte| **byte == b'\n').count();
    let pack = tempfile::tempfile_in(folder).map_err(failed)?;
    let copy = || pack.try_clone().map_err(failed);
    in_private(&["pack-objects", "--quiet", "--stdout", "--window=0"])
        .input(ids)
        .output_to(copy()?)
        .run()?;
    let receive: &[&str] =
        if count > MAX_LOOSE { &["index-pack", "--stdin"] } else { &["unpack-objects", "-q"] };
    git.call(receive).writing_objects(count).input_from(pack).run()?;
    Ok(())
}

/// Moves the task's Git LFS files to the user's repository, if each is stored under its true hash.
fn import_lfs_files(folder: &Path, common: &Path) -> io::Result<()> {
    for file in files::beneath(folder, Path::new("lfs/objects")) {
        let (own, users) = (folder.join(&file), common.join(&file));
        if !users.exists() && file.ends_with(lfs_path(&own)?) {
            fs::create_dir_all(users.parent().unwrap_or(common))?;
            fs::rename(own, users)?;
        }
    }
    Ok(())
}

fn lfs_path(path: &Path) -> io::Result<String> {
    let (mut file, mut hasher, mut chunk) = (File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
    while let length @ 1.. = file.read(&mut chunk)? {
        hasher.update(&chunk[..length]);
    }
    let hash = reprise_core::text::hex(&hasher.finalize());
    Ok(format!("objects/{}/{}/{hash}", &hash[..2], &hash[2..4]))
}
