//! The kinds of agent, each with the profile that its module declares, and a user's settings on top.
//!
//! A profile has no defaults: a new kind has to state every part, or it does not compile.

use reprise_core::Environment;
use reprise_core::flow::{Agent, AgentKind, Flow};

use crate::account::Accounts;
use crate::adapter::Adapter;
use crate::install::Install;
use crate::transcript::Dialect;
use crate::{acp, claude, codex, scripted};

/// Everything that Reprise knows of one kind of agent, apart from what core's rules decide by.
pub(crate) struct Profile {
    pub kind: AgentKind,
    pub install: Install,
    pub config_folder: Option<ConfigFolder>,
    /// `None` for an agent that calls no model, and so needs no login and costs nothing.
    pub accounts: Option<Accounts>,
    pub adapter: Adapter,
    pub dialect: &'static Dialect,
}

/// How a CLI is pointed at another folder for its login and settings.
pub(crate) struct ConfigFolder {
    pub variable: &'static str,
    /// The variables that would bring in the first account's login all the same.
    pub overridden_by: &'static [&'static str],
}

/// Makes both the list and a `match` from one table, so the compiler notices a missing kind.
macro_rules! profiles {
    ($($kind:ident => $profile:expr,)*) => {
        impl Profile {
            pub const ALL: &[&Self] = &[$(&$profile),*];

            pub fn of(agent: Agent) -> &'static Self {
                match agent.kind() {
                    $(AgentKind::$kind => &$profile,)*
                }
            }
        }
    };
}

profiles! {
    Claude => claude::PROFILE,
    Codex => codex::PROFILE,
    OpenCode => acp::OPENCODE,
    Copilot => acp::COPILOT,
    Gemini => acp::GEMINI,
    Acp => acp::OTHER,
    Scripted => scripted::PROFILE,
}

/// Whether a launch calls a model's API.
pub fn uses_model(agent: Agent) -> bool {
    Profile::of(agent).accounts.is_some()
}

/// The client's variables, with those that the agent's profile sets or takes away.
pub fn environment_of(agent: Agent, flow: &Flow, client: &Environment) -> Environment {
    let mut env = client.clone();
    let Some(settings) = flow.profiles.get(&agent) else { return env };
    if let Some((folder, by)) =
        settings.folder(client).zip(Profile::of(agent).config_folder.as_ref())
    {
        by.overridden_by.iter().for_each(|name| env.remove(name));
        env.set(by.variable, folder.to_string_lossy());
    }
    for (name, value) in settings.variables(client) {
        match value {
            Some(value) => env.set(name, value),
            None => env.remove(name),
        }
    }
    env
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_profile_agrees_with_its_kind_in_core() {
        for Profile { kind, adapter, .. } in Profile::ALL {
            let agent = Agent::of(*kind);
            assert_eq!(Profile::of(agent).kind, *kind);
            assert_eq!(adapter.note_line.is_some(), agent.takes_notes(), "{kind:?}");
        }
    }
}
