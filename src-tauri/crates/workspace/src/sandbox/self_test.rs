//! Tests that a sandbox can be made on this machine, that it confines, and that git works in it.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Mutex;
use std::{fs, io};

use reprise_git::delete_all;
use reprise_host::environment::find_program;

use super::{Location, Sandboxes, Workload};
use crate::workspace::lock;

const NO_BWRAP: &str = "bubblewrap (`bwrap`) is not on PATH.";
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const TURN_OFF: &str =
    "To run tasks with all that you can reach instead: `reprise config --app sandbox=off`.";

/// The test that runs in the sandbox. Its arguments are the database, which must be hidden, and the
/// repository's git folder, which must be read-only.
const SCRIPT: &str = r#"if [ -e "$1" ] || [ -w "$2" ]; then echo "It does not confine." >&2; exit 1; fi
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q --template= && git -c user.name=Trial -c user.email=trial@localhost commit -q --allow-empty -m Trial"#;

#[derive(Clone, PartialEq)]
pub struct Tools {
    pub bwrap: PathBuf,
    pub pasta: Option<PathBuf>,
}

/// Each set of tools that was found on a PATH, with those of them that passed the test.
static TESTED: Mutex<Vec<(Tools, Tools)>> = Mutex::new(Vec::new());

impl Sandboxes {
    /// Returns the tools that work, and tests them only if that has not been done.
    pub(super) fn tools(&self) -> Result<Tools, String> {
        // A restarted engine starts many launches at once. This lock makes them share one test.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        let found = self.on_path()?;
        let tested = lock(&TESTED).iter().rfind(|it| it.0 == found).cloned();
        tested.map_or_else(|| self.try_tools(), |(_, working)| Ok(working))
    }

    /// Tests the tools on PATH. Pasta needs a route and a tunnel device, so if the test fails it is
    /// repeated without pasta, which a sandbox can do without.
    pub(super) fn try_tools(&self) -> Result<Tools, String> {
        let found = self.on_path()?;
        let without = Tools { pasta: None, ..found.clone() };
        let working = match self.self_test(&found) {
            Ok(()) => found.clone(),
            Err(cause) if found == without => return Err(cause.to_string()),
            Err(cause) => {
                tracing::info!(%cause, "sandboxes share the host's network");
                self.self_test(&without).map(|()| without).map_err(|cause| cause.to_string())?
            }
        };
        let mut tested = lock(&TESTED);
        tested.retain(|(earlier, _)| *earlier != found);
        tested.push((found, working.clone()));
        Ok(working)
    }

    fn on_path(&self) -> Result<Tools, String> {
        let find = |name| find_program(name, &self.settings.environment);
        Ok(Tools { bwrap: find("bwrap").ok_or(NO_BWRAP)?, pasta: find("pasta") })
    }

    fn self_test(&self, tools: &Tools) -> io::Result<()> {
        let own = self.data.sandboxes().join(format!("trial-{:x}", fastrand::u64(..)));
        let folder = own.join("work");
        let run = || {
            fs::create_dir_all(&folder)?;
            let (location, mut environment) = (
                Location { folder: &folder, own: Some(&own), git: None, launch: None },
                self.settings.environment.clone(),
            );
            let prefix = self
                .plan_with(tools.clone(), location, Workload::Other, &mut environment)?
                .prefix(&self.program)?;
            let repository = reprise_git::GitFolders::of(&self.settings.checkout)
                .map(|it| it.common)
                .unwrap_or_default();
            let mut command = std::process::Command::new(&prefix[0]);
            command
                .args(&prefix[1..])
                .args(["/bin/sh", "-c", SCRIPT, "sh"])
                .args([self.data.database(), repository]);
            command
                .env_clear()
                .envs(&environment.0)
                .current_dir(&folder)
                .stdin(Stdio::null())
                .output()
        };
        let output = run();
        let _ = delete_all(&own);
        match output? {
            output if output.status.success() => Ok(()),
            output => {
                Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
            }
        }
    }
}

/// Returns a hint with the command that fixes this machine, and the one that turns the sandbox off.
pub fn fix(cause: &str) -> String {
    let is_restricted = fs::read_to_string(APPARMOR_SWITCH).is_ok_and(|it| it.trim() == "1");
    let mend = if cause.contains(NO_BWRAP) {
        "Install it, as with `sudo apt install bubblewrap passt`."
    } else if is_restricted {
        "AppArmor keeps bubblewrap from making namespaces. Allow that with: `echo 'abi <abi/4.0>, profile reprise-bwrap \
         /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/reprise-bwrap && sudo systemctl reload apparmor`."
    } else if cause.contains("namespace") {
        "It needs user namespaces: `sudo sysctl -w user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`. \
         A container must be started so that it may make them."
    } else {
        "Put that right, and try again."
    };
    format!("{mend} {TURN_OFF}")
}
