//! GitHub and GitLab, through the `api` command of the user's own `gh` or `glab`.
//!
//! That command has the user's login and works in every release, which the others do not: an old
//! `gh pr edit` asks for a field that GitHub has removed. It also shows a reply's status and headers.

mod api;
mod github;
mod gitlab;
mod hosted_repo;

use reprise_core::{Forge, ForgeError, ForgeRepo, ForgeStatus, Issue};

use self::api::Api;
pub use self::hosted_repo::HostedRepo;
use crate::Repo;

pub type ForgeResult<T> = Result<T, ForgeError>;

/// The pull request to open.
#[derive(Clone, Copy)]
pub struct PullRequestParams<'a> {
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub draft: bool,
}

/// The parts of a pull request to change. One that is `None` stays as it is.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PullRequestEdit<'a> {
    pub title: Option<&'a str>,
    pub body: Option<&'a str>,
    pub target: Option<&'a str>,
}

#[derive(Clone)]
pub struct Project {
    id: u64,
    pub path: String,
}

/// The repository that a branch is pushed to, and the one that its pull request belongs in.
pub struct Route {
    pub head: Project,
    pub base: Project,
}

pub struct OpenPullRequest {
    pub number: u32,
    pub url: String,
}

/// What Reprise asks of a forge. `path` names a repository.
pub trait ForgeClient {
    /// Returns the repository, and its parent if it is a fork.
    fn project(&self, path: &str) -> ForgeResult<(Project, Option<Project>)>;
    /// A stranger's fork may have a branch of the same name, which does not count.
    fn find(&self, route: &Route, branch: &str) -> ForgeResult<Option<OpenPullRequest>>;
    fn create(&self, route: &Route, params: &PullRequestParams<'_>)
    -> ForgeResult<OpenPullRequest>;
    fn edit(&self, path: &str, number: u32, edit: PullRequestEdit<'_>) -> ForgeResult<()>;
    fn status(&self, path: &str, number: u32) -> ForgeResult<ForgeStatus>;
    /// The part of a check's log that ends with its failure.
    fn log(&self, log: &str) -> ForgeResult<String>;
    fn issue(&self, path: &str, number: u32) -> ForgeResult<Issue>;
    /// Returns `None` if more than `most` open issues match.
    fn issues(&self, path: &str, query: &str, most: usize) -> ForgeResult<Option<Vec<Issue>>>;
}

impl Repo {
    pub fn forge_client(&self, ForgeRepo { forge, host, .. }: &ForgeRepo) -> Box<dyn ForgeClient> {
        let api = Api::new(&self.git, *forge, host);
        match forge {
            Forge::GitHub => Box::new(github::GitHub(api)),
            Forge::GitLab => Box::new(gitlab::GitLab(api)),
        }
    }

    /// Whether the program has been set up for a host whose name does not show its kind. Either would
    /// send the token of its environment to any host that it is given, so no other is tried.
    pub fn is_forge_host(&self, forge: Forge, host: &str) -> bool {
        let variable = match forge {
            Forge::GitHub => "GH_HOST",
            Forge::GitLab => "GITLAB_HOST",
        };
        let named =
            self.git.env.get(variable).and_then(|url| url.trim_end_matches('/').rsplit('/').next());
        let user = self
            .git
            .call(&["config", "get", "user", &format!("--host={host}")])
            .with_program(forge.program());
        named == Some(host) || user.no_retry().text().is_ok_and(|user| !user.trim().is_empty())
    }

    /// A fork's pull requests and issues are upstream, unless `gh repo set-default` or `glab` has
    /// recorded the remote itself as the base.
    pub fn route(&self, remote: &str, repository: &ForgeRepo) -> ForgeResult<Route> {
        let (head, parent) = self.forge_client(repository).project(&repository.path)?;
        let key = format!("remote.{remote}.{}-resolved", repository.forge.program());
        let is_base = self
            .git
            .call(&["config", &key])
            .optional_text()
            .is_ok_and(|it| it.as_deref() == Some("base"));
        Ok(Route { base: parent.filter(|_| !is_base).unwrap_or(head.clone()), head })
    }
}
