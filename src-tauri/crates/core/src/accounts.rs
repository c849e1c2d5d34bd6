//! Who pays for an agent's work, and when that may change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::{Event, Holds, Input, Piece, PieceCommand};

pub type Accounts = BTreeMap<Agent, Account>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    /// What people call it, such as "Claude subscription" or "Anthropic API key".
    pub label: String,
    /// A variable with a key that the client has and that launches are not given.
    pub withheld: Option<String>,
    /// A value that differs between accounts and reveals no secret.
    pub fingerprint: String,
}

impl std::fmt::Display for Account {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label)?;
        self.withheld.iter().try_for_each(|key| write!(f, " ({key} is withheld)"))
    }
}

impl Account {
    /// The reason to refuse a launch if, after a restart, the account `now` would pay instead of
    /// this one.
    pub fn objection_to(&self, now: &Self) -> Option<String> {
        (now.fingerprint != self.fingerprint).then(|| {
            format!(
                "The engine was restarted in an environment where another account would pay. \
                 Before: {self}. Now: {now}."
            )
        })
    }
}

/// Who would pay for each agent, as the engine found it just before a client's input.
#[derive(Clone, Debug, Default)]
pub struct ClientAccounts {
    /// The accounts in the client's environment.
    pub offered: Accounts,
    /// The accounts in the environment that the piece has now. `None` if it lost that in a restart.
    pub current: Option<Accounts>,
}

impl Input {
    /// Whether the input makes the client's account pay. Only a start, a resume or a check of a
    /// hold does.
    pub(crate) fn chooses_payer(&self) -> bool {
        matches!(
            self,
            Self::Start { .. }
                | Self::Steer { command: PieceCommand::Resume | PieceCommand::CheckAgain, .. }
        )
    }
}

impl Piece {
    /// Decides whether the piece takes the client's environment. It does not if another account would
    /// then pay unasked. An account that is on hold may be replaced, since that may be the fix.
    pub(crate) fn choose_accounts(
        &mut self,
        client: ClientAccounts,
        is_chosen: bool,
        holds: &Holds,
    ) {
        let used = self.agents(self.flow());
        let of_used = |mut accounts: Accounts| {
            accounts.retain(|agent, _| used.contains(agent));
            accounts
        };
        let offered = of_used(client.offered);
        let current = client.current.map_or_else(|| self.record.accounts.clone(), of_used);
        let changes_payer = replacements(&current, &offered).any(|(it, _)| !holds.contains_key(it));
        self.journal.takes_environment = is_chosen || !changes_payer;
        let accounts = if self.journal.takes_environment { offered } else { current };
        if accounts != self.record.accounts {
            let earlier = std::mem::replace(&mut self.edit().accounts, accounts.clone());
            for (_, account) in replacements(&earlier, &accounts) {
                self.log(None, &Event::AccountChanged(account.clone()));
            }
        }
    }
}

/// The accounts in `later` that take the place of another one.
fn replacements<'a>(
    earlier: &'a Accounts,
    later: &'a Accounts,
) -> impl Iterator<Item = (&'a Agent, &'a Account)> {
    later.iter().filter(|(agent, account)| {
        earlier.get(agent).is_some_and(|earlier| earlier.fingerprint != account.fingerprint)
    })
}
