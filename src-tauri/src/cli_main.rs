//! The `reprise` command. It links no GUI library, so it starts at once.

use include_dir::{Dir, include_dir};

/// What `reprise serve` sends to a browser.
static UI: Dir = include_dir!("$CARGO_MANIFEST_DIR/ui/dist");

fn main() -> std::process::ExitCode {
    reprise_cli::main(|path| Some(UI.get_file(path)?.contents()))
}
