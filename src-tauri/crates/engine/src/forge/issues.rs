//! Reads a project's issues from its forge.

use std::path::Path;

use reprise_api::{PlanPreview, ReadIssues};
use reprise_core::Environment;
use reprise_core::{Code, ForgeError, Issue, Refusal, counted};
use reprise_git::Repo;
use reprise_plans::{Format, Imported};

use super::{forge_repo, refusal};
use crate::handle::Handle;

/// A person has to read the draft.
const MOST: usize = 200;

pub fn read_issues(
    handle: &Handle,
    call: ReadIssues,
    environment: Environment,
) -> Result<PlanPreview, Refusal> {
    let root = handle.read(|state| Ok(state.world.project(call.project)?.path.clone()))?;
    let issues = matching(
        &Repo::at(Path::new(&root), environment.clone()),
        call.query.trim(),
        &environment,
    )?;
    let imported = match (&issues[..], call.to_plan) {
        (_, false) => reprise_plans::import_issues(&issues)?,
        ([issue], true) => Imported {
            format: Format::Issues,
            spec: issue.piece_to_plan().checked()?,
            dropped: Vec::new(),
            assumed: Vec::new(),
            tags: Vec::new(),
        },
        (_, true) => {
            let message =
                format!("{} match, and a plan is made from one.", counted(issues.len(), "issue"));
            return Err(Refusal::new(Code::BadUsage, message)
                .hint("Name it by its number, or make a task of each."));
        }
    };
    Ok(crate::import::preview(imported))
}

fn matching(repo: &Repo, query: &str, environment: &Environment) -> Result<Vec<Issue>, Refusal> {
    let not_ready =
        |message: String, hint: &str| Refusal::new(Code::RepositoryNotReady, message).hint(hint);
    let remote = repo.remotes()?.into_iter().next();
    let remote = remote.ok_or_else(|| {
        not_ready(
            "The repository has no remote, and so no issues.".into(),
            "Add one with `git remote add origin URL`.",
        )
    })?;
    let repository = repo.hosted_repo(&remote)?.and_then(|hosted| forge_repo(repo, &hosted, environment)).ok_or_else(|| {
        not_ready(format!("Neither `gh` nor `glab` is set up for the remote {remote}."), "Install the one for your forge, and log in with `gh auth login` or `glab auth login`.")
    })?;
    let (client, path) = (
        repo.forge_client(&repository),
        repo.route(&remote, &repository).map_err(refusal)?.base.path,
    );
    if let Some(numbers) = numbers_in(query, &format!("{}/{path}/", repository.host)) {
        let unread = |number, error: ForgeError| {
            refusal(ForgeError {
                text: format!("Issue #{number} of {path} cannot be read. {}", error.text),
                ..error
            })
        };
        return numbers
            .into_iter()
            .map(|number| client.issue(&path, number).map_err(|error| unread(number, error)))
            .collect();
    }
    let (message, hint) = match client.issues(&path, query, MOST).map_err(refusal)? {
        Some(issues) if !issues.is_empty() => return Ok(issues),
        Some(_) => (
            format!("No open issue of {path} matches `{query}`."),
            "Search with words, `label:bug` or `milestone:v2`, or give their numbers.",
        ),
        None => (
            format!("More than {MOST} open issues of {path} match."),
            "Narrow the search, as with `label:bug` or `milestone:v2`.",
        ),
    };
    Err(Refusal::new(Code::BadUsage, message).hint(hint))
}

/// Returns `None` unless the query is only a list such as `12, #15`, or of addresses within `site`.
fn numbers_in(query: &str, site: &str) -> Option<Vec<u32>> {
    let mut numbers = Vec::new();
    for word in query.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
    {
        let in_site = word.to_lowercase().contains(&site.to_lowercase());
        let end = if in_site {
            word.split(['#', '?']).next()?.trim_end_matches('/').rsplit('/').next()?
        } else {
            word.trim_start_matches('#')
        };
        let number = end.parse().ok()?;
        if !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    Some(numbers).filter(|numbers| !numbers.is_empty())
}
