//! The engine's log: `engine.log` in the data folder, rotated by size.
//!
//! No environment or prompt is logged. A message may still quote what a hook or a tool printed, so
//! the values of variables that look like secrets are struck from every line.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use reprise_host::DataFolder;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

const MAX_BYTES: u64 = 2 << 20;
const OLDER_FILES_KEPT: u32 = 4;

pub fn init(folder: &DataFolder) {
    let log = Mutex::new(Log { folder: folder.logs() });
    // The logger's own errors are not printed, because printing panics if stderr is closed.
    let builder = tracing_subscriber::fmt().with_ansi(false).log_internal_errors(false);
    // `kube` logs each failed request, of which an outage has thousands, and may quote a login plugin's variables.
    let targets =
        Targets::new().with_default(LevelFilter::INFO).with_target("kube_client", LevelFilter::OFF);
    let _ = builder.with_writer(log).finish().with(targets).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

/// Rotates the log by hand. `file-rotate` puts the number last, as in `engine.log.1`, so it would
/// neither keep the `.log` extension nor delete the `engine.1.log` files that users have already.
struct Log {
    folder: PathBuf,
}

impl Log {
    fn file(&self, age: u32) -> PathBuf {
        self.folder.join(if age == 0 { "engine.log".into() } else { format!("engine.{age}.log") })
    }
}

impl Write for Log {
    /// Each call writes one whole line. Lines are rare, so the file is opened anew for each.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if fs::metadata(self.file(0)).is_ok_and(|file| file.len() >= MAX_BYTES) {
            for age in (0..OLDER_FILES_KEPT).rev() {
                let _ = fs::rename(self.file(age), self.file(age + 1));
            }
        }
        let mut text = String::from_utf8_lossy(line).into_owned();
        crate::concealing::known().conceal(&mut text);
        File::options().create(true).append(true).open(self.file(0))?.write_all(text.as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
