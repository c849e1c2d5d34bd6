//! The list of agents, and the profile that each one's module declares.
//!
//! A profile has no defaults: a new agent has to state every part, or it does not compile.

use reprise_core::flow::Agent;

use crate::account::Accounts;
use crate::adapter::Adapter;
use crate::install::Install;
use crate::transcript::Dialect;
use crate::{claude, codex, scripted};

/// Everything that Reprise knows of one agent, apart from what core's rules decide by.
pub struct Profile {
    pub agent: Agent,
    pub(crate) install: Install,
    /// `None` for an agent that calls no model, and so needs no login and costs nothing.
    pub(crate) accounts: Option<Accounts>,
    pub(crate) adapter: Adapter,
    pub(crate) dialect: &'static Dialect,
}

/// Makes both the list and a `match` from one table, so the compiler notices a missing agent.
macro_rules! profiles {
    ($($agent:ident => $profile:expr,)*) => {
        impl Profile {
            pub const ALL: &[&Self] = &[$(&$profile),*];

            pub fn of(agent: Agent) -> &'static Self {
                match agent {
                    $(Agent::$agent => &$profile,)*
                }
            }
        }
    };
}

profiles! {
    Claude => claude::PROFILE,
    Codex => codex::PROFILE,
    Scripted => scripted::PROFILE,
}

impl Profile {
    /// Whether a launch calls a model's API.
    pub fn uses_model(&self) -> bool {
        self.accounts.is_some()
    }

    /// The name of the readiness check that shows who pays, if the agent has an account.
    pub fn billing_check(&self) -> Option<&'static str> {
        self.accounts.as_ref().map(|accounts| accounts.check_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_profile_agrees_with_its_agent_in_core() {
        for Profile { agent, adapter, .. } in Profile::ALL {
            assert_eq!(Profile::of(*agent).agent, *agent);
            assert_eq!(adapter.note_line.is_some(), agent.takes_notes(), "{agent:?}");
        }
    }
}
