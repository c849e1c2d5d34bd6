//! Takes secrets out of a launch's output files, since a later engine may not know them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use reprise_core::secrets::Secrets;

const CHUNK_BYTES: u64 = 1 << 20;
/// Each chunk begins this far before the end of the last, so that no secret falls between two.
const OVERLAP_BYTES: u64 = 64 << 10;

pub fn mask_file(path: &Path, secrets: &Secrets) -> io::Result<()> {
    let (mut file, mut chunk) = (File::options().read(true).write(true).open(path)?, Vec::new());
    for start in (0..file.metadata()?.len()).step_by((CHUNK_BYTES - OVERLAP_BYTES) as usize) {
        chunk.clear();
        file.seek(SeekFrom::Start(start))?;
        (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        if secrets.mask(&mut chunk) {
            file.seek(SeekFrom::Start(start))?;
            file.write_all(&chunk)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_it_lies_and_reads_as_concealed_to_one_who_never_knew_it() {
        let (mut secrets, file) = (Secrets::new(), tempfile::NamedTempFile::new().unwrap());
        secrets.learn([("A_TOKEN", "the \"long\" value"), ("B_TOKEN", "8 chars!")]);
        let padding = ".".repeat(CHUNK_BYTES as usize - 5);
        let written =
            format!("{padding}the \"long\" value, the \\\"long\\\" value, 8 chars!, [secret*s]");
        std::fs::write(&file, &written).unwrap();
        mask_file(file.path(), &secrets).unwrap();
        let mut text = std::fs::read_to_string(&file).unwrap();
        assert_eq!(text.len(), written.len());
        Secrets::new().conceal(&mut text);
        assert_eq!(text.strip_prefix(&padding), Some("[secret], [secret], [secret], [secret*s]"));
    }
}
