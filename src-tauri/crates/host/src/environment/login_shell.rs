//! Reading the variables that the user's shell profile sets.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use reprise_core::Environment;

use super::{inheritance, path_entries, prepend_path};
use crate::{os, spawn};

/// The marks set the variables apart from a banner. The syntax suits fish as well as `sh`.
const SCRIPT: &str = r"printf '\000BEGIN\000'; /usr/bin/env -0; printf '\000END\000'";

/// `own` under the login shell's variables, or as it is if the shell fails or takes too long.
pub fn overlay(own: Environment, patience: Duration) -> Environment {
    let login = match read(&own, patience) {
        Ok(login) => inheritance::heritable(login),
        Err(error) => {
            tracing::warn!(%error, "the login shell's environment could not be read");
            return own;
        }
    };
    let mut merged = own;
    for entry in path_entries(&login).iter().rev() {
        prepend_path(&mut merged, entry);
    }
    // The caller has chosen its data folder already.
    let is_taken = |name: &str| !["PATH", "REPRISE_HOME", "SHLVL"].contains(&name);
    merged.0.extend(login.0.into_iter().filter(|(name, _)| is_taken(name)));
    merged
}

fn read(own: &Environment, patience: Duration) -> io::Result<Environment> {
    let shell = own.get("SHELL").filter(|shell| !shell.is_empty()).unwrap_or("/bin/sh");
    let (output, writer) = io::pipe()?;
    let mut command = spawn::bare_command(Path::new(shell), own)?;
    // Interactive too, since nvm and its like install themselves in the rc file.
    command.args(["-l", "-i", "-c", SCRIPT]).stdout(writer).stderr(Stdio::null());
    if let Some(home) = own.get("HOME").filter(|home| Path::new(home).is_dir()) {
        command.current_dir(home);
    }
    let mut shell = os::spawn_in_own_session(command)?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(parse(output)));
    let answer = receiver.recv_timeout(patience);
    if answer.is_err() {
        os::kill_session(&mut shell);
    }
    let _ = shell.kill();
    shell.wait()?;
    answer.map_err(|_| io::Error::new(io::ErrorKind::TimedOut, "the shell did not answer"))?
}

/// Stops at the closing mark, since a daemon that the profile started may hold the pipe for good.
fn parse(output: impl Read) -> io::Result<Environment> {
    let mut environment = Environment::default();
    let entries = BufReader::new(output).split(0).map_while(Result::ok);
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

    fn after_profile(profile: &str, patience: Duration) -> Environment {
        let home = tempfile::tempdir().unwrap();
        std::fs::write(home.path().join(".profile"), profile).unwrap();
        let mut own = Environment::default();
        own.set("HOME", home.path().to_str().unwrap());
        own.set("SHELL", "/bin/sh");
        own.set("PATH", "/desktop:/bin");
        own.set("EDITOR", "nano");
        overlay(own, patience)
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
    fn a_profile_that_hangs_or_exits_changes_nothing() {
        for profile in ["export EDITOR=vi; while :; do :; done", "export EDITOR=vi; exit 1"] {
            let environment = after_profile(profile, Duration::from_millis(200));
            assert_eq!(environment.get("EDITOR"), Some("nano"));
        }
    }
}
