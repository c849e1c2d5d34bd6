//! GitHub's REST API, and its GraphQL API for the one fact that only that has.

use std::collections::{BTreeMap, HashMap, HashSet};

use reprise_core::{
    CheckState, ForgeCheck, ForgeComment, ForgeError, ForgeErrorKind, ForgeReview, ForgeStatus,
    Issue, Mergeability, PullRequestState,
};
use serde_json::{Value, json};

use super::api::{Api, encoded, number, optional_text, text};
use super::{
    ForgeClient, ForgeResult, OpenPullRequest, Project, PullRequestEdit, PullRequestParams, Route,
};

const THREADS: &str = "query($owner: String!, $name: String!, $number: Int!, $after: String) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) { \
    pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { id } } } } } } }";

pub struct GitHub(pub Api);

impl ForgeClient for GitHub {
    fn project(&self, path: &str) -> ForgeResult<(Project, Option<Project>)> {
        let project = |it: &Value| {
            Some(Project { id: it["id"].as_u64()?, path: optional_text(&it["full_name"])? })
        };
        let found = self.0.get(&repository(path))?;
        Ok((project(&found).ok_or_else(|| self.0.unreadable())?, project(&found["parent"])))
    }

    fn find(&self, route: &Route, branch: &str) -> ForgeResult<Option<OpenPullRequest>> {
        let head = encoded(&head_of(route, branch));
        let open = self.0.list(
            &format!("{}/pulls?state=open&head={head}", repository(&route.base.path)),
            None,
        )?;
        let is_ours =
            |it: &&Value| it["head"]["repo"]["id"] == route.head.id && it["head"]["ref"] == branch;
        open.iter().find(is_ours).map(|it| self.opened(it)).transpose()
    }

    fn create(
        &self,
        route: &Route,
        params: &PullRequestParams<'_>,
    ) -> ForgeResult<OpenPullRequest> {
        let PullRequestParams { branch, target, title, body, draft } = *params;
        let mut request = json!({"head": head_of(route, branch), "base": target, "title": title, "body": body, "draft": draft});
        // The owner alone does not name a fork within the same organisation.
        if route.head.id != route.base.id && owner(&route.head.path) == owner(&route.base.path) {
            request["head_repo"] = route.head.path.clone().into();
        }
        self.opened(&self.0.send(
            "POST",
            &format!("{}/pulls", repository(&route.base.path)),
            &request,
        )?)
    }

    fn edit(&self, path: &str, number: u32, edit: PullRequestEdit<'_>) -> ForgeResult<()> {
        let fields = [("title", edit.title), ("body", edit.body), ("base", edit.target)];
        let request = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        self.0.send("PATCH", &format!("{}/pulls/{number}", repository(path)), &request).map(drop)
    }

    fn status(&self, path: &str, number: u32) -> ForgeResult<ForgeStatus> {
        let pull = self.0.get(&format!("{}/pulls/{number}", repository(path)))?;
        let state = match pull["state"].as_str() {
            Some("open") => PullRequestState::Open,
            Some("closed") if pull["merged"] == true => PullRequestState::Merged,
            Some("closed") => PullRequestState::Closed,
            _ => return Err(self.0.unreadable()),
        };
        let (target, head) = (text(&pull["base"]["ref"]), text(&pull["head"]["sha"]));
        let mut status = ForgeStatus { state, target, head, ..ForgeStatus::default() };
        if state == PullRequestState::Open {
            status.mergeability = match pull["mergeable"].as_bool() {
                Some(true) => Mergeability::Clean,
                Some(false) => Mergeability::Conflict,
                None => Mergeability::Unknown,
            };
            status.checks = self.checks(path, &status.head)?;
            (status.reviews, status.comments) = self.reviews(path, number)?;
            status.comments.extend(self.unresolved_comments(path, number)?);
            self.mark_writers(path, &mut status.comments)?;
        }
        Ok(status)
    }

    /// The steps that clean up come after the last error, and each line begins with its time.
    fn log(&self, log: &str) -> ForgeResult<String> {
        let whole = self.0.tail(log)?;
        let end = whole
            .rfind("##[error]")
            .and_then(|at| Some(at + whole[at..].find('\n')?))
            .unwrap_or(whole.len());
        let is_time = |word: &str| word.len() > 19 && word.ends_with('Z') && word.contains('T');
        let lines = whole[..end]
            .lines()
            .map(|line| line.split_once(' ').filter(|it| is_time(it.0)).map_or(line, |it| it.1));
        Ok(Vec::from_iter(lines).join("\n"))
    }

    fn issue(&self, path: &str, number: u32) -> ForgeResult<Issue> {
        let found = self.0.get(&format!("{}/issues/{number}", repository(path)))?;
        if !found["pull_request"].is_null() {
            return Err(ForgeError {
                kind: ForgeErrorKind::Refused,
                text: "It is a pull request.".to_owned(),
            });
        }
        self.with_comments(path, &found)
    }

    fn issues(&self, path: &str, query: &str, most: usize) -> ForgeResult<Option<Vec<Issue>>> {
        let search = encoded(format!("repo:{path} is:issue is:open {query}").trim());
        let mut found = self.0.list_up_to(
            &format!("search/issues?q={search}&sort=created&order=asc"),
            Some("items"),
            most,
        )?;
        if found.len() > most {
            return Ok(None);
        }
        // A query may name further repositories.
        found.retain(|it| text(&it["repository_url"]).ends_with(&format!("/repos/{path}")));
        found.iter().map(|it| self.with_comments(path, it).map(Some)).collect()
    }
}

impl GitHub {
    fn opened(&self, pull: &Value) -> ForgeResult<OpenPullRequest> {
        let number = number(&pull["number"]).ok_or_else(|| self.0.unreadable())?;
        Ok(OpenPullRequest { number, url: text(&pull["html_url"]) })
    }

    fn checks(&self, path: &str, head: &str) -> ForgeResult<Vec<ForgeCheck>> {
        let commit = format!("{}/commits/{}", repository(path), encoded(head));
        let of_run = |run: &Value| ForgeCheck {
            name: text(&run["name"]),
            state: match (run["status"].as_str(), run["conclusion"].as_str()) {
                (Some("queued" | "in_progress"), _) => CheckState::Running,
                (_, Some("success" | "neutral" | "skipped")) => CheckState::Passed,
                (_, Some("failure" | "timed_out")) => CheckState::Failed,
                _ => CheckState::Undecided,
            },
            url: optional_text(&run["html_url"]),
            summary: ["title", "summary", "text"]
                .map(|part| text(&run["output"][part]))
                .join("\n")
                .trim()
                .to_owned(),
            log: run["id"]
                .as_u64()
                .filter(|_| run["app"]["slug"] == "github-actions")
                .map(|id| format!("{}/actions/jobs/{id}/logs", repository(path))),
        };
        let of_status = |status: &Value| ForgeCheck {
            name: text(&status["context"]),
            state: match status["state"].as_str() {
                Some("success") => CheckState::Passed,
                Some("failure" | "error") => CheckState::Failed,
                _ => CheckState::Undecided,
            },
            url: optional_text(&status["target_url"]),
            summary: text(&status["description"]),
            log: None,
        };
        let runs =
            self.0.list(&format!("{commit}/check-runs?filter=latest"), Some("check_runs"))?;
        let statuses = self.0.list(&format!("{commit}/status"), Some("statuses"))?;
        Ok(runs.iter().map(of_run).chain(statuses.iter().map(of_status)).collect())
    }

    /// Returns each reviewer's last decision, and the texts of those that request changes.
    fn reviews(
        &self,
        path: &str,
        number: u32,
    ) -> ForgeResult<(Vec<ForgeReview>, Vec<ForgeComment>)> {
        let all = self.0.list(&format!("{}/pulls/{number}/reviews", repository(path)), None)?;
        let decisions = all.iter().filter(|it| {
            matches!(it["state"].as_str(), Some("APPROVED" | "CHANGES_REQUESTED" | "DISMISSED"))
        });
        let mut last = BTreeMap::from_iter(decisions.map(|it| (text(&it["user"]["login"]), it)));
        last.retain(|_, it| it["state"] != "DISMISSED");
        let requests = last
            .values()
            .filter(|it| it["state"] != "APPROVED" && !text(&it["body"]).trim().is_empty());
        let reviews = last.iter().map(|(author, it)| ForgeReview {
            author: author.clone(),
            approves: it["state"] == "APPROVED",
        });
        Ok((reviews.collect(), requests.map(|it| comment(it)).collect()))
    }

    fn unresolved_comments(&self, path: &str, number: u32) -> ForgeResult<Vec<ForgeComment>> {
        let all = self.0.list(&format!("{}/pulls/{number}/comments", repository(path)), None)?;
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let first_of_open = self.open_threads(path, number)?;
        let open = HashSet::<u64>::from_iter(
            all.iter()
                .filter(|it| first_of_open.contains(&text(&it["node_id"])))
                .filter_map(|it| it["id"].as_u64()),
        );
        let is_open = |it: &&Value| {
            [&it["id"], &it["in_reply_to_id"]]
                .into_iter()
                .filter_map(Value::as_u64)
                .any(|id| open.contains(&id))
        };
        Ok(all.iter().filter(is_open).map(comment).collect())
    }

    /// The id of the first comment of each unresolved thread.
    fn open_threads(&self, path: &str, number: u32) -> ForgeResult<HashSet<String>> {
        let ((owner, name), mut after, mut open) =
            (path.split_once('/').unwrap_or_default(), Value::Null, HashSet::new());
        loop {
            let variables = json!({"owner": owner, "name": name, "number": number, "after": after});
            let reply = self.0.send(
                "POST",
                "graphql",
                &json!({"query": THREADS, "variables": variables}),
            )?;
            let page = &reply["data"]["repository"]["pullRequest"]["reviewThreads"];
            let threads = page["nodes"].as_array().ok_or_else(|| self.0.unreadable())?;
            open.extend(
                threads
                    .iter()
                    .filter(|it| it["isResolved"] == false)
                    .map(|it| text(&it["comments"]["nodes"][0]["id"])),
            );
            if page["pageInfo"]["hasNextPage"] != true || page["pageInfo"]["endCursor"] == after {
                return Ok(open);
            }
            after = page["pageInfo"]["endCursor"].clone();
        }
    }

    /// A member of the organisation may only be able to read, so the permission itself is asked for.
    /// Only a writer may ask that, so from a fork nobody is confirmed.
    fn mark_writers(&self, path: &str, comments: &mut [ForgeComment]) -> ForgeResult<()> {
        let mut known = HashMap::new();
        for comment in comments.iter_mut().filter(|it| !it.author.is_empty()) {
            if !known.contains_key(&comment.author) {
                let can_write = match self.0.get(&format!(
                    "{}/collaborators/{}/permission",
                    repository(path),
                    encoded(&comment.author)
                )) {
                    Ok(reply) => matches!(reply["permission"].as_str(), Some("admin" | "write")),
                    Err(ForgeError {
                        kind: ForgeErrorKind::NotFound | ForgeErrorKind::Refused,
                        ..
                    }) => false,
                    Err(error) => return Err(error),
                };
                known.insert(comment.author.clone(), can_write);
            }
            comment.can_write = known[&comment.author];
        }
        Ok(())
    }

    fn with_comments(&self, path: &str, issue: &Value) -> ForgeResult<Issue> {
        let number = number(&issue["number"]).ok_or_else(|| self.0.unreadable())?;
        let comments = match issue["comments"] == 0 {
            true => Vec::new(),
            false => {
                self.0.list(&format!("{}/issues/{number}/comments", repository(path)), None)?
            }
        };
        Ok(Issue {
            number,
            url: optional_text(&issue["html_url"]),
            title: text(&issue["title"]),
            body: text(&issue["body"]),
            comments: comments.iter().map(|it| text(&it["body"])).collect(),
            is_closed: issue["state"] == "closed",
        })
    }
}

/// Reads a review or a comment on a line. A line on the left side is one that the piece has removed.
fn comment(it: &Value) -> ForgeComment {
    ForgeComment {
        id: text(&it["node_id"]),
        author: text(&it["user"]["login"]),
        can_write: false,
        text: text(&it["body"]),
        path: optional_text(&it["path"]),
        line: number(&it["original_line"]).filter(|_| it["side"] != "LEFT"),
        commit: optional_text(&it["original_commit_id"]),
        url: optional_text(&it["html_url"]),
    }
}

fn repository(path: &str) -> String {
    format!("repos/{}", Vec::from_iter(path.split('/').map(encoded)).join("/"))
}

fn owner(path: &str) -> &str {
    path.split('/').next().unwrap_or_default()
}

fn head_of(route: &Route, branch: &str) -> String {
    format!("{}:{branch}", owner(&route.head.path))
}
