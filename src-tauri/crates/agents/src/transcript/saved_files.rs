//! The conversations in the CLIs' own folders.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Environment;
use reprise_core::transcript::Conversation;

use super::conversations::{describe, modified};
use super::dialect::Dialect;

pub struct SavedConversations {
    /// The folders that were searched.
    pub folders: Vec<PathBuf>,
    /// The files that were found, newest first.
    files: Vec<PathBuf>,
}

impl SavedConversations {
    pub fn find(env: &Environment) -> Self {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        for Dialect { home, saved_in, .. } in Dialect::all() {
            let Some(own) = home(env) else { continue };
            saved_in.iter().for_each(|(name, depth)| gather(&own.join(name), *depth, &mut files));
            folders.push(own);
        }
        files.sort_by_cached_key(|file| (Reverse(modified(file)), file.clone()));
        Self { folders, files }
    }

    /// The conversations, newest first. Each file is read only when it is reached, and one that is
    /// not a transcript is skipped.
    pub fn conversations(&self) -> impl Iterator<Item = Conversation> {
        self.files.iter().filter_map(|file| describe(file).ok())
    }
}

fn gather(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            files.push(path);
        } else if depth > 0 {
            gather(&path, depth - 1, files);
        }
    }
}
