//! Who pays for an agent's work, and when that may change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::flow::Agent;
use crate::rules::Transition;
use crate::{Event, Holds, Input, Piece, PieceCommand};
use crate::{Now, PieceId, Provider, World};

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
#[derive(Clone, Debug)]
pub struct ClientAccounts {
    /// The piece that the input is for.
    pub piece: PieceId,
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

impl World {
    /// Records who pays, before anything is launched for the client's input.
    pub(crate) fn choose_accounts(&mut self, now: Now, client: ClientAccounts, is_chosen: bool) {
        let Ok(Transition { piece, providers, .. }) = self.transition(client.piece, now) else {
            return;
        };
        if piece.record.start.is_none() {
            return;
        }
        for replaced in piece.choose_accounts(client, is_chosen, &providers.holds) {
            // Only a probe lifts a hold that has no end, and no piece is left to send one.
            let is_used =
                self.live_pieces().any(|piece| piece.account_of(replaced.agent) == replaced);
            if !is_used && self.holds().get(&replaced).is_some_and(|hold| hold.until.is_none()) {
                self.providers.holds.remove(&replaced);
            }
        }
    }
}

impl Piece {
    /// Decides whether the piece takes the client's environment. It does not if another account would
    /// then pay unasked. An account that is on hold may be replaced, since that may be the fix.
    /// Returns the accounts that no longer pay.
    fn choose_accounts(
        &mut self,
        client: ClientAccounts,
        is_chosen: bool,
        holds: &Holds,
    ) -> Vec<Provider> {
        let (ClientAccounts { offered, current, .. }, earlier) =
            (client, self.record.accounts.clone());
        let mut accounts = current.unwrap_or_else(|| earlier.clone());
        if !self.journal.takes_environment {
            accounts.extend(earlier.clone());
        }
        // A profile that was added since the start has no account on record yet.
        accounts = offered.clone().into_iter().chain(accounts).collect();
        let mut used = self.agents(self.flow());
        used.extend(self.flow().fallback.iter().map(|choice| choice.agent));
        let is_guarded = |agent: &Agent| {
            used.contains(agent)
                && !holds
                    .keys()
                    .any(|it| (it.agent, &*it.account) == (*agent, self.fingerprint(*agent)))
        };
        let changes_payer = replacements(&accounts, &offered).any(|(agent, _)| is_guarded(agent));
        self.journal.takes_environment &= is_chosen || !changes_payer;
        if self.journal.takes_environment {
            accounts = offered;
        }
        let replaced =
            Vec::from_iter(replacements(&earlier, &accounts).map(|it| self.account_of(*it.0)));
        for (_, account) in replacements(&earlier, &accounts).filter(|it| used.contains(it.0)) {
            self.log(None, &Event::AccountChanged(account.clone()));
        }
        if accounts != earlier {
            self.edit().accounts = accounts;
        }
        replaced
    }

    /// The accounts of the agents that the piece uses.
    pub fn payers(&self) -> Vec<(Agent, &Account)> {
        let account = |agent| Some((agent, self.record.accounts.get(&agent)?));
        self.agents(self.flow()).into_iter().filter_map(account).collect()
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
