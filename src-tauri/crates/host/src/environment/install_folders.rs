//! The folders where installers put the agent CLIs and Node. They are used when the user's shell
//! cannot be read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use reprise_core::Environment;

use super::path_entries;

const IN_HOME: [&str; 7] = [
    ".local/bin",
    ".claude/local",
    ".npm-global/bin",
    ".volta/bin",
    ".bun/bin",
    ".asdf/shims",
    ".local/share/mise/shims",
];
const HOMEBREW: [&str; 3] =
    ["/opt/homebrew/bin", "/usr/local/bin", "/home/linuxbrew/.linuxbrew/bin"];

/// Appends to PATH those of the folders that exist.
pub fn added_to(mut environment: Environment) -> Environment {
    let home = environment.get("HOME").map(Path::new);
    let own = home.into_iter().flat_map(|home| {
        IN_HOME.into_iter().map(|folder| home.join(folder)).chain(newest_of_nvm(home))
    });
    let mut path = path_entries(&environment);
    for folder in own.chain(HOMEBREW.map(PathBuf::from)) {
        if folder.is_dir() && !path.contains(&folder) {
            path.push(folder);
        }
    }
    if let Ok(path) = env::join_paths(path) {
        environment.set("PATH", path.to_string_lossy());
    }
    environment
}

fn newest_of_nvm(home: &Path) -> Option<PathBuf> {
    let version = |entry: &fs::DirEntry| -> Vec<u32> {
        entry.file_name().to_string_lossy().split(['v', '.']).flat_map(str::parse).collect()
    };
    let installed = fs::read_dir(home.join(".nvm/versions/node")).ok()?.flatten();
    Some(installed.max_by_key(version)?.path().join("bin"))
}
