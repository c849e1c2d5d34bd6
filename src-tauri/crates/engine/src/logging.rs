//! The engine's log: one file a day in the data folder. No environment or prompt goes into it.

use reprise_host::DataFolder;
use tracing_appender::rolling::{Builder, Rotation};

const DAYS_KEPT: usize = 7;

pub fn init(folder: &DataFolder) {
    let builder =
        Builder::new().rotation(Rotation::DAILY).filename_prefix("engine").filename_suffix("log");
    // An engine without a log is better than none.
    let _ = std::fs::create_dir_all(folder.logs());
    if let Ok(files) = builder.max_log_files(DAYS_KEPT).build(folder.logs()) {
        let _ = tracing_subscriber::fmt().with_ansi(false).with_writer(files).try_init();
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}
