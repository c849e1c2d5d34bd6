//! Finds the path or variable that a sandbox refused, from the errors in a launch's output.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use reprise_core::reach::{self, Refusals};
use reprise_host::Launch;
use reprise_host::sandbox::Access;

use super::Sandboxes;

const READ_BYTES: u64 = 64 << 10;

/// Returns the item that the user could add to `allow`. It never offers the data folder or the
/// checkout, which no setting should open.
pub fn refused_in(launch: &Launch, sandboxes: &Sandboxes) -> Option<String> {
    let (sandbox, environment) = (launch.sandbox()?, &sandboxes.settings.environment);
    let hidden = sandbox
        .mounts
        .into_iter()
        .filter(|it| it.access == Access::Hidden && it.at.components().count() > 2);
    let (hidden, home) =
        (Vec::from_iter(hidden.map(|mount| mount.at)), reach::expand("~", environment));
    let refusals = Refusals { home: home.as_deref(), hidden: &hidden, withheld: &sandbox.withheld };
    let item = [launch.stderr_path(), launch.stdout_path()]
        .iter()
        .find_map(|log| refusals.last_in(&end_of(log)?))?;
    let is_guarded = |path: &Path| {
        path.starts_with(sandboxes.data.root()) || path.starts_with(&sandboxes.settings.checkout)
    };
    reach::allowed_paths(std::slice::from_ref(&item), environment)
        .iter()
        .all(|it| !is_guarded(it))
        .then_some(item)
}

fn end_of(log: &Path) -> Option<String> {
    let (mut file, mut bytes) = (File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(READ_BYTES))).ok()?;
    file.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
