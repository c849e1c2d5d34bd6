//! Which account pays for an agent's work.

use reprise_core::flow::Billing;
use reprise_core::{Account, Environment};
use sha2::{Digest, Sha256};

use crate::environment::variable;

/// The part of a profile that deals with logins and payment.
pub(crate) struct Accounts {
    /// Works out who would pay from the CLI's files and variables.
    pub status: fn(Billing, &Environment) -> AccountStatus,
    /// Asks the CLI who would pay.
    pub payer: fn(Billing, &Environment, Ask) -> Option<Payer>,
    /// What to do when the credential is refused.
    pub how_to_log_in: &'static str,
    /// What to do when the account cannot pay.
    pub how_to_pay: &'static str,
}

/// The account that would pay, as the CLI's files and variables show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AccountStatus {
    /// The account's name for people. If it is missing, this says what is missing.
    pub name: String,
    /// Whether there is no usable login or key.
    pub is_missing: bool,
    /// The variable of an inherited API key that the CLI will not be given.
    pub withheld_key: Option<&'static str>,
    pub fingerprint: String,
}

impl From<AccountStatus> for Account {
    fn from(status: AccountStatus) -> Self {
        let withheld = status.withheld_key.map(str::to_owned);
        Self { label: status.name, withheld, fingerprint: status.fingerprint }
    }
}

/// Who pays, according to the CLI itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Payer {
    pub label: String,
    pub pays_by_use: bool,
}

/// Runs the CLI with these arguments, and returns what it printed.
pub type Ask<'a> = &'a dyn Fn(&[&str], &Environment) -> Option<String>;

/// An account that was found. `identity` may be a secret: only a short hash of it is kept.
pub(crate) fn named(name: &str, identity: &str) -> AccountStatus {
    let hash = Sha256::digest(format!("{name}\n{identity}"));
    let fingerprint = reprise_core::text::hex(&hash[..6]);
    AccountStatus { name: name.to_owned(), is_missing: false, withheld_key: None, fingerprint }
}

pub(crate) fn missing(what: &str) -> AccountStatus {
    AccountStatus { is_missing: true, ..named(what, "") }
}

/// The status when there is no account of the kind that `billing` asks for.
pub(crate) fn missing_for(billing: Billing, no_login: &str) -> AccountStatus {
    missing(if billing == Billing::ApiKey { "No API key" } else { no_login })
}

/// Completes a status: it records whether the variable `key` was inherited and is not passed on.
pub(crate) fn of_payer(
    payer: Option<AccountStatus>,
    key: &'static str,
    inherited: &Environment,
    passed_on: &Environment,
) -> AccountStatus {
    let is_withheld = variable(inherited, key).is_some() && variable(passed_on, key).is_none();
    let status = payer.unwrap_or_else(|| missing("No login or API key found"));
    AccountStatus { withheld_key: is_withheld.then_some(key), ..status }
}
