//! The disk use of worktrees, and what became of those that were to be removed.

use console::style;
use indicatif::HumanBytes;
use reprise_api::{Cleaned, DiskUse, WorktreeUse};

use super::{command_list, counted, dim, paragraphs, prose, table};
use crate::safe_text;

/// `indicatif` is already here for the progress lines, so sizes need no crate of their own.
pub fn size(bytes: u64) -> String {
    HumanBytes(bytes).to_string()
}

/// Names a worktree by its piece and task, or by its path if it has none.
pub fn owner(worktree: &WorktreeUse) -> String {
    match (&worktree.piece, &worktree.task) {
        (Some(piece), Some(task)) => format!("{piece}/{task}"),
        _ => worktree.path.clone(),
    }
}

pub fn usage(disk: &DiskUse) -> Vec<String> {
    let row = |worktree: &WorktreeUse| {
        let in_use = if worktree.removable { "" } else { " · in use" };
        let note = dim(&format!("{}{in_use}", worktree.note));
        [format!("{:>11}", size(worktree.bytes)), safe_text::line(&owner(worktree)), note]
    };
    let worktrees = match disk.worktrees.len() {
        0 => "No worktrees".to_owned(),
        count => {
            let bytes = disk.worktrees.iter().map(|worktree| worktree.bytes).sum();
            format!("{} in {}", size(bytes), counted(count, "worktree"))
        }
    };
    let (transcripts, free) = (size(disk.transcript_bytes), size(disk.free_bytes));
    let totals = format!("{worktrees} · {transcripts} in transcripts · {free} free");
    let rest = [
        (disk.cache_bytes, "in caches", "packages that tasks have downloaded"),
        (
            disk.snapshot_bytes,
            "in snapshots",
            "in the repository, until 30 days after a merge or `delete --purge`",
        ),
        (disk.large_file_bytes, "in large files", "kept out of snapshots, until `delete --purge`"),
        (
            disk.other_bytes,
            "in the rest",
            "the database, backups, logs, programs and spare worktrees",
        ),
    ];
    let rest =
        table(rest.map(|(bytes, what, note)| {
            [format!("{:>11}", size(bytes)), what.to_owned(), dim(note)]
        }));
    let mut choices = Vec::new();
    if disk.worktrees.iter().any(|worktree| worktree.removable) {
        choices.push("Nothing was removed. To snapshot and remove worktrees, choose:".to_owned());
        let ways = [
            ("Of a piece or task", "PIECE [TASK]"),
            ("By path", "--path PATH..."),
            ("All not in use", "--all"),
        ];
        choices.extend(command_list(
            "  ",
            ways.map(|(way, how)| (way, format!("reprise clean {how}"))),
        ));
    }
    paragraphs([table(disk.worktrees.iter().map(row)), vec![totals], rest, choices])
}

/// `before` is the listing from which the worktrees were chosen.
pub fn cleaned(cleaned: &[Cleaned], before: &DiskUse) -> Vec<String> {
    if cleaned.is_empty() {
        return vec!["There is no worktree to remove.".to_owned()];
    }
    let mut lines = Vec::new();
    for Cleaned { path, snapshot, kept } in cleaned {
        let known = before.worktrees.iter().find(|worktree| worktree.path == *path);
        let name = style(safe_text::line(&known.map_or(path.clone(), owner))).bold();
        lines.push(match kept {
            Some(_) => format!("{} Kept {name}", style("!").yellow()),
            None => format!("{} Removed {name}", style("✓").green()),
        });
        lines.extend(kept.iter().flat_map(|reason| prose(reason)));
        match snapshot {
            Some(snapshot) => lines.push(format!("  Snapshot: {}", safe_text::line(snapshot))),
            None if kept.is_none() => lines.push(dim("  It held nothing that had not landed.")),
            None => {}
        }
    }
    let way_back = cleaned.iter().any(|worktree| worktree.snapshot.is_some());
    let way_back =
        way_back.then(|| ("To see one again", "reprise restore SNAPSHOT DIR".to_owned()));
    paragraphs([lines, command_list("", way_back)])
}
