//! The environment that launches inherit.

mod inheritance;
mod login_shell;
pub mod python;
mod stand_in;
mod usual_places;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_core::Environment;

pub use self::stand_in::stand_in;

const LOGIN_SHELL_PATIENCE: Duration = Duration::from_secs(8);

/// This process's variables, less those that children must not inherit and those not in Unicode.
pub fn current() -> Environment {
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut environment = inheritance::heritable(Environment(variables.collect()));
    // Children run in other folders, and must find the same data.
    if let Some(Ok(home)) = environment.get("REPRISE_HOME").map(std::path::absolute) {
        environment.set("REPRISE_HOME", home.to_string_lossy());
    }
    environment
}

/// For the window. A desktop starts it without what the user's shell profile sets up.
pub fn of_desktop() -> Environment {
    let own = current();
    // A session begun on the Linux console hands `TERM=linux` to all that its desktop starts.
    let from_terminal = own.get("TERM").is_some_and(|term| !["", "dumb", "linux"].contains(&term));
    if from_terminal {
        return own;
    }
    login_shell::overlay(own, LOGIN_SHELL_PATIENCE)
}

/// Puts `folder` first on PATH, and nowhere else.
pub fn prepend_path(environment: &mut Environment, folder: &Path) {
    prepend_to(environment, "PATH", folder);
}

/// The same for any search path.
pub fn prepend_to(environment: &mut Environment, variable: &str, folder: &Path) {
    let others = entries(environment, variable).into_iter().filter(|entry| entry != folder);
    match env::join_paths(std::iter::once(folder.to_owned()).chain(others)) {
        Ok(path) => environment.set(variable, path.to_string_lossy()),
        Err(error) => {
            tracing::warn!(%error, ?folder, variable, "the folder cannot be put on the path")
        }
    }
}

/// Finds a name on the environment's PATH, or checks a path. The result is absolute.
pub fn find_program(name: &str, environment: &Environment) -> Option<PathBuf> {
    let name = match (name.strip_prefix("~/"), environment.get("HOME")) {
        (Some(rest), Some(home)) => Path::new(home).join(rest),
        _ => PathBuf::from(name),
    };
    let here = env::current_dir().unwrap_or_default();
    std::path::absolute(which::which_in(name, environment.get("PATH"), here).ok()?).ok()
}

fn path_entries(environment: &Environment) -> Vec<PathBuf> {
    entries(environment, "PATH")
}

fn entries(environment: &Environment, variable: &str) -> Vec<PathBuf> {
    let path = environment.get(variable).filter(|path| !path.is_empty());
    path.into_iter().flat_map(env::split_paths).collect()
}
