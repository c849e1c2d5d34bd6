//! What every CLI's account is made of.

use reprise_core::{Account, Environment};
use sha2::{Digest, Sha256};

/// `identity` may be a secret: only a short hash of it is kept.
pub(crate) fn named(label: &str, identity: &str) -> Account {
    let hash = Sha256::digest(format!("{label}\n{identity}"));
    let fingerprint = hash.iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    Account { label: label.to_owned(), fingerprint }
}

pub(crate) fn variable<'a>(env: &'a Environment, name: &str) -> Option<&'a str> {
    env.get(name).filter(|value| !value.trim().is_empty())
}

pub(crate) fn home(env: &Environment) -> Option<&str> {
    variable(env, if cfg!(windows) { "USERPROFILE" } else { "HOME" })
}
