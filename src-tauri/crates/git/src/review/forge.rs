//! Opens and edits a pull request through the user's own `gh` or `glab`.
//!
//! Text goes as `--flag=value` or on stdin, so neither a shell nor a flag parser reads it.

use serde_json::Value;

use super::Site;
use crate::Repo;
use crate::command::Call;
use crate::error::GitError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forge {
    GitHub,
    GitLab,
}

#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub site: Option<&'a Site>,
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

    /// The address of the branch's open pull request. An error is a sentence.
    pub fn find(self, repo: &Repo, proposal: &Proposal<'_>) -> Result<Option<String>, String> {
        let branch = proposal.branch;
        let (args, filter, field) = match self {
            Self::GitHub => (["pr", "list", "--json=url"], "--head", "url"),
            Self::GitLab => (["mr", "list", "--output=json"], "--source-branch", "web_url"),
        };
        let listing =
            self.run(self.call(repo, proposal, &args).arg(format!("{filter}={branch}")))?;
        let open: Vec<Value> = serde_json::from_str(&listing)
            .map_err(|_| format!("`{}` did not list the pull requests.", self.program()))?;
        Ok(open.first().and_then(|found| found[field].as_str()).map(str::to_owned))
    }

    /// Returns its address, if the program told it.
    pub fn create(self, repo: &Repo, proposal: &Proposal<'_>) -> Result<Option<String>, String> {
        let Proposal { branch, target, title, body, .. } = *proposal;
        let call = match self {
            Self::GitHub => self
                .call(repo, proposal, &["pr", "create"])
                .arg(format!("--head={branch}"))
                .arg(format!("--base={target}")),
            Self::GitLab => {
                // Left to find the head repository, `glab` guesses and notes it in git's config.
                let head = self.own_site(proposal).map(|site| format!("--head={}", site.url()));
                let args = ["mr", "create", "--yes"].into_iter().chain(head.as_deref());
                self.call(repo, proposal, &Vec::from_iter(args))
                    .arg(format!("--source-branch={branch}"))
                    .arg(format!("--target-branch={target}"))
            }
        };
        let call = if proposal.draft { call.arg("--draft") } else { call };
        let said = self.run(self.worded(call, Some(title), Some(body)))?;
        let is_address = |word: &&str| word.starts_with("https://") || word.starts_with("http://");
        Ok(said.split_whitespace().rfind(is_address).map(str::to_owned))
    }

    /// What is `None` stays as it is.
    pub fn edit(
        self,
        repo: &Repo,
        proposal: &Proposal<'_>,
        [title, body, target]: [Option<&str>; 3],
    ) -> Result<(), String> {
        let (args, target_flag): (&[&str], _) = match self {
            Self::GitHub => (&["pr", "edit", proposal.branch], "--base"),
            Self::GitLab => (&["mr", "update", proposal.branch, "--yes"], "--target-branch"),
        };
        let mut call = self.call(repo, proposal, args);
        if let Some(target) = target {
            call = call.arg(format!("{target_flag}={target}"));
        }
        self.run(self.worded(call, title, body)).map(drop)
    }

    fn worded<'c>(self, mut call: Call<'c>, title: Option<&str>, body: Option<&str>) -> Call<'c> {
        if let Some(title) = title {
            call = call.arg(format!("--title={title}"));
        }
        match (self, body) {
            (_, None) => call,
            (Self::GitHub, Some(body)) => call.arg("--body-file=-").input(body),
            // `glab` takes no text as none given, and a lone dash as a wish for an editor.
            (Self::GitLab, Some(body @ ("" | "-"))) => call.arg(format!("--description={body} ")),
            (Self::GitLab, Some(body)) => call.arg(format!("--description={body}")),
        }
    }

    /// As an alias of git's it is run as git is: with no terminal, and within a time limit.
    fn call<'r>(self, repo: &'r Repo, proposal: &Proposal<'_>, args: &[&str]) -> Call<'r> {
        let alias = format!("alias.reprise-forge=!{}", self.program());
        let call = repo.git.call(&[&["reprise-forge"], args].concat()).setting(alias).once();
        let call = call.env("GH_PROMPT_DISABLED", "1").env("GH_FORCE_TTY", "").env("NO_COLOR", "1");
        let call = call.env("CLICOLOR_FORCE", "0");
        match self.own_site(proposal) {
            Some(site) => call.arg(format!("--repo={}", site.url())),
            None => call,
        }
    }

    /// The program itself knows best whether a host of another name is one of its own.
    fn own_site<'p>(self, proposal: &Proposal<'p>) -> Option<&'p Site> {
        proposal.site.filter(|site| site.forge() == Some(self))
    }

    fn run(self, call: Call<'_>) -> Result<String, String> {
        let command = self.program().to_owned();
        call.line().map_err(|error| GitError { command, ..error }.to_string())
    }
}
