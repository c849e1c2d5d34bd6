//! A figure, its baseline and its target, and the table that shows them.

use std::fmt::{self, Write};
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Figure {
    pub amount: f64,
    unit: &'static str,
}

impl Figure {
    pub fn time(time: Duration) -> Self {
        Self { amount: time.as_secs_f64() * 1e3, unit: " ms" }
    }

    pub fn bytes(bytes: u64) -> Self {
        match bytes as f64 {
            small @ ..1e5 => Self { amount: small / 1e3, unit: " kB" },
            large => Self { amount: large / 1e6, unit: " MB" },
        }
    }

    pub fn share_of_core(share: f64) -> Self {
        Self { amount: share * 100.0, unit: "% of a core" }
    }

    /// The same whichever unit shows it.
    fn size(self) -> f64 {
        if self.unit == " MB" { self.amount * 1e3 } else { self.amount }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let decimals = [100.0, 1.0].iter().filter(|bound| self.amount.abs() < **bound).count();
        write!(f, "{:.decimals$}{}", self.amount, self.unit)
    }
}

pub struct Row {
    work: String,
    figure: Figure,
    baseline: Option<(String, Figure)>,
    target: Target,
}

pub enum Target {
    Times(f64),
    More(Figure),
    Amount(Figure),
}

impl Row {
    pub fn new(work: &str, figure: Figure, target: Target) -> Self {
        Self { work: work.to_owned(), figure, baseline: None, target }
    }

    pub fn beside(self, name: &str, baseline: Figure) -> Self {
        Self { baseline: Some((name.to_owned(), baseline)), ..self }
    }

    pub fn holds(&self) -> bool {
        let baseline = self.baseline.as_ref().map_or(0.0, |(_, baseline)| baseline.size());
        self.figure.size()
            <= match self.target {
                Target::Times(most) => baseline * most,
                Target::More(most) => baseline + most.size(),
                Target::Amount(most) => most.size(),
            }
    }

    fn cells(&self) -> [String; 6] {
        let Self { work, figure, baseline, target } = self;
        let comparison = baseline.as_ref().map(|(_, baseline)| match target {
            Target::More(_) => format!("{:+.1}{}", figure.amount - baseline.amount, figure.unit),
            _ => format!("{:.2} times", figure.size() / baseline.size()),
        });
        let limit = match target {
            Target::Times(most) => format!("{most} times"),
            Target::More(most) => format!("+{}{}", most.amount, most.unit),
            Target::Amount(most) => format!("{}{}", most.amount, most.unit),
        };
        [
            work.clone(),
            figure.to_string(),
            baseline.as_ref().map_or(String::new(), |(name, figure)| format!("{name}: {figure}")),
            comparison.unwrap_or_default(),
            limit,
            if self.holds() { "yes" } else { "**no**" }.to_owned(),
        ]
    }
}

pub fn markdown(rows: &[Row]) -> String {
    let mut table = "| Work | Reprise | Baseline | Result | At most | Holds |\n".to_owned();
    table += "|---|---|---|---|---|---|\n";
    for row in rows {
        let _ = writeln!(table, "| {} |", row.cells().join(" | "));
    }
    table
}

pub fn median<T: Ord>(samples: impl IntoIterator<Item = T>) -> T {
    let mut samples = Vec::from_iter(samples);
    samples.sort();
    samples.swap_remove(samples.len() / 2)
}
