//! What Review needs of a repository: diffs, merging into the base, and pushing. PLACEHOLDER

use bstr::ByteSlice;
use reprise_core::Refusal;

use crate::Repo;

impl Repo {
    /// For a reviewer's prompt: what `to` has changed since it parted from `from`, as a list of
    /// files and then a patch. It is cut after about `most_bytes`.
    pub fn patch_text(&self, from: &str, to: &str, most_bytes: usize) -> Result<String, Refusal> {
        let options = ["diff-tree", "-r", "-M", "--stat=200", "-p", "--merge-base"];
        let patch = self.git.call(&options).arg(from).arg(to).arg("--").run()?;
        let cut = if patch.len() > most_bytes { "\n[cut short]" } else { "" };
        Ok(format!("{}{cut}", patch[..patch.len().min(most_bytes)].to_str_lossy()))
    }
}
