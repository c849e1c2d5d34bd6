//! The engine's log: `engine.log` in the data folder, rotated by size.
//!
//! No environment or prompt is logged. A message may still quote what a hook or a tool printed, so
//! the values of variables that look like secrets are struck from every line.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use reprise_core::Environment;
use reprise_host::DataFolder;

const LARGEST_BYTES: u64 = 2 << 20;
const OLDER_FILES_KEPT: u32 = 4;
const SECRET_NAMES: [&str; 7] = ["AUTH", "COOKIE", "CREDENTIAL", "KEY", "PASS", "SECRET", "TOKEN"];
/// A shorter value is a switch, and striking it would garble the log.
const SHORTEST_SECRET: usize = 8;

static SECRETS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

pub fn init(folder: &DataFolder) {
    let log = Mutex::new(Log { folder: folder.logs() });
    // Nobody may be reading stderr, and printing to it would then panic.
    let builder = tracing_subscriber::fmt().with_ansi(false).log_internal_errors(false);
    let _ = builder.with_writer(log).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

pub fn conceal_secrets_of(environment: &Environment) {
    let is_secret = |(name, value): &(&String, &String)| {
        let name = name.to_uppercase();
        let has_password = value.contains("://") && value.contains('@');
        value.len() >= SHORTEST_SECRET
            && (has_password || SECRET_NAMES.iter().any(|word| name.contains(word)))
    };
    // A field of a line may be written with escapes.
    let spellings = |value: &String| [value.clone(), value.escape_debug().to_string()];
    let values = environment.0.iter().filter(is_secret).flat_map(|(_, value)| spellings(value));
    SECRETS.lock().unwrap_or_else(PoisonError::into_inner).extend(values);
}

pub fn conceal(text: &mut String) {
    // Backwards, so that a secret goes before any that it begins with.
    for secret in SECRETS.lock().unwrap_or_else(PoisonError::into_inner).iter().rev() {
        *text = text.replace(secret, "[secret]");
    }
}

struct Log {
    folder: PathBuf,
}

impl Log {
    fn file(&self, age: u32) -> PathBuf {
        self.folder.join(if age == 0 { "engine.log".into() } else { format!("engine.{age}.log") })
    }
}

impl Write for Log {
    /// Gets one whole line a call. Lines are rare, so the file is opened for each.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if fs::metadata(self.file(0)).is_ok_and(|file| file.len() >= LARGEST_BYTES) {
            for age in (0..OLDER_FILES_KEPT).rev() {
                let _ = fs::rename(self.file(age), self.file(age + 1));
            }
        }
        let mut text = String::from_utf8_lossy(line).into_owned();
        conceal(&mut text);
        File::options().create(true).append(true).open(self.file(0))?.write_all(text.as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
