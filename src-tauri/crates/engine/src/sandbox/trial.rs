//! Proves that a sandbox confines, and that git works in it.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use reprise_git::delete_all;
use reprise_host::environment::find_program;

use super::{Guest, Place, Sandboxes};

const NO_BWRAP: &str = "bubblewrap (`bwrap`) is not on PATH.";
const APPARMOR_SWITCH: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const TURN_OFF: &str =
    "To run tasks with all that you can reach instead: `reprise config --app sandbox=off`.";

/// Its arguments are the database and the repository's git folder.
const SCRIPT: &str = r#"if [ -e "$1" ] || [ -w "$2" ]; then echo "It does not confine." >&2; exit 1; fi
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q --template= && git -c user.name=Trial -c user.email=trial@localhost commit -q --allow-empty -m Trial"#;

#[derive(Clone, PartialEq)]
pub struct Tools {
    pub bwrap: PathBuf,
    pub pasta: Option<PathBuf>,
}

/// What was on PATH, and what of it worked.
static PROVEN: Mutex<Vec<(Tools, Tools)>> = Mutex::new(Vec::new());

impl Sandboxes {
    pub(super) fn tools(&self) -> Result<Tools, String> {
        // The launches of a restarted engine share one trial.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock();
        let found = self.on_path()?;
        let proven = PROVEN
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .rfind(|it| it.0 == found)
            .cloned();
        proven.map_or_else(|| self.try_tools(), |(_, working)| Ok(working))
    }

    /// Pasta needs a route and a tunnel device, and a sandbox can do without it.
    pub(super) fn try_tools(&self) -> Result<Tools, String> {
        let found = self.on_path()?;
        let without = Tools { pasta: None, ..found.clone() };
        let working = match self.trial(&found) {
            Ok(()) => found.clone(),
            Err(cause) if found == without => return Err(cause.to_string()),
            Err(cause) => {
                tracing::info!(%cause, "sandboxes share the host's network");
                self.trial(&without).map(|()| without).map_err(|cause| cause.to_string())?
            }
        };
        let mut proven = PROVEN.lock().unwrap_or_else(PoisonError::into_inner);
        proven.retain(|(earlier, _)| *earlier != found);
        proven.push((found, working.clone()));
        Ok(working)
    }

    fn on_path(&self) -> Result<Tools, String> {
        let find = |name| find_program(name, &self.environment);
        Ok(Tools { bwrap: find("bwrap").ok_or(NO_BWRAP)?, pasta: find("pasta") })
    }

    fn trial(&self, tools: &Tools) -> io::Result<()> {
        let own = self.data.sandboxes().join(format!("trial-{:x}", fastrand::u64(..)));
        let folder = own.join("work");
        let run = || {
            fs::create_dir_all(&folder)?;
            let (place, mut environment) = (
                Place { folder: &folder, own: Some(&own), git: None, launch: None },
                self.environment.clone(),
            );
            let prefix = self
                .plan_with(tools.clone(), place, Guest::Other, &mut environment)?
                .prefix(&self.program)?;
            let repository =
                reprise_git::GitFolders::of(&self.checkout).map(|it| it.common).unwrap_or_default();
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

/// The command that mends the host, and how to do without.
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
