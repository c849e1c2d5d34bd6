//! Paths that a person types into the window.

use std::path::{Path, PathBuf};

/// Makes a typed path absolute. `~` is the home folder, and a relative path starts at `from`, or
/// else at the home folder.
pub fn resolve_typed_path(typed: &str, from: Option<&str>) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    let path = match Path::new(typed).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => from.map_or(&*home, Path::new).join(typed),
    };
    path.components().collect::<PathBuf>().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_path_becomes_absolute() {
        let home = std::env::home_dir().unwrap();
        let project = home.join("project");
        let resolved = |typed| PathBuf::from(resolve_typed_path(typed, project.to_str()));
        assert_eq!(resolved("~/code"), home.join("code"));
        assert_eq!(resolved("./piece.toml"), project.join("piece.toml"));
        assert_eq!(resolved(home.to_str().unwrap()), home);
    }
}
