//! Builds a CLI's command line.

use std::path::{Path, PathBuf};

use reprise_core::Environment;

use crate::environment::home;

pub(crate) struct Args(pub Vec<String>);

impl Args {
    pub fn new(words: &[&str]) -> Self {
        Self(words.iter().map(|word| (*word).to_owned()).collect())
    }

    pub fn word(&mut self, word: &str) {
        self.0.push(word.to_owned());
    }

    pub fn option(&mut self, name: &str, value: &str) {
        if value.starts_with('-') {
            self.0.push(format!("{name}={value}"));
        } else {
            self.0.extend([name.to_owned(), value.to_owned()]);
        }
    }

    pub fn model(&mut self, model: Option<&str>) {
        if let Some(model) = model.map(str::trim).filter(|model| !model.is_empty()) {
            self.option("--model", model);
        }
    }

    pub fn add_dir(&mut self, folder: &Path) {
        self.option("--add-dir", &folder.to_string_lossy());
    }
}

/// The folder that an item of `allow` names, by an absolute path or one that starts with `~/`.
pub(crate) fn allowed_folder(item: &str, env: &Environment) -> Option<PathBuf> {
    let path = match item.strip_prefix("~/") {
        Some(rest) => Path::new(home(env)?).join(rest),
        None => item.into(),
    };
    (path.is_absolute() && path.is_dir()).then_some(path)
}
