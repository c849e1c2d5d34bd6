//! The conditions, besides the commit, that decide which files a checkout has and what is in them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::command::Git;
use crate::config::Config;
use crate::layout;

/// Tracked files that say how other files are checked out.
const RULE_FILES: [&[u8]; 3] = [b".gitattributes", b".gitmodules", b".lfsconfig"];

/// Returns a hash of the conditions, or `None` if they depend on the branch, since a spare has
/// none.
pub fn of(checkout: &Git, config: &Config) -> Option<u64> {
    if config.names("includeif", "path").any(|condition| condition.starts_with("onbranch:")) {
        return None;
    }
    let mut hasher = DefaultHasher::new();
    let settings = config.0.iter().filter(|entry| !entry.key.starts_with("branch."));
    settings.for_each(|entry| entry.hash(&mut hasher));
    let files = [
        Some(layout::common_folder(&checkout.folder)?.join("info/attributes")),
        Some(layout::git_folder(&checkout.folder)?.join("info/sparse-checkout")),
        users_attributes(checkout, config),
    ];
    files.map(|file| fs::read(file?).ok()).hash(&mut hasher);
    Some(hasher.finish())
}

pub fn is_rule_file(path: &[u8]) -> bool {
    path.rsplit(|byte| *byte == b'/').next().is_some_and(|name| RULE_FILES.contains(&name))
}

fn users_attributes(git: &Git, config: &Config) -> Option<PathBuf> {
    let variable = |name| git.env.get(name).filter(|path| !path.is_empty()).map(Path::new);
    let home = variable("HOME").or(variable("USERPROFILE"));
    Some(match (config.get("core.attributesfile"), variable("XDG_CONFIG_HOME")) {
        (Some(path), _) => match path.strip_prefix("~/") {
            Some(rest) => home?.join(rest),
            None => git.folder.join(path),
        },
        (None, Some(folder)) => folder.join("git/attributes"),
        (None, None) => home?.join(".config/git/attributes"),
    })
}
