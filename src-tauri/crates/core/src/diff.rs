//! What git tells Review, in the shape in which clients get it.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct DiffFile {
    pub path: String,
    /// The earlier path, if the file was renamed.
    pub old_path: Option<String>,
    pub status: FileStatus,
    pub content: FileContent,
    pub added: u32,
    pub removed: u32,
    /// `None` on the side where there is no such file.
    pub old: Option<FileVersion>,
    pub new: Option<FileVersion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FileStatus {
    Added,
    Modified,
    Deleted,
    Renamed,
}

/// Only text has a patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum FileContent {
    Text,
    Binary,
    TooLarge,
    Submodule,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct FileVersion {
    /// Git's id for its content.
    pub object: String,
    /// The file mode as git writes it, such as `100644`.
    pub mode: String,
    #[specta(type = u32)]
    pub bytes: u64,
}

/// What changed in one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Patch {
    pub hunks: Vec<Hunk>,
    /// The lines after the last one here, left out since the patch is too long.
    pub omitted: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Hunk {
    /// `@@ -1,3 +1,4 @@`, and the nearest heading above it.
    pub header: String,
    pub lines: Vec<PatchLine>,
}

/// An added line has no `old` number, and a removed one no `new`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PatchLine {
    pub old: Option<u32>,
    pub new: Option<u32>,
    /// The line without its line feed. A very long one is cut, and ends in `…`.
    pub text: String,
    /// The line is the file's last, and has no line feed.
    pub unterminated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    Merge,
    Squash,
    FastForward,
}

impl FileContent {
    /// The label that is shown in place of line counts.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Text => None,
            Self::Binary => Some("binary"),
            Self::TooLarge => Some("too large to show"),
            Self::Submodule => Some("submodule"),
        }
    }
}

impl Patch {
    /// Its lines in git's unified format.
    pub fn unified(&self, file: &DiffFile) -> impl Iterator<Item = String> {
        let side = |version: &Option<FileVersion>, prefix, path: &str| match version {
            Some(_) => format!("{prefix}/{path}"),
            None => "/dev/null".to_owned(),
        };
        let old = side(&file.old, "a", file.old_path.as_ref().unwrap_or(&file.path));
        let heading = [format!("--- {old}"), format!("+++ {}", side(&file.new, "b", &file.path))];
        let hunks = self.hunks.iter().flat_map(|hunk| {
            [hunk.header.clone()].into_iter().chain(hunk.lines.iter().flat_map(PatchLine::unified))
        });
        let rest = (self.omitted > 0).then(|| format!("[{} more lines]", self.omitted));
        heading.into_iter().chain(hunks).chain(rest)
    }
}

impl PatchLine {
    fn unified(&self) -> impl Iterator<Item = String> {
        let sign = match (self.old, self.new) {
            (None, _) => '+',
            (_, None) => '-',
            _ => ' ',
        };
        let note = self.unterminated.then(|| "\\ No newline at end of file".to_owned());
        [format!("{sign}{}", self.text)].into_iter().chain(note)
    }
}
