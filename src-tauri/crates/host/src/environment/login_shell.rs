//! Reading the variables that the user's shell profile sets.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use reprise_core::Environment;

use super::{inheritance, install_folders, path_entries, prepend_path};
use crate::{os, spawn};

/// Prints the variables between two markers, which separate them from a banner. The syntax works in
/// fish as well as `sh`.
const SCRIPT: &str = r"printf '\000BEGIN\000'; /usr/bin/env -0; printf '\000END\000'";

const MAX_BYTES: u64 = 16 << 20;

/// Returns `own` with the login shell's variables laid over it. If the rc file hangs or starts
/// tmux, only the profile is read, and the usual install folders are added to PATH to make up for
/// it.
pub fn overlay(own: Environment, timeout: Duration) -> Environment {
    let shell = own.get("SHELL").filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh").to_owned();
    // The shell is also interactive, since tools such as nvm install themselves in the rc file. The
    // C shells take `-l` only as their sole argument.
    let login: &[&str] = if shell.ends_with("csh") { &[] } else { &["-l"] };
    let interactive = || read(&shell, &[login, &["-i"]].concat(), &own, timeout);
    match os::account_environment().unwrap_or_else(interactive) {
        Ok(found) => return merge(own, found),
        Err(error) => tracing::warn!(%error, "the login shell's environment could not be read"),
    }
    let found = read(&shell, login, &own, timeout / 2).unwrap_or_default();
    install_folders::added_to(merge(own, found))
}

fn merge(mut merged: Environment, login: Environment) -> Environment {
    let mut login = inheritance::inheritable(login);
    for entry in path_entries(&login).iter().rev() {
        prepend_path(&mut merged, entry);
    }
    // The caller has chosen its data folder already.
    ["PATH", "REPRISE_HOME", "SHLVL"].iter().for_each(|name| login.remove(name));
    login.0.into_iter().for_each(|(name, value)| merged.set(&name, value));
    merged
}

fn read(
    shell: &str,
    options: &[&str],
    own: &Environment,
    timeout: Duration,
) -> io::Result<Environment> {
    let (output, writer) = io::pipe()?;
    let mut command = spawn::bare_command(Path::new(shell), own)?;
    command.args(options).args(["-c", SCRIPT]).stdout(writer).stderr(Stdio::null());
    if let Some(home) = own.get("HOME").filter(|home| Path::new(home).is_dir()) {
        command.current_dir(home);
    }
    let mut shell = os::spawn_in_own_session(command)?;
    let (sender, receiver) = mpsc::channel();
    // Without a thread the sender is dropped, and the shell counts as not having answered.
    let _ = std::thread::Builder::new().spawn(move || sender.send(parse(output)));
    let answer = receiver.recv_timeout(timeout);
    if answer.is_err() {
        os::kill_session(&mut shell);
    }
    let _ = shell.kill();
    shell.wait()?;
    answer.map_err(|_| io::Error::new(io::ErrorKind::TimedOut, "the shell did not answer"))?
}

/// Reads the variables up to the closing marker. It does not wait for the end of the output, since
/// a daemon that the profile started may keep the pipe open.
fn parse(output: impl Read) -> io::Result<Environment> {
    let mut environment = Environment::default();
    let entries = BufReader::new(output.take(MAX_BYTES)).split(0).map_while(Result::ok);
    for entry in entries.skip_while(|entry| entry != b"BEGIN") {
        if entry == b"END" {
            return Ok(environment);
        }
        if let Some((name, value)) = str::from_utf8(&entry).ok().and_then(|e| e.split_once('=')) {
            environment.set(name, value);
        }
    }
    Err(io::Error::other("the shell ended before it listed its variables"))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn after_profile(profile: &str, timeout: Duration) -> Environment {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".profile"), profile).unwrap();
        for folder in
            [".local/bin", ".nvm/versions/node/v9.9.0/bin", ".nvm/versions/node/v22.1.0/bin"]
        {
            std::fs::create_dir_all(home.path().join(folder)).unwrap();
        }
        let mut own = Environment::default();
        own.set("HOME", home.path().to_str().unwrap());
        own.set("SHELL", "/bin/sh");
        own.set("PATH", "/desktop:/bin");
        own.set("EDITOR", "nano");
        overlay(own, timeout)
    }

    #[test]
    fn the_profile_wins_despite_a_banner_and_both_paths_are_kept() {
        let profile = "echo WELCOME=in; export PATH=/nvm:/bin EDITOR='vi\nm' GIT_DIR=/x";
        let environment = after_profile(profile, Duration::from_secs(120));
        assert_eq!(environment.get("PATH"), Some("/nvm:/bin:/desktop"));
        assert_eq!(environment.get("EDITOR"), Some("vi\nm"));
        assert_eq!(environment.get("WELCOME"), None);
        assert_eq!(environment.get("GIT_DIR"), None);
    }

    #[test]
    fn after_a_profile_that_hangs_floods_or_exits_the_usual_places_are_searched_last() {
        for fault in ["while :; do :; done", "while :; do echo hello; done", "exit 1"] {
            let profile = format!("export EDITOR=vi; {fault}");
            let environment = after_profile(&profile, Duration::from_millis(200));
            assert_eq!(environment.get("EDITOR"), Some("nano"));
            let path = path_entries(&environment);
            assert_eq!(path[..2], ["/desktop", "/bin"].map(Path::new));
            assert!(
                path[2].ends_with(".local/bin") && path[3].ends_with("v22.1.0/bin"),
                "{path:?}"
            );
        }
    }

    #[test]
    fn the_profile_counts_even_if_an_interactive_shell_gives_way_to_another_program() {
        let profile = "export EDITOR=vi; case $- in *i*) exec /bin/echo tmux;; esac";
        assert_eq!(after_profile(profile, Duration::from_secs(120)).get("EDITOR"), Some("vi"));
    }
}
