//! The web location of a remote repository, and its page for opening a pull request by hand.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reprise_core::Forge;

use super::PullRequestParams;

/// Browsers and servers reject URLs that are much longer than this.
const MAX_URL_BYTES: usize = 6000;
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostedRepo {
    scheme: &'static str,
    pub host: String,
    pub path: String,
    is_ssh: bool,
}

impl HostedRepo {
    /// Parses any of git's forms of remote URL. A user and password are left out.
    pub fn of(address: &str) -> Option<Self> {
        let (scheme, authority, path) = match address.split_once("://") {
            Some((scheme, rest)) => {
                rest.split_once('/').map(|(host, path)| (scheme, host, path))?
            }
            None => address.split_once(':').map(|(host, path)| ("ssh", host, path))?,
        };
        let host = authority.rsplit('@').next()?;
        let is_ssh = scheme.ends_with("ssh");
        let (scheme, host) = match scheme {
            "http" => ("http", host),
            "https" => ("https", host),
            "ssh" | "git" | "git+ssh" => ("https", host.split(':').next()?),
            _ => return None,
        };
        let path = path.trim_matches('/').trim_end_matches(".git");
        // A single letter before the colon is a Windows drive.
        let is_host = host.len() > 1 && !authority.contains(['/', '\\']) && !path.starts_with(':');
        is_host.then(|| Self { scheme, host: host.to_lowercase(), path: path.to_owned(), is_ssh })
    }

    /// Replaces a host that is an alias in the SSH config. `real_name` asks SSH what the host stands for.
    pub(crate) fn without_alias(self, real_name: impl FnOnce(&str) -> Option<String>) -> Self {
        let may_be_alias = self.is_ssh && !["github.com", "gitlab.com"].contains(&&*self.host);
        let real = may_be_alias
            .then(|| real_name(&self.host))
            .flatten()
            .unwrap_or(self.host.clone())
            .to_lowercase();
        // Both forges also take SSH on port 443, under a name that has no web site.
        let host = match &*real {
            "ssh.github.com" => "github.com",
            "altssh.gitlab.com" => "gitlab.com",
            real => real,
        };
        let resolved = Self { host: host.to_owned(), ..self.clone() };
        // A real name of a web site may stand for a bare address in the SSH config.
        if resolved.forge().is_some() || !self.host.contains('.') { resolved } else { self }
    }

    pub fn url(&self) -> String {
        format!("{}://{}/{}", self.scheme, self.host, self.path)
    }

    /// Recognises the forge by the host's name.
    pub fn forge(&self) -> Option<Forge> {
        let names = [("github", Forge::GitHub), ("gitlab", Forge::GitLab)];
        // A name without a dot is an alias in the SSH config.
        let known = names.into_iter().find(|(name, _)| self.host.contains(name));
        known.map(|(_, forge)| forge).filter(|_| self.host.contains('.'))
    }

    pub fn compare_page(&self, branch: &str, target: &str) -> String {
        let (url, branch, target) = (self.url(), encoded(branch), encoded(target));
        match self.forge() {
            Some(Forge::GitLab) => format!(
                "{url}/-/merge_requests/new?merge_request%5Bsource_branch%5D={branch}\
                 &merge_request%5Btarget_branch%5D={target}"
            ),
            None if self.host == "bitbucket.org" => {
                format!("{url}/pull-requests/new?source={branch}&dest={target}")
            }
            _ => format!("{url}/compare/{target}...{branch}?expand=1"),
        }
    }

    /// Returns the compare page, with the title and the body filled in if the URL has room for
    /// them.
    pub fn prefilled_page(&self, request: &PullRequestParams<'_>) -> String {
        let names = match self.forge() {
            Some(Forge::GitLab) => ["merge_request%5Btitle%5D", "merge_request%5Bdescription%5D"],
            _ => ["title", "body"],
        };
        let mut page = self.compare_page(request.branch, request.target);
        for (name, text) in names.into_iter().zip([request.title, request.body]) {
            let field = format!("&{name}={}", encoded(text));
            if page.len() + field.len() <= MAX_URL_BYTES {
                page += &field;
            }
        }
        page
    }
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}
