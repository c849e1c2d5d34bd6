//! The engine's dealings with a forge: its issues, and following a pull request.

mod follower;
mod issues;
mod poll;
mod respond;

use reprise_core::Environment;
use reprise_core::{Code, Forge, ForgeError, ForgeErrorKind, ForgeRepo, Refusal};
use reprise_git::Repo;
use reprise_git::forge::HostedRepo;
use reprise_host::environment::find_program;

pub use self::follower::Followers;
pub use self::issues::read_issues;
pub use self::poll::check_pull_request;
pub use self::respond::{answer_pull_request, take_in};

/// Returns `None` unless a program is installed that works with the host.
pub fn forge_repo(
    repo: &Repo,
    hosted: &HostedRepo,
    environment: &Environment,
) -> Option<ForgeRepo> {
    let fits = |forge: &Forge| {
        find_program(forge.program(), environment).is_some()
            && hosted
                .forge()
                .map_or_else(|| repo.is_forge_host(*forge, &hosted.host), |known| known == *forge)
    };
    Forge::ALL.into_iter().find(fits).map(|forge| ForgeRepo {
        forge,
        host: hosted.host.clone(),
        path: hosted.path.clone(),
    })
}

fn refusal(error: ForgeError) -> Refusal {
    let hint = match error.kind {
        ForgeErrorKind::RateLimit { .. } | ForgeErrorKind::Unreachable => {
            "Nothing was changed. Try again later."
        }
        _ => "Nothing was changed. Put that right, and try again.",
    };
    Refusal::new(Code::RepositoryNotReady, error.text).hint(hint)
}

/// What git could not do for a pull request, as a cause that a person is shown.
fn trouble(Refusal { message, hint, .. }: Refusal) -> ForgeError {
    ForgeError {
        kind: ForgeErrorKind::Refused,
        text: format!("{message} {}", hint.unwrap_or_default()).trim().to_owned(),
    }
}
