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

use super::finding::{Problem, Repair, key, quote_path};
use super::mode::CheckMode;
use super::world_info::{PieceInfo, WorldInfo};
use super::{branches, processes, worktrees};

/// Where the checks read the world and record their findings: the engine, or the database if no
/// engine runs.
pub trait WorldSource {
    fn info(&mut self) -> Result<WorldInfo, Refusal>;
    fn observe(&mut self, piece: PieceId, observation: Observation) -> Result<(), Refusal>;
}

pub fn run_checks(
    folder: &DataFolder,
    source: &mut dyn WorldSource,
    mode: CheckMode,
) -> Result<Vec<Finding>, Refusal> {
    let (alive, folders) = (processes::list(folder, mode), worktrees::list(folder));
    let before = source.info()?;
    let mut all = processes::unaccounted(alive, &before);
    all.extend(worktrees::orphans(folder, folders, &before));
    all.extend(low_disks(folder, &before));
    all.extend(super::night::check(folder, mode));

    let of_piece = |piece| check_piece(folder, piece, mode);
    let mut unconfirmed: Vec<_> = before.0.iter().flat_map(of_piece).collect();
    if !unconfirmed.is_empty() {
        let after = source.info()?;
        unconfirmed.retain(|Problem { finding, .. }| {
            let (piece, task) = (finding.piece_id, finding.task.as_deref());
            piece.is_some_and(|piece| {
                before.fingerprint(piece, task) == after.fingerprint(piece, task)
            })
        });
    }
    all.extend(unconfirmed);
    if mode == CheckMode::ReadOnly {
        return Ok(all.into_iter().map(|problem| problem.finding).collect());
    }
    let findings = all.into_iter().map(|problem| repair(problem, source, mode)).collect::<Vec<_>>();
    report_once(&findings, &before, source);
    Ok(findings)
}

fn check_piece(folder: &DataFolder, piece: &PieceInfo, mode: CheckMode) -> Vec<Problem> {
    let mut problems = processes::jobless_tasks(piece);
    if piece.repo.is_present() {
        problems.extend(worktrees::check(folder, piece));
        match branches::check(piece, mode) {
            Ok(found) => problems.extend(found),
            Err(failure) => tracing::warn!(%failure, "the patrol could not ask git"),
        }
    } else if !piece.is_finished() {
        problems.push(branches::repository_missing(piece));
    }
    problems
}

fn low_disks(folder: &DataFolder, info: &WorldInfo) -> Vec<Problem> {
    let low = |path: &Path| {
        let room = DiskSpace::at(path).filter(|room| room.is_low())?;
        let text =
            format!("Only {} is free on the disk of {}.", room.free_in_words(), path.display());
        let level = if room.is_full() { Level::Error } else { Level::Warning };
        Some(
            Problem::new("disk_low", level, text)
                .resolved_by("reprise clean --all", Some(Remedy::Clean)),
        )
    };
    let unfinished = info.0.iter().filter(|piece| !piece.is_finished());
    let mut problems: Vec<_> = unfinished
        .filter_map(|piece| {
            let problem = low(folder.root()).or_else(|| low(piece.repo.root()))?;
            let command =
                format!("{} --repo {}", problem.finding.command, quote_path(piece.repo.root()));
            Some(problem.about(&piece.subject, None).resolved_by(command, Some(Remedy::Clean)))
        })
        .collect();
    if problems.is_empty() {
        problems.extend(low(folder.root()));
    }
    problems
}

fn repair(
    Problem { mut finding, repair }: Problem,
    source: &mut dyn WorldSource,
    mode: CheckMode,
) -> Finding {
    let mut observe =
        |observation| finding.piece_id.is_some_and(|id| source.observe(id, observation).is_ok());
    let has_ended = match repair {
        Some(Repair::Observe(observation)) => {
            return Finding { fixed: observe(observation), ..finding };
        }
        Some(Repair::EndLeftovers(marked)) => marked.end(),
        Some(Repair::EndUnknown(marked)) if mode == CheckMode::Fix => marked.end(),
        Some(Repair::StopUnknown(launch)) if mode == CheckMode::Fix => {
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
fn report_once(findings: &[Finding], info: &WorldInfo, source: &mut dyn WorldSource) {
    let mut of_piece = BTreeMap::<_, BTreeMap<String, PatrolFinding>>::new();
    for finding in findings.iter().filter(|finding| !finding.fixed) {
        let key = key(&finding.code, finding.task.as_deref());
        let text = format!("{} To resolve it: {}", finding.text, finding.command);
        let found = PatrolFinding { key: key.clone(), task: finding.task.clone(), text };
        of_piece.entry(finding.piece_id).or_default().insert(key, found);
    }
    for piece in &info.0 {
        let findings = of_piece.remove(&Some(piece.record.id)).unwrap_or_default();
        if findings.keys().cloned().collect::<BTreeSet<_>>() != piece.record.reported {
            let findings = Observation::Findings(findings.into_values().collect());
            // The piece may have been deleted meanwhile.
            let _ = source.observe(piece.record.id, findings);
        }
    }
}
