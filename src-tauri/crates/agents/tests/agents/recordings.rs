//! Every recorded run of the real CLIs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use reprise_core::flow::Agent;
use reprise_core::transcript::EntryBody;
use reprise_core::{Exit, ExitStatus};

use crate::files::{Output, exit, name, reason, recordings};

const RECORDED: [Agent; 2] = [Agent::CLAUDE, Agent::CODEX];

/// Each case with its exit and its expected outcome.
fn table(agent: Agent) -> Vec<(String, Exit, String)> {
    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let status = match cells[1].strip_prefix("signal ") {
            Some(signal) => ExitStatus::Signal(signal.parse().unwrap()),
            None if cells[1] == "unknown" => ExitStatus::Unknown,
            None => ExitStatus::Code(cells[1].parse().unwrap()),
        };
        (cells[0].to_owned(), exit(status), cells[2].to_owned())
    };
    fs::read_to_string(recordings(agent).join("expected.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(row)
        .collect()
}

/// The rows of all tables, each with its output and a name such as `codex/401`.
fn all() -> impl Iterator<Item = (String, Output, Exit, String)> {
    RECORDED.into_iter().flat_map(|agent| {
        table(agent).into_iter().map(move |(case, exit, expected)| {
            (format!("{agent}/{case}"), Output::recorded_by(agent, &case), exit, expected)
        })
    })
}

#[test]
fn every_recording_has_a_row() {
    for agent in RECORDED {
        let files = fs::read_dir(recordings(agent)).unwrap().map(|file| file.unwrap().file_name());
        let recorded: BTreeSet<_> = files
            .filter_map(|file| Some(file.to_str()?.strip_suffix(".stdout.jsonl")?.to_owned()))
            .collect();
        let listed: BTreeSet<_> = table(agent).into_iter().map(|row| row.0).collect();
        assert!(!recorded.is_empty());
        assert_eq!(recorded.symmetric_difference(&listed).collect::<Vec<_>>(), [""; 0]);
    }
}

#[test]
fn every_recording_gets_its_outcome() {
    let wrong = all().filter_map(|(case, output, exit, expected)| {
        let found = name(&output.classify(&exit).outcome);
        (found != expected).then(|| format!("{case}: {found}, not {expected}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn reasons_are_fit_for_a_card() {
    let mut cases_by_reason = BTreeMap::new();
    for (case, output, exit, _) in all() {
        if let Some(reason) = reason(&output.classify(&exit).outcome) {
            assert!(reason.len() < 400 && !reason.contains(char::is_control), "{case}: {reason}");
            cases_by_reason.entry(reason.to_owned()).or_insert(case);
        }
    }
    let lines: BTreeSet<_> =
        cases_by_reason.iter().map(|(reason, case)| format!("{case}\n    {reason}\n")).collect();
    insta::assert_snapshot!(lines.into_iter().collect::<String>());
}

#[test]
fn every_recording_reads_as_a_transcript_of_known_lines() {
    for (case, output, ..) in all() {
        let entries = output.entries();
        let ids: BTreeSet<_> = entries.iter().map(|entry| &entry.id).collect();
        assert_eq!(ids.len(), entries.len(), "{case}");
        for entry in &entries {
            match &entry.body {
                EntryBody::Unknown { text } => panic!("{case}: {text}"),
                EntryBody::Tool { call, .. } => assert_ne!(call.name, "Result", "{case}"),
                _ => {}
            }
        }
    }
}
