//! Opens and edits a pull request through the user's own `gh` or `glab`.
//!
//! Text goes as `--flag=value` or on stdin, so neither a shell nor a flag parser reads it.

use serde_json::Value;

use super::HostedRepo;
use crate::Repo;
use crate::command::Call;
use crate::error::GitError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forge {
    GitHub,
    GitLab,
}

/// The pull request to open or edit.
#[derive(Clone, Copy)]
pub struct PullRequestParams<'a> {
    pub hosted_repo: Option<&'a HostedRepo>,
    pub branch: &'a str,
    pub target: &'a str,
    pub title: &'a str,
    pub body: &'a str,
    pub draft: bool,
}

impl Forge {
    pub const ALL: [Self; 2] = [Self::GitHub, Self::GitLab];

    pub fn program(self) -> &'static str {
        match self {
            Self::GitHub => "gh",
            Self::GitLab => "glab",
        }
    }

    /// Returns the URL of the branch's open pull request. An error is a message for the user.
    pub fn find(
        self,
        repo: &Repo,
        request: &PullRequestParams<'_>,
    ) -> Result<Option<String>, String> {
        let branch = request.branch;
        let (args, filter, field) = match self {
            Self::GitHub => (["pr", "list", "--json=url"], "--head", "url"),
            Self::GitLab => (["mr", "list", "--output=json"], "--source-branch", "web_url"),
        };
        let listing =
            self.run(self.call(repo, request, &args).arg(format!("{filter}={branch}")))?;
        let open: Vec<Value> = serde_json::from_str(&listing)
            .map_err(|_| format!("`{}` did not list the pull requests.", self.program()))?;
        Ok(open.first().and_then(|found| found[field].as_str()).map(str::to_owned))
    }

    /// Opens the pull request, and returns its URL if the program printed one.
    pub fn create(
        self,
        repo: &Repo,
        request: &PullRequestParams<'_>,
    ) -> Result<Option<String>, String> {
        let PullRequestParams { branch, target, title, body, .. } = *request;
        let call = match self {
            Self::GitHub => self
                .call(repo, request, &["pr", "create"])
                .arg(format!("--head={branch}"))
                .arg(format!("--base={target}")),
            Self::GitLab => {
                // Left to find the head repository, `glab` guesses and notes it in git's config.
                let head = self.recognised_repo(request).map(|it| format!("--head={}", it.url()));
                let args = ["mr", "create", "--yes"].into_iter().chain(head.as_deref());
                self.call(repo, request, &Vec::from_iter(args))
                    .arg(format!("--source-branch={branch}"))
                    .arg(format!("--target-branch={target}"))
            }
        };
        let call = if request.draft { call.arg("--draft") } else { call };
        let output = self.run(self.with_text(call, Some(title), Some(body)))?;
        let is_address = |word: &&str| word.starts_with("https://") || word.starts_with("http://");
        Ok(output.split_whitespace().rfind(is_address).map(str::to_owned))
    }

    /// Edits the pull request. A part that is `None` stays as it is.
    pub fn edit(
        self,
        repo: &Repo,
        request: &PullRequestParams<'_>,
        [title, body, target]: [Option<&str>; 3],
    ) -> Result<(), String> {
        let (args, target_flag): (&[&str], _) = match self {
            Self::GitHub => (&["pr", "edit", request.branch], "--base"),
            Self::GitLab => (&["mr", "update", request.branch, "--yes"], "--target-branch"),
        };
        let mut call = self.call(repo, request, args);
        if let Some(target) = target {
            call = call.arg(format!("{target_flag}={target}"));
        }
        self.run(self.with_text(call, title, body)).map(drop)
    }

    fn with_text<'c>(
        self,
        mut call: Call<'c>,
        title: Option<&str>,
        body: Option<&str>,
    ) -> Call<'c> {
        if let Some(title) = title {
            call = call.arg(format!("--title={title}"));
        }
        match (self, body) {
            (_, None) => call,
            (Self::GitHub, Some(body)) => call.arg("--body-file=-").input(body),
            // `glab` treats an empty text as missing, and a lone dash as a request for an editor.
            (Self::GitLab, Some(body @ ("" | "-"))) => call.arg(format!("--description={body} ")),
            (Self::GitLab, Some(body)) => call.arg(format!("--description={body}")),
        }
    }

    /// Runs the program as a git alias, so that like git it has no terminal and a time limit.
    fn call<'r>(self, repo: &'r Repo, request: &PullRequestParams<'_>, args: &[&str]) -> Call<'r> {
        let alias = format!("alias.reprise-forge=!{}", self.program());
        let call = repo.git.call(&[&["reprise-forge"], args].concat()).setting(alias).no_retry();
        let call = call.env("GH_PROMPT_DISABLED", "1").env("GH_FORCE_TTY", "").env("NO_COLOR", "1");
        let call = call.env("CLICOLOR_FORCE", "0");
        match self.recognised_repo(request) {
            Some(hosted_repo) => call.arg(format!("--repo={}", hosted_repo.url())),
            None => call,
        }
    }

    /// Returns the repository to name with `--repo`. An unrecognised host is not named, since the
    /// program knows best whether the host is one of its own.
    fn recognised_repo<'p>(self, request: &PullRequestParams<'p>) -> Option<&'p HostedRepo> {
        request.hosted_repo.filter(|hosted_repo| hosted_repo.forge() == Some(self))
    }

    fn run(self, call: Call<'_>) -> Result<String, String> {
        let command = self.program().to_owned();
        call.text().map_err(|error| GitError { command, ..error }.to_string())
    }
}
