//! Writing a transcript to a Markdown file.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};

use reprise_agents::transcript;
use reprise_api::{ExportTranscript, Exported};
use reprise_core::{Code, Refusal};

use super::{Transcript, absolute, open};
use crate::concealing::ConcealingWriter;
use crate::handle::Handle;

pub fn export_transcript(
    handle: &Handle,
    ExportTranscript { source, filter, to }: ExportTranscript,
) -> Result<Exported, Refusal> {
    let (Transcript { title, parts, .. }, path) = (open(handle, source)?, absolute(&to)?);
    let refuse = |code, cause: &str| {
        Refusal::new(code, format!("`{to}` cannot be written: {cause}."))
            .hint("Name a Markdown file in a folder that you can write to.")
    };
    if path.exists() && !path.is_file() {
        return Err(refuse(Code::BadUsage, "it is a folder, a pipe or a device"));
    }
    // An earlier export may quote a transcript's lines, but it starts with its title.
    let is_export = || File::open(path).is_ok_and(starts_with_title);
    if transcript::recognise(path).is_ok() && !is_export() {
        return Err(refuse(Code::BadUsage, "it is a transcript, which would be lost"));
    }
    // The export is written beside the target, so that an existing file stays until it is complete.
    let draft = path.with_added_extension("partial");
    let write = || {
        let mut file = ConcealingWriter(BufWriter::new(File::create(&draft)?), Vec::new());
        let entries = transcript::export(&parts, &title, filter, &mut file)?;
        io::Write::flush(&mut file)?;
        file.0.into_inner()?.sync_all()?;
        fs::rename(&draft, path).map(|()| entries)
    };
    let entries = write().map_err(|error: io::Error| {
        let _ = fs::remove_file(&draft);
        refuse(Code::Storage, &error.to_string())
    })?;
    Ok(Exported { path: to, entries })
}

fn starts_with_title(mut file: File) -> bool {
    let mut start = [0; 2];
    file.read_exact(&mut start).is_ok() && start == *b"# "
}
