//! What must not land without a person's approval, whichever commit holds it.

use serde::{Deserialize, Serialize};

use crate::ChangedPath;

pub const LARGEST_FILE_BYTES: u64 = 10_000_000;

const DEPENDENCY_FOLDERS: [&str; 7] = [
    "node_modules",
    "bower_components",
    ".pnpm-store",
    ".tox",
    ".venv",
    "site-packages",
    "__pypackages__",
];
/// These show that the folder which holds them was made by a tool.
const DEPENDENCY_MARKERS: [&str; 2] = ["pyvenv.cfg", ".rustc_info.json"];
const TEMPLATE_WORDS: [&str; 7] =
    ["example", "sample", "template", "dist", "defaults", "schema", "tpl"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    /// An approval holds for this content alone. A folder has no object.
    pub file: ChangedPath,
    /// It completes "PATH …": "holds a private key".
    pub finding: String,
}

pub fn is_env_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    (name == ".env" || name.starts_with(".env."))
        && !name.split('.').any(|word| TEMPLATE_WORDS.contains(&word))
}

/// The folder of dependencies that the file is in, if any.
pub fn dependency_folder(path: &str) -> Option<&str> {
    let (folder, name) = path.rsplit_once('/')?;
    let ends = folder.match_indices('/').map(|(at, _)| at).chain([folder.len()]);
    let is_one = |it: &&str| DEPENDENCY_FOLDERS.contains(&it.rsplit('/').next().unwrap_or(it));
    ends.map(|end| &folder[..end])
        .find(is_one)
        .or(DEPENDENCY_MARKERS.contains(&name).then_some(folder))
}

/// Whether a link at `path` leads out of the work tree, or into `.git`.
pub fn leaves_repository(path: &str, target: &str) -> bool {
    let mut place: Vec<_> = path.split('/').collect();
    place.pop();
    for step in target.split('/').filter(|step| !["", "."].contains(step)) {
        match step {
            ".." if place.pop().is_none() => return true,
            ".." => {}
            name => place.push(name),
        }
    }
    target.starts_with('/') || place.first() == Some(&".git")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_judged_by_whole_names() {
        for (path, expected) in [
            (".env", true),
            ("a/.env.local", true),
            (".env.example", false),
            (".envrc", false),
            ("env", false),
        ] {
            assert_eq!(is_env_file(path), expected, "{path}");
        }
        for (path, expected) in [
            ("web/node_modules/a/node_modules/b.js", Some("web/node_modules")),
            ("env/pyvenv.cfg", Some("env")),
            ("docs/node_modules.md", None),
        ] {
            assert_eq!(dependency_folder(path), expected, "{path}");
        }
        for (target, expected) in
            [("../b", false), ("../../b", true), ("/etc", true), ("x/../../.git/config", true)]
        {
            assert_eq!(leaves_repository("a/link", target), expected, "{target}");
        }
    }
}
