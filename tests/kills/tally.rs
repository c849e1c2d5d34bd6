//! The figures, over all rounds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::aftermath::Harm;

#[derive(Default)]
pub struct Tally {
    pub harm: Harm,
    by_target: BTreeMap<String, u32>,
    by_job: BTreeMap<&'static str, u32>,
}

impl Tally {
    pub fn kills(&self) -> u32 {
        self.by_target.values().sum()
    }

    pub fn count_kill(&mut self, target: String, under_way: BTreeSet<&'static str>) {
        *self.by_target.entry(target).or_default() += 1;
        under_way.into_iter().for_each(|job| *self.by_job.entry(job).or_default() += 1);
    }

    pub fn add(&mut self, round: Harm) {
        let Harm { tasks, starts, attempts, gates, doubled, landed_twice, lost_lines } =
            &mut self.harm;
        *tasks += round.tasks;
        *starts += round.starts;
        *attempts += round.attempts;
        *gates += round.gates;
        *doubled += round.doubled;
        *landed_twice += round.landed_twice;
        *lost_lines += round.lost_lines;
    }

    pub fn expect_no_harm(&self) {
        let Harm { doubled, landed_twice, lost_lines, .. } = self.harm;
        assert_eq!((doubled, landed_twice, lost_lines), (0, 0, 0), "{:?}", self.harm);
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:>6} kills", self.kills())?;
        self.by_target.iter().try_for_each(|(target, n)| writeln!(f, "{n:>10} {target}"))?;
        writeln!(f, "       What was under way (a kill may meet several):")?;
        self.by_job.iter().try_for_each(|(job, n)| writeln!(f, "{n:>10} {job}"))?;
        let Harm { tasks, starts, attempts, gates, doubled, landed_twice, lost_lines } = self.harm;
        writeln!(f, "{tasks:>6} tasks landed, in {attempts} attempts and {starts} starts")?;
        writeln!(f, "{gates:>6} runs of the gate whose result was lost")?;
        writeln!(f, "{doubled:>6} ran twice at once")?;
        writeln!(f, "{landed_twice:>6} landed twice")?;
        writeln!(f, "{lost_lines:>6} lines of work were lost")
    }
}
