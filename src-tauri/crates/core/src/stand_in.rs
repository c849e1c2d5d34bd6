//! An agent or a model that works in the place of one that is on hold.

use serde::{Deserialize, Serialize};

use crate::flow::AgentChoice;
use crate::{FailureKind, Provider};

/// Why an attempt or a review did not go to the task's first choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandIn {
    pub choice: AgentChoice,
    pub replaces: AgentChoice,
    /// The cause of the hold. `None` if that was a change of account.
    pub cause: Option<FailureKind>,
    /// A person chose it with Continue with, and not the setting `fallback`.
    pub by_person: bool,
}

impl StandIn {
    /// A few words for a card.
    pub fn summary(&self) -> String {
        format!("{}, in place of {}", self.choice.label(), self.replaces.label())
    }

    pub fn sentence(&self) -> String {
        let cause = self.cause.map_or("The account changed", FailureKind::label);
        let chosen = if self.by_person { ", as you chose" } else { "" };
        format!(
            "{} took over from {}{chosen}. Cause: {cause}.",
            self.choice.label(),
            self.replaces.label()
        )
    }
}

/// A person's Continue with. It lasts as long as one of these holds does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diversion {
    pub holds: Vec<Provider>,
    pub to: AgentChoice,
}
