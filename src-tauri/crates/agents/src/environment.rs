//! What the CLIs read from the user's environment.

use std::path::{Path, PathBuf};

use reprise_core::Environment;

pub(crate) fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).filter(|value| !value.trim().is_empty())
}

pub(crate) fn home(env: &Environment) -> Option<&str> {
    variable(env, if cfg!(windows) { "USERPROFILE" } else { "HOME" })
}

/// The folder that a variable names, or else one in the user's home.
pub(crate) fn folder(env: &Environment, named_by: &str, in_home: &str) -> Option<PathBuf> {
    let chosen = variable(env, named_by).map(PathBuf::from);
    chosen.or_else(|| Some(Path::new(home(env)?).join(in_home)))
}
