//! The folder that holds all that Reprise stores.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn socket(&self) -> io::Result<PathBuf> {
        Ok(self.0.join("engine.sock"))
    }
}
