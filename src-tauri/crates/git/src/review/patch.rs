//! Makes one file's patch, of bounded size. It compares two blobs, so no path or setting affects
//! it. libgit2 returns the hunks as data, so there is no unified diff to parse.

use std::fmt::Write;

use bstr::ByteSlice;
use git2::{DiffLineType, DiffOptions, Oid, Repository};
use reprise_core::diff::{DiffFile, FileContent, FileVersion, Hunk, Patch, PatchLine};
use reprise_core::text::shortened;
use reprise_core::{Code, Refusal};

use super::files::MAX_BYTES;
use crate::Repo;

const MAX_LINES: usize = 20_000;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_LINE_CHARS: usize = 2000;
const CONTEXT_LINES: u32 = 3;

impl Repo {
    /// Compares two blobs, where `None` stands for no file. With `whole`, every unchanged line is
    /// included.
    pub fn patch(
        &self,
        old: Option<&str>,
        new: Option<&str>,
        whole: bool,
    ) -> Result<Patch, Refusal> {
        let libgit2 = Repository::open(self.root()).ok();
        let read = |id: Option<&str>| id.map(|id| self.blob(libgit2.as_ref(), id)).transpose();
        let (old, new) = (read(old)?.unwrap_or_default(), read(new)?.unwrap_or_default());
        compare(&old, &new, if whole { MAX_BYTES as u32 } else { CONTEXT_LINES }).map_err(|error| {
            Refusal::new(Code::Internal, format!("The file could not be compared: {error}."))
        })
    }

    /// Describes, for a reviewer's prompt, what `to` has changed since it diverged from `from`: a
    /// list of files, then their patches. The text is cut after about `max_bytes`. If `only` has
    /// paths, it covers only those.
    pub fn patch_text(
        &self,
        from: &str,
        to: &str,
        only: &[String],
        max_bytes: usize,
    ) -> Result<String, Refusal> {
        let fork = self.git.merge_base(from, to)?;
        let mut files = self.diff_files(fork.as_deref().unwrap_or(from), to)?;
        files.retain(|file| only.is_empty() || only.contains(&file.path));
        let mut text: String = files.iter().map(summary_line).collect();
        for file in files.iter().filter(|file| file.content == FileContent::Text) {
            if text.len() > max_bytes {
                break;
            }
            let id = |version: &Option<FileVersion>| version.clone().map(|it| it.object);
            let patch = self.patch(id(&file.old).as_deref(), id(&file.new).as_deref(), false)?;
            text.push('\n');
            patch.unified(file).for_each(|line| _ = writeln!(text, "{line}"));
        }
        if text.len() > max_bytes {
            text.truncate(text.floor_char_boundary(max_bytes));
            text.push_str("\n[cut short]");
        }
        Ok(text)
    }

    /// The text of a line of one version of a file. Versions are named as git names a blob.
    pub fn line_of(&self, version: &str, line: u32) -> Option<String> {
        let text = self.version(version)?;
        Some(shortened(
            &text.lines().nth(line.checked_sub(1)? as usize)?.to_str_lossy(),
            MAX_LINE_CHARS,
        ))
    }

    /// The number that a line of one version has in another. `None` if it was changed or removed.
    pub fn follow_line(&self, from: &str, line: u32, to: &str) -> Option<u32> {
        let (old, new) = (self.version(from)?, self.version(to)?);
        let mut options = DiffOptions::new();
        let patch = git2::Patch::from_buffers(
            &old,
            None,
            &new,
            None,
            Some(options.force_text(true).context_lines(0)),
        )
        .ok()?;
        let mut moved = line;
        for (hunk, _) in (0..patch.num_hunks()).filter_map(|at| patch.hunk(at).ok()) {
            // A hunk that only adds lines names the line before them.
            let start = hunk.old_start() + u32::from(hunk.old_lines() == 0);
            if line >= start + hunk.old_lines() {
                moved = moved + hunk.new_lines() - hunk.old_lines();
            } else if line >= start {
                return None;
            }
        }
        Some(moved)
    }

    fn version(&self, name: &str) -> Option<Vec<u8>> {
        let id = self
            .git
            .call(&["rev-parse", "--verify", "--quiet", "--end-of-options", name])
            .text()
            .ok()?;
        self.blob(Repository::open(self.root()).ok().as_ref(), &id).ok()
    }

    /// Reads a blob. Git is the fallback for SHA-256, reftable and partial clones, which libgit2
    /// cannot read.
    fn blob(&self, libgit2: Option<&Repository>, id: &str) -> Result<Vec<u8>, Refusal> {
        let by_libgit2 = || {
            let (odb, id) = (libgit2?.odb().ok()?, Oid::from_str(id).ok()?);
            let is_small = odb.read_header(id).ok()?.0 as u64 <= MAX_BYTES;
            is_small.then(|| Some(libgit2?.find_blob(id).ok()?.content().to_vec()))?
        };
        if let Some(content) = by_libgit2() {
            return Ok(content);
        }
        let size = self.git.call(&["cat-file", "-s", "--", id]).text()?;
        if !size.parse().is_ok_and(|size: u64| size <= MAX_BYTES) {
            return Err(Refusal::new(Code::BadUsage, "The file is too large to compare.")
                .hint("Look at it with git."));
        }
        Ok(self.git.call(&["cat-file", "blob", "--", id]).run()?)
    }
}

fn summary_line(file: &DiffFile) -> String {
    let from = file.old_path.as_ref().map(|old| format!("{old} => ")).unwrap_or_default();
    let counts = || format!("+{} -{}", file.added, file.removed);
    format!("{from}{} | {}\n", file.path, file.content.label().map_or_else(counts, Into::into))
}

fn compare(old: &[u8], new: &[u8], context: u32) -> Result<Patch, git2::Error> {
    let mut options = DiffOptions::new();
    options.force_text(true).indent_heuristic(true).context_lines(context);
    let full = git2::Patch::from_buffers(old, None, new, None, Some(&mut options))?;
    let (mut patch, mut shown, mut bytes) = (Patch::default(), 0, 0);
    for at in 0..full.num_hunks() {
        let (hunk, length) = full.hunk(at)?;
        let mut lines = Vec::new();
        for position in 0..length {
            let line = full.line_in_hunk(at, position)?;
            use DiffLineType::{Addition, Context, Deletion};
            if !matches!(line.origin_value(), Addition | Context | Deletion) {
                continue;
            }
            if shown >= MAX_LINES || bytes >= MAX_TEXT_BYTES {
                patch.omitted += 1;
                continue;
            }
            let ended = line.content().strip_suffix(b"\n");
            let text = shortened(&ended.unwrap_or(line.content()).to_str_lossy(), MAX_LINE_CHARS);
            (shown, bytes) = (shown + 1, bytes + text.len());
            let (old, new) = (line.old_lineno(), line.new_lineno());
            lines.push(PatchLine { old, new, text, unterminated: ended.is_none() });
        }
        if !lines.is_empty() {
            patch
                .hunks
                .push(Hunk { header: hunk.header().to_str_lossy().trim_end().into(), lines });
        }
    }
    Ok(patch)
}
