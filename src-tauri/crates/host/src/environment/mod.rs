//! The environment that launches inherit.

mod inheritance;
mod install_folders;
mod login_shell;
pub mod python;
mod redirect;

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reprise_core::Environment;

pub use self::redirect::redirect;

const LOGIN_SHELL_TIMEOUT: Duration = Duration::from_secs(8);

/// This process's variables, without those that children must not inherit and those that are not
/// Unicode.
pub fn current() -> Environment {
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut environment = inheritance::inheritable(Environment(variables.collect()));
    // Children run in other folders, and must find the same data.
    if let Some(Ok(home)) = environment.get("REPRISE_HOME").map(std::path::absolute) {
        environment.set("REPRISE_HOME", home.to_string_lossy());
    }
    environment
}

/// The environment for the window. A desktop starts the window without the variables of the user's
/// shell profile, so they are added here.
pub fn of_desktop() -> Environment {
    let own = current();
    // A desktop that was started from the Linux console passes `TERM=linux` to every program.
    let from_terminal = own.get("TERM").is_some_and(|term| !["", "dumb", "linux"].contains(&term));
    if from_terminal {
        return own;
    }
    with_login_shell(own)
}

/// `own` with the variables of the user's shell profile laid over it.
pub fn with_login_shell(own: Environment) -> Environment {
    login_shell::overlay(own, LOGIN_SHELL_TIMEOUT)
}

/// Puts `folder` first on PATH, and removes any other entry for it.
pub fn prepend_path(environment: &mut Environment, folder: &Path) {
    prepend_to(environment, "PATH", folder);
}

/// Does what [`prepend_path`] does, for any search path.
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
