//! Warns if the base is behind its upstream, as last fetched. The remote is not contacted.

use reprise_core::counted;

use super::{CheckResult, Concern};
use crate::Base;
use crate::branch::full_name;
use crate::command::Git;

pub fn behind(git: &Git, Base { name, commit }: &Base) -> CheckResult {
    let format = "--format=%(refname) %(upstream) %(upstream:short)";
    let branch = full_name(name);
    let listing = git.call(&["for-each-ref", format, "--", &branch]).text()?;
    let names = listing.lines().find_map(|line| line.strip_prefix(&format!("{branch} ")));
    let Some((upstream, short)) = names.and_then(|names| names.trim().split_once(' ')) else {
        return Ok(Vec::new());
    };
    // The remote's branch may have been deleted.
    let Some(tip) = git.commit_of(upstream)? else { return Ok(Vec::new()) };
    let count = git.call(&["rev-list", "--count", &format!("{commit}..{tip}"), "--"]).text()?;
    Ok(Vec::from_iter(count.parse().ok().filter(|count| *count > 0).map(|count| {
        Concern::warning(
            "behind_upstream",
            format!("The base {name} is {} behind {short}.", counted(count, "commit")),
            format!("If tasks should build on {short}, update {name} before you start."),
        )
    })))
}
