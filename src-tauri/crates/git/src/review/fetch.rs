//! Fetches one branch for a pull request: its own, or its base.

use reprise_core::{Code, ForeignPush, Refusal};

use super::push::advice_on_reaching;
use crate::Repo;
use crate::branch::full_name;

/// Where an upstream's branches are kept if it is no remote, so that none seems to be there.
const UPSTREAM_REFS: &str = "refs/reprise/+upstream";

/// A repository to fetch from.
pub struct Source {
    /// A remote's name, or an address.
    location: String,
    /// What its branches are called here, before their own names.
    pub prefix: String,
}

impl Source {
    pub fn remote(name: &str) -> Self {
        Self { location: name.to_owned(), prefix: name.to_owned() }
    }

    pub fn name_of(&self, branch: &str) -> String {
        format!("{}/{branch}", self.prefix)
    }
}

impl Repo {
    /// Finds the repository `path`, which is on the same host as `remote`, and may be its upstream.
    pub fn source_of(&self, remote: &str, path: &str) -> Result<Source, Refusal> {
        let Some(own) =
            self.hosted_repo(remote)?.filter(|own| !own.path.eq_ignore_ascii_case(path))
        else {
            return Ok(Source::remote(remote));
        };
        for name in self.remotes()? {
            if self
                .hosted_repo(&name)?
                .is_some_and(|it| it.host == own.host && it.path.eq_ignore_ascii_case(path))
            {
                return Ok(Source::remote(&name));
            }
        }
        let address = self.git.call(&["config", &format!("remote.{remote}.url")]).text()?;
        Ok(match address.rsplit_once(&own.path) {
            Some((start, end)) => {
                Source { location: format!("{start}{path}{end}"), prefix: UPSTREAM_REFS.to_owned() }
            }
            None => Source::remote(remote),
        })
    }

    /// Updates the branch's remote-tracking ref, and nothing else. Returns its commit.
    pub fn fetch(&self, source: &Source, branch: &str) -> Result<String, Refusal> {
        let name = source.name_of(branch);
        let tracking = if source.prefix == UPSTREAM_REFS {
            name.clone()
        } else {
            format!("refs/remotes/{name}")
        };
        let fetch = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--refmap=",
            "--",
        ];
        let fetched = self
            .git
            .call(&fetch)
            .arg(&source.location)
            .arg(format!("+{}:{tracking}", full_name(branch)))
            .run();
        fetched.map_err(|error| {
            let hint = advice_on_reaching(&source.prefix, &error)
                .unwrap_or("Check that the remote still has that branch.".to_owned());
            Refusal::new(Code::RepositoryNotReady, format!("{name} could not be fetched. {error}"))
                .hint(hint)
        })?;
        Ok(self.git.call(&["rev-parse", "--verify", &tracking]).text()?)
    }

    /// The newest commit that both have.
    pub fn shared_commit(&self, one: &str, other: &str) -> Result<Option<String>, Refusal> {
        Ok(self.git.merge_base(one, other)?)
    }

    /// Returns `None` if the remote's branch, at `theirs`, is only further along the piece's own than at `pushed`.
    pub fn foreign_push(
        &self,
        theirs: &str,
        pushed: &str,
        tip: &str,
    ) -> Result<Option<ForeignPush>, Refusal> {
        let is_rewrite = !self.git.is_ancestor(pushed, theirs)?;
        Ok((is_rewrite || !self.git.is_ancestor(theirs, tip)?)
            .then(|| ForeignPush { commit: theirs.to_owned(), is_rewrite }))
    }
}
