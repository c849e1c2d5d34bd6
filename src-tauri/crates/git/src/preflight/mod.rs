//! Checks a repository before a piece starts, so that problems show while a person is there to fix
//! them.

mod config;
mod files;
mod signing;
mod upstream;

use std::time::Duration;

use reprise_core::transcript::Level;
use reprise_core::{Code, Refusal};

use crate::Repo;
use crate::branch::{full_name, name_clash};
use crate::command::Git;
use crate::config::Config;
use crate::error::GitError;

const OLDEST_GIT: (u32, u32) = (2, 34);
/// Long enough to type a passphrase into a dialog.
const TIMEOUT: Duration = Duration::from_secs(20);

/// A problem with the repository, and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Concern {
    pub code: &'static str,
    /// An error refuses a start. A warning does not.
    pub level: Level,
    pub cause: String,
    pub fix: String,
}

impl Concern {
    /// The code of the warning that does not apply to a piece with a `setup` command.
    pub const NOT_INCLUDED: &str = "not_included";

    fn error(code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { code, level: Level::Error, cause: cause.into(), fix: fix.into() }
    }

    fn warning(code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { level: Level::Warning, ..Self::error(code, cause, fix) }
    }

    fn refusing(code: &'static str, refusal: Refusal) -> Self {
        let fix = refusal.hint.unwrap_or_else(|| "Put that right, and try again.".to_owned());
        Self::error(code, refusal.message, fix)
    }

    pub fn refusal(&self) -> Option<Refusal> {
        (self.level == Level::Error)
            .then(|| Refusal::new(Code::RepositoryNotReady, &self.cause).hint(&self.fix))
    }
}

type CheckResult = Result<Vec<Concern>, GitError>;

impl Repo {
    /// Lists every problem with starting from `base` now, errors first. It changes nothing, but
    /// makes a test signature, for which the user's key may show a dialog.
    pub fn preflight(&self, base: Option<&str>) -> Vec<Concern> {
        self.find_concerns(base, true)
    }

    /// Lists only the problems that persist, and that can be found without a dialog or reading
    /// every file.
    pub fn persistent_concerns(&self, base: Option<&str>) -> Vec<Concern> {
        self.find_concerns(base, false)
    }

    fn find_concerns(&self, base: Option<&str>, is_start: bool) -> Vec<Concern> {
        let git = &Git { timeout: TIMEOUT, ..self.git.clone() };
        let config = match check_version(git).and_then(|()| Ok(Config::read(git)?)) {
            Ok(config) => config,
            Err(refusal) => return vec![Concern::refusing("git", refusal)],
        };
        let base = self.resolve_base(base).map_err(|refusal| Concern::refusing("base", refusal));
        let mut found = vec![
            Ok(Vec::from_iter(base.clone().err())),
            identity(git),
            reserved_names(git),
            Ok(config.concerns()),
            Ok(signing::expiring_passphrase(git, &config)),
            files::filters(git, &config),
        ];
        if let Ok(base) = &base {
            found.push(files::submodules(git, &base.commit));
        }
        // Without an identity the test signature would fail too, and the key would be blamed.
        if let (true, Ok(base)) = (is_start, &base) {
            if found.iter().flatten().flatten().all(|concern| concern.level != Level::Error) {
                found.push(signing::try_signing(git, &config));
            }
            found.push(files::line_endings(git));
            found.push(files::not_downloaded(git, &config, &base.commit));
            found.push(files::uncommitted(git, &base.commit));
            found.push(files::not_included(git));
            found.push(files::inactive_environment(git));
            found.push(upstream::behind(git, base));
        }
        let unchecked = |error: GitError| {
            let cause = format!("The repository could not be checked in full. {error}");
            vec![Concern::warning("unchecked", cause, "See whether `git status` works there.")]
        };
        let mut concerns: Vec<_> =
            found.into_iter().flat_map(|found| found.unwrap_or_else(unchecked)).collect();
        concerns.sort_by_key(|concern| concern.level != Level::Error);
        concerns
    }
}

fn check_version(git: &Git) -> Result<(), Refusal> {
    let output = git.call(&["version"]).text()?;
    let mut numbers = output.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    if numbers.next().zip(numbers.next()).is_none_or(|version| version >= OLDEST_GIT) {
        return Ok(());
    }
    Err(Refusal::new(Code::RepositoryNotReady, format!("This is {output}, which is too old."))
        .hint(format!("Install git {}.{} or later.", OLDEST_GIT.0, OLDEST_GIT.1)))
}

fn identity(git: &Git) -> CheckResult {
    // Left to itself, git makes up an address from the host's name.
    let guessing = git.env.get("EMAIL").is_none().then_some("user.useConfigOnly=true");
    for role in ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"] {
        let call = guessing.into_iter().fold(git.call(&["var", role]), |call, s| call.setting(s));
        match call.run() {
            Err(error) if error.stderr_has("user.email") || error.stderr_has("empty ident") => {
                return Ok(vec![Concern::error(
                    "identity",
                    "Git does not know who you are, so it cannot commit.",
                    "Run `git config --global user.name \"Your Name\"` and \
                     `git config --global user.email you@example.com`.",
                )]);
            }
            other => drop(other?),
        }
    }
    Ok(Vec::new())
}

/// Reports a branch named `reprise` or `reprise-task`. Git cannot have both a branch and a folder
/// of branches with one name.
fn reserved_names(git: &Git) -> CheckResult {
    let names = ["reprise", "reprise-task"];
    // A pattern without a wildcard would also list every ref beneath the name.
    let refs = git.refs(&["refs/heads/repris[e]", "refs/heads/reprise-tas[k]"])?;
    let taken = names.iter().filter(|name| refs.iter().any(|r| r.name == full_name(name)));
    let concern =
        |name: &&str| Concern::refusing("branch_name", name_clash(name, &format!("{name}/…")));
    Ok(taken.map(concern).collect())
}
