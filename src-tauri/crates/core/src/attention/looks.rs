//! When a person last looked, and so where "while you were away" begins.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Time, World};

/// Looks that are closer together than this count as one visit, and show the same report.
const ABSENCE: Duration = Duration::from_secs(15 * 60);

/// The state at one moment, which a later report is compared with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// `None` before the first look.
    pub at: Option<Time>,
    pub last_event: u32,
    /// What each piece had cost, by its token.
    pub costs: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Looks {
    /// Where the report of the latest visit began.
    before_visit: Mark,
    pub latest: Mark,
}

impl Looks {
    /// Where the report begins if a person looks now.
    pub fn report_begins(&self, now: Time) -> &Mark {
        let is_same_visit = self.latest.at.is_some_and(|at| now.since(at) < ABSENCE);
        if is_same_visit { &self.before_visit } else { &self.latest }
    }

    pub fn after_look(&self, now: Time, mark: Mark) -> Self {
        Self { before_visit: self.report_begins(now).clone(), latest: mark }
    }

    pub fn dismissed(mark: Mark) -> Self {
        Self { before_visit: mark.clone(), latest: mark }
    }
}

impl World {
    pub fn mark(&self, now: Time, last_event: u32) -> Mark {
        let costs = self.pieces().map(|piece| (piece.record.token.clone(), piece.cost_usd()));
        Mark { at: Some(now), last_event, costs: costs.filter(|(_, usd)| *usd > 0.0).collect() }
    }
}
