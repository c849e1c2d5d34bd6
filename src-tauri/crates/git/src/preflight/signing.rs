//! Checks that commits can be signed now, and later without a person present.

use super::{CheckResult, Concern};
use crate::command::Git;
use crate::config::Config;
use crate::error::{Cause, GitError};

fn is_on(config: &Config) -> bool {
    config.is_on("commit.gpgsign") == Some(true)
}

/// Signs a commit in an object folder that is then thrown away.
pub fn try_signing(git: &Git, config: &Config) -> CheckResult {
    if !is_on(config) {
        return Ok(Vec::new());
    }
    let objects = tempfile::tempdir()
        .map_err(|error| GitError { command: "git commit-tree".into(), cause: Cause::Io(error) })?;
    let empty_tree = git.call(&["hash-object", "-t", "tree", "--stdin"]).text()?;
    let sign = git.call(&["commit-tree", "-S", "-m", "A trial of signing", &empty_tree]);
    let Err(error) = sign.env("GIT_OBJECT_DIRECTORY", objects.path()).run() else {
        return Ok(Vec::new());
    };
    let unlock = match config.get("gpg.format") {
        Some("ssh") => "Add the key to your agent with `ssh-add`",
        _ => "Unlock the key, for example with `echo | gpg --clearsign`",
    };
    Ok(vec![Concern::error(
        "signing",
        format!("Signing is on, but git cannot sign without asking you. {error}"),
        format!(
            "{unlock}, or check `user.signingKey`. Nothing lands unsigned while `commit.gpgSign` is on."
        ),
    )])
}

/// Warns of a gpg key with a passphrase. Unlike ssh's agent, gpg's forgets it, by default after ten
/// idle minutes.
pub fn expiring_passphrase(git: &Git, config: &Config) -> Vec<Concern> {
    let is_gpg = config.get("gpg.format").is_none_or(|format| format == "openpgp");
    if !(is_on(config) && is_gpg && has_passphrase(git, config) == Some(true)) {
        return Vec::new();
    }
    vec![Concern::warning(
        "signing_passphrase",
        "Your signing key has a passphrase. Once gpg forgets it, each task blocks at its commit.",
        "Unless a keychain supplies it, raise `default-cache-ttl` and `max-cache-ttl` in \
         gpg-agent.conf to cover the run.",
    )]
}

fn has_passphrase(git: &Git, config: &Config) -> Option<bool> {
    let key = config.get("user.signingkey").or(config.get("user.email"))?;
    let list = ["--batch", "--with-colons", "--with-keygrip", "--list-secret-keys", "--", key];
    let keys = git.call(&list).with_program("gpg").text().ok()?;
    let known =
        git.call(&["KEYINFO --list", "/bye"]).with_program("gpg-connect-agent").text().ok()?;
    // S KEYINFO grip type serial id cached protection …
    let is_protected = |line: &str| {
        matches!(line.split(' ').collect::<Vec<_>>()[..],
            ["S", "KEYINFO", grip, _, _, _, _, "P", ..] if keys.contains(grip))
    };
    Some(known.lines().any(is_protected))
}
