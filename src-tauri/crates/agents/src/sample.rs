//! The sample piece: a small repository, a piece file, and the scripted agent's scripts.

macro_rules! embedded {
    ($folder:literal, $extension:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../sample/", $folder, "/", $name, $extension)))),+]
    };
}

/// Each file of the repository's first commit: its path and its text. None is executable.
pub const FILES: &[(&str, &str)] = embedded!("repository", "":
    ".gitattributes", "README.md", "ledger", "test.sh", "commands/report.sh", "commands/total.sh",
    "data/entries.tsv", "tests/report.sh"
);

pub const PIECE_FILE: &str = include_str!("../sample/csv-export.toml");

const SCRIPTS: &[(&str, &str)] = embedded!("scripts", ".toml":
    "rows", "fixtures", "writer", "columns", "dates", "command", "options"
);

/// The script that a launch plays first if it finds earlier work.
pub(crate) const PICK_UP: &str = include_str!("../sample/scripts/pick-up.toml");

/// The script that replaces a task's own once the task's work has landed.
pub(crate) const AGAIN: &str = include_str!("../sample/scripts/again.toml");

pub(crate) fn script(task: &str) -> Option<&'static str> {
    SCRIPTS.iter().find(|(id, _)| *id == task).map(|(_, script)| *script)
}

/// Whether the current folder is a checkout of the sample.
pub(crate) fn is_here() -> bool {
    FILES.iter().all(|(path, _)| std::path::Path::new(path).exists())
}
