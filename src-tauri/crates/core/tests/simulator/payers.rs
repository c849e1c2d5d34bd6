//! Clients with different accounts, and the promise that the payer never changes unasked.

use std::collections::BTreeMap;

use reprise_core::flow::Agent;
use reprise_core::*;

use crate::checks::Step;
use crate::coverage::Coverage;

/// An environment is reduced to the number of the account that pays in it.
#[derive(Default)]
pub struct Payers {
    /// The environment of the client that the person uses now.
    pub client: u8,
    /// The environment that each piece has taken since the engine started.
    environments: BTreeMap<PieceId, u8>,
}

impl Payers {
    /// The input as the engine passes it on: with its client's accounts, if a person sent it.
    pub fn sent(&self, input: Input) -> Input {
        let (Input::Start { piece, .. }
        | Input::Steer { piece, .. }
        | Input::Act { piece, .. }
        | Input::Edit { piece, .. }
        | Input::Amend { piece, .. }
        | Input::Replan { piece, .. }
        | Input::FollowUp { piece, .. }
        | Input::Reassign { piece, .. }
        | Input::Sync { piece, .. }) = &input
        else {
            return input;
        };
        let current = self.environments.get(piece).copied().map(accounts_in);
        let accounts = ClientAccounts { piece: *piece, offered: accounts_in(self.client), current };
        Input::FromClient { input: Box::new(input), accounts }
    }

    pub fn forget_environments(&mut self) {
        self.environments.clear();
    }

    pub fn check(&mut self, step: &Step, coverage: &mut Coverage) {
        use PieceCommand::{CheckAgain, Resume};
        let is_asked = matches!(
            step.input,
            Input::Start { .. } | Input::Steer { command: Resume | CheckAgain, .. }
        );
        for (id, changed) in &step.changes.pieces {
            if changed.is_new {
                self.environments.remove(id);
                continue;
            }
            if changed.takes_environment
                && matches!(self.sent(step.input.clone()), Input::FromClient { .. })
            {
                self.environments.insert(*id, self.client);
            }
            for (agent, account) in step.world.piece(*id).unwrap().payers() {
                let paying = self.environments.get(id).map(u8::to_string);
                let is_shown = paying.is_none_or(|paying| paying == account.fingerprint);
                assert!(is_shown, "The account that is shown is not the one that pays.");
                let earlier = step.before.pieces[id].record.accounts.get(&agent);
                if let Some(earlier) = earlier.filter(|earlier| *earlier != account) {
                    let mut held = step.before.providers.holds.keys();
                    let is_held =
                        held.any(|it| it.agent == agent && it.account == earlier.fingerprint);
                    assert!(
                        is_asked || is_held,
                        "Another account pays, and nobody asked for that."
                    );
                    let mut kinds = changed.events.iter().map(|event| event.kind);
                    assert!(
                        kinds.any(|it| it == EventKind::AccountChanged),
                        "A new payer is not logged."
                    );
                    coverage.count("event", "another payer");
                }
            }
        }
    }
}

fn accounts_in(environment: u8) -> Accounts {
    let account =
        Account { label: "A key".into(), withheld: None, fingerprint: environment.to_string() };
    [Agent::CLAUDE, Agent::CODEX].map(|agent| (agent, account.clone())).into()
}
