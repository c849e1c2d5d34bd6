//! Runs all the checks once, and repairs what they find.
//!
//! No check may mistake a task that is just starting or ending for a fault. So folders and
//! processes are listed before the world is read, and checked again afterwards. A finding from git
//! counts only if a second read shows that the task did not change meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use reprise_api::{Finding, Remedy};
use reprise_core::transcript::Level;
use reprise_core::{Observation, PatrolFinding, PieceId, Refusal};
use reprise_host::{DataFolder, DiskSpace};

use super::finding::{Mend, Seen, key, quote_path};
use super::mode::Round;
use super::sketch::{PieceSketch, Sketch};
use super::{branches, processes, worktrees};

/// Where the checks read the world and record their findings: the engine, or the database if no
/// engine runs.
pub trait Records {
    fn sketch(&mut self) -> Result<Sketch, Refusal>;
    fn observe(&mut self, piece: PieceId, observation: Observation) -> Result<(), Refusal>;
}

pub fn survey(
    folder: &DataFolder,
    records: &mut dyn Records,
    round: Round,
) -> Result<Vec<Finding>, Refusal> {
    let (alive, folders) = (processes::census(folder, round), worktrees::list(folder));
    let before = records.sketch()?;
    let mut all = processes::unaccounted(alive, &before);
    all.extend(worktrees::unclaimed(folder, folders, &before));
    all.extend(low_disks(folder, &before));

    let of_piece = |piece| check_piece(folder, piece, round);
    let mut doubtful: Vec<_> = before.0.iter().flat_map(of_piece).collect();
    if !doubtful.is_empty() {
        let after = records.sketch()?;
        doubtful.retain(|Seen { finding, .. }| {
            let (piece, task) = (finding.piece_id, finding.task.as_deref());
            piece.is_some_and(|piece| before.stamp(piece, task) == after.stamp(piece, task))
        });
    }
    all.extend(doubtful);
    if round == Round::Look {
        return Ok(all.into_iter().map(|seen| seen.finding).collect());
    }
    let findings = all.into_iter().map(|seen| mend(seen, records, round)).collect::<Vec<_>>();
    report_once(&findings, &before, records);
    Ok(findings)
}

fn check_piece(folder: &DataFolder, piece: &PieceSketch, round: Round) -> Vec<Seen> {
    let mut seen = processes::jobless_tasks(piece);
    if piece.repo.is_present() {
        seen.extend(worktrees::check(folder, piece));
        match branches::check(piece, round) {
            Ok(found) => seen.extend(found),
            Err(failure) => tracing::warn!(%failure, "the patrol could not ask git"),
        }
    } else if !piece.is_finished() {
        seen.push(branches::repository_missing(piece));
    }
    seen
}

fn low_disks(folder: &DataFolder, sketch: &Sketch) -> Vec<Seen> {
    let low = |path: &Path| {
        let room = DiskSpace::at(path).filter(|room| room.is_low())?;
        let text =
            format!("Only {} is free on the disk of {}.", room.free_in_words(), path.display());
        let level = if room.is_full() { Level::Error } else { Level::Warning };
        Some(
            Seen::new("disk_low", level, text)
                .resolved_by("reprise clean --all", Some(Remedy::Clean)),
        )
    };
    let unfinished = sketch.0.iter().filter(|piece| !piece.is_finished());
    let mut seen: Vec<_> = unfinished
        .filter_map(|piece| {
            let seen = low(folder.root()).or_else(|| low(piece.repo.root()))?;
            let command =
                format!("{} --repo {}", seen.finding.command, quote_path(piece.repo.root()));
            Some(seen.about(&piece.subject, None).resolved_by(command, Some(Remedy::Clean)))
        })
        .collect();
    if seen.is_empty() {
        seen.extend(low(folder.root()));
    }
    seen
}

fn mend(Seen { mut finding, mend }: Seen, records: &mut dyn Records, round: Round) -> Finding {
    let mut observe =
        |observation| finding.piece_id.is_some_and(|id| records.observe(id, observation).is_ok());
    let has_ended = match mend {
        Some(Mend::Observe(observation)) => {
            return Finding { fixed: observe(observation), ..finding };
        }
        Some(Mend::EndLeftovers(marked)) => marked.end(),
        Some(Mend::EndUnknown(marked)) if round == Round::Fix => marked.end(),
        Some(Mend::StopUnknown(launch)) if round == Round::Fix => {
            processes::stop_all(vec![launch]).is_empty()
        }
        _ => false,
    };
    if has_ended {
        observe(Observation::AutoFixed { task: None, text: format!("{} Ended.", finding.text) });
    }
    finding.fixed = has_ended;
    finding
}

/// Tells the core of a piece's unresolved findings, if they differ from those last reported.
fn report_once(findings: &[Finding], sketch: &Sketch, records: &mut dyn Records) {
    let mut of_piece = BTreeMap::<_, BTreeMap<String, PatrolFinding>>::new();
    for finding in findings.iter().filter(|finding| !finding.fixed) {
        let key = key(&finding.code, finding.task.as_deref());
        let text = format!("{} To resolve it: {}", finding.text, finding.command);
        let found = PatrolFinding { key: key.clone(), task: finding.task.clone(), text };
        of_piece.entry(finding.piece_id).or_default().insert(key, found);
    }
    for piece in &sketch.0 {
        let findings = of_piece.remove(&Some(piece.record.id)).unwrap_or_default();
        if findings.keys().cloned().collect::<BTreeSet<_>>() != piece.record.reported {
            let findings = Observation::Findings(findings.into_values().collect());
            // The piece may have been deleted meanwhile.
            let _ = records.observe(piece.record.id, findings);
        }
    }
}
