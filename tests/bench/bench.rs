//! Measures what Reprise itself costs, each figure beside its baseline from the same run.
//! `scripts/bench` builds and runs it, and docs/measurements.md gives the methods.

mod handoff;
mod launches;
mod pieces;
mod pods;
mod sandbox;
mod scale;
mod table;
mod transcripts;
mod usage;
mod window;

use std::process::ExitCode;

use table::Row;

type Part = (&'static str, fn() -> Vec<Row>);

const PARTS: [Part; 9] = [
    ("pieces", pieces::rows),
    ("handoff", handoff::in_small_repository),
    ("large-handoff", handoff::in_large_repository),
    ("sandbox", sandbox::rows),
    ("scale", scale::rows),
    ("launches", launches::rows),
    ("pods", pods::rows),
    ("transcripts", transcripts::rows),
    ("window", window::rows),
];

fn main() -> ExitCode {
    let asked: Vec<_> = std::env::args().skip(1).collect();
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = asked.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("There is no part `{unknown}`. The parts are: {}.", names.join(", "));
        return ExitCode::from(2);
    }
    let mut rows = Vec::new();
    for (name, measure) in PARTS {
        if asked.is_empty() || asked.iter().any(|asked| asked == name) {
            eprintln!("Measuring {name}.");
            rows.extend(measure());
        }
    }
    print!("{}", table::markdown(&rows));
    if rows.iter().all(Row::holds) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
