//! What every CLI's account is made of.

use reprise_core::flow::Billing;
use reprise_core::{Account, Environment};
use sha2::{Digest, Sha256};

use crate::environment::variable;

/// `identity` may be a secret: only a short hash of it is kept.
pub(crate) fn named(label: &str, identity: &str) -> Account {
    let hash = Sha256::digest(format!("{label}\n{identity}"));
    let fingerprint = hash.iter().take(6).map(|byte| format!("{byte:02x}")).collect();
    Account { label: label.to_owned(), fingerprint }
}

/// Stands for the account that `billing` asks for, where there is none.
pub(crate) fn missing(billing: Billing, no_login: &str) -> Account {
    named(if billing == Billing::ApiKey { "No API key" } else { no_login }, "")
}

/// Its label tells if the variable `key` was inherited and is not passed on.
pub(crate) fn of_payer(
    payer: Option<Account>,
    key: &str,
    inherited: &Environment,
    passed_on: &Environment,
) -> Account {
    let mut account = payer.unwrap_or_else(|| named("No login or API key found", ""));
    if variable(inherited, key).is_some() && variable(passed_on, key).is_none() {
        account.label += &format!(" ({key} is withheld)");
    }
    account
}
