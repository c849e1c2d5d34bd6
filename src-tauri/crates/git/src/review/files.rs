//! Lists the files that differ between two commits. It detects renames, and reads no large file.

use std::collections::HashMap;

use bstr::ByteSlice;
use reprise_core::Refusal;
use reprise_core::diff::{DiffFile, FileContent, FileStatus, FileVersion};

use crate::Repo;

/// A larger file gets no patch. `core.bigFileThreshold` below gives git the same limit.
pub const MAX_BYTES: u64 = 4 << 20;
const SUBMODULE: &str = "160000";

impl Repo {
    /// Lists the changed files in the order of their paths.
    pub fn diff_files(&self, from: &str, to: &str) -> Result<Vec<DiffFile>, Refusal> {
        let format = ["diff-tree", "-r", "-z", "--raw", "--numstat", "--no-abbrev"];
        let rules = ["-M", "-l2000", "--diff-algorithm=myers", "--ignore-submodules=none"];
        let listing = self
            .git
            .call(&[&format[..], &rules, &["--end-of-options", from, to, "--"]].concat())
            .setting("core.bigFileThreshold=4m")
            .setting("core.attributesFile=/dev/null")
            .run()?;
        let mut files = parse(&listing);
        self.fill_in_sizes(&mut files)?;
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    fn fill_in_sizes(&self, files: &mut [DiffFile]) -> Result<(), Refusal> {
        let blobs = files.iter().flat_map(|file| file.old.iter().chain(&file.new));
        let blobs = blobs.filter(|version| version.mode != SUBMODULE);
        let ids: String = blobs.flat_map(|version| [&version.object, "\n"]).collect();
        let call = self.git.call(&["cat-file", "--batch-check=%(objectname) %(objectsize)"]);
        let listing = call.input(ids).text()?;
        let sizes: HashMap<_, _> =
            listing.lines().filter_map(|line| line.split_once(' ')).collect();
        for file in files {
            for version in file.old.iter_mut().chain(&mut file.new) {
                let size = sizes.get(&*version.object).and_then(|size| size.parse().ok());
                version.bytes = size.unwrap_or_default();
                if version.mode == SUBMODULE {
                    file.content = FileContent::Submodule;
                } else if version.bytes > MAX_BYTES {
                    file.content = FileContent::TooLarge;
                }
            }
        }
        Ok(())
    }
}

/// Parses `--raw --numstat`. Git lists every file's versions first, and then the line counts in the
/// same order.
fn parse(listing: &[u8]) -> Vec<DiffFile> {
    let mut records = listing.split_str("\0").map(ByteSlice::to_str_lossy).peekable();
    let mut files = Vec::new();
    while let Some(header) = records.next_if(|record| record.starts_with(':')) {
        let fields: Vec<_> = header[1..].split(' ').collect();
        let [old_mode, new_mode, old, new, letter] = fields[..] else { break };
        let status = match letter {
            "A" => FileStatus::Added,
            "D" => FileStatus::Deleted,
            _ if letter.starts_with('R') => FileStatus::Renamed,
            _ => FileStatus::Modified,
        };
        let old_path = records.next_if(|_| status == FileStatus::Renamed).map(String::from);
        files.push(DiffFile {
            path: records.next().unwrap_or_default().into(),
            old_path,
            status,
            content: FileContent::Text,
            added: 0,
            removed: 0,
            old: version(old_mode, old),
            new: version(new_mode, new),
        });
    }
    for file in &mut files {
        let record = records.next().unwrap_or_default();
        let mut counts = record.split('\t').map(str::parse);
        match (counts.next(), counts.next()) {
            (Some(Ok(added)), Some(Ok(removed))) => (file.added, file.removed) = (added, removed),
            _ => file.content = FileContent::Binary,
        }
        if file.status == FileStatus::Renamed {
            records.nth(1);
        }
    }
    files
}

fn version(mode: &str, object: &str) -> Option<FileVersion> {
    (mode != "000000").then(|| FileVersion { object: object.into(), mode: mode.into(), bytes: 0 })
}
