//! GitLab's REST API. A merge request is called a pull request everywhere else in Reprise.

use std::collections::HashMap;

use reprise_core::{
    CheckState, ForgeCheck, ForgeComment, ForgeError, ForgeErrorKind, ForgeReview, ForgeStatus,
    Issue, Mergeability, PullRequestState,
};
use serde_json::{Value, json};

use super::api::{Api, encoded, number, optional_text, text};
use super::{
    ForgeClient, ForgeResult, OpenPullRequest, Project, PullRequestEdit, PullRequestParams, Route,
};

/// The lowest access level that can push.
const DEVELOPER: u64 = 30;
/// The words of GitHub's search that a query may use here too, and the parameter for each.
const FILTERS: [(&str, &str); 4] = [
    ("label", "labels"),
    ("milestone", "milestone"),
    ("assignee", "assignee_username"),
    ("author", "author_username"),
];

pub struct GitLab(pub Api);

impl ForgeClient for GitLab {
    fn project(&self, path: &str) -> ForgeResult<(Project, Option<Project>)> {
        let read = |it: &Value| {
            Some(Project {
                id: it["id"].as_u64()?,
                path: optional_text(&it["path_with_namespace"])?,
            })
        };
        let found = self.0.get(&project(path))?;
        // A fork can be set to keep its merge requests.
        let parent =
            read(&found["forked_from_project"]).filter(|_| found["mr_default_target_self"] != true);
        Ok((read(&found).ok_or_else(|| self.0.unreadable())?, parent))
    }

    fn find(&self, route: &Route, branch: &str) -> ForgeResult<Option<OpenPullRequest>> {
        let open = self.0.list(
            &format!(
                "projects/{}/merge_requests?state=opened&source_branch={}",
                route.base.id,
                encoded(branch)
            ),
            None,
        )?;
        open.iter()
            .find(|it| it["source_project_id"] == route.head.id)
            .map(|it| self.opened(it))
            .transpose()
    }

    fn create(
        &self,
        route: &Route,
        params: &PullRequestParams<'_>,
    ) -> ForgeResult<OpenPullRequest> {
        let PullRequestParams { branch, target, title, body, draft } = *params;
        let title = if draft { format!("Draft: {title}") } else { title.to_owned() };
        let request = json!({"source_branch": branch, "target_branch": target, "target_project_id": route.base.id, "title": title, "description": body});
        self.opened(&self.0.send(
            "POST",
            &format!("projects/{}/merge_requests", route.head.id),
            &request,
        )?)
    }

    fn edit(&self, path: &str, number: u32, edit: PullRequestEdit<'_>) -> ForgeResult<()> {
        let fields =
            [("title", edit.title), ("description", edit.body), ("target_branch", edit.target)];
        let request = fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        self.0
            .send("PUT", &format!("{}/merge_requests/{number}", project(path)), &request)
            .map(drop)
    }

    fn status(&self, path: &str, number: u32) -> ForgeResult<ForgeStatus> {
        let address = format!("{}/merge_requests/{number}", project(path));
        let request = self.0.get(&address)?;
        let state = match request["state"].as_str() {
            // It is locked only while it is being merged.
            Some("opened" | "locked") => PullRequestState::Open,
            Some("merged") => PullRequestState::Merged,
            Some("closed") => PullRequestState::Closed,
            _ => return Err(self.0.unreadable()),
        };
        let (target, head) = (text(&request["target_branch"]), text(&request["sha"]));
        let mut status = ForgeStatus { state, target, head, ..ForgeStatus::default() };
        if state == PullRequestState::Open {
            // `detailed_merge_status` names only the first obstacle, which may hide a conflict.
            status.mergeability = match request["detailed_merge_status"].as_str() {
                None | Some("unchecked" | "checking" | "preparing") => Mergeability::Unknown,
                _ if request["has_conflicts"] == true => Mergeability::Conflict,
                _ => Mergeability::Clean,
            };
            status.checks = self.checks(&request["head_pipeline"], &status.head)?;
            status.reviews = self.reviews(&address)?;
            status.comments =
                self.unresolved_comments(path, &address, &text(&request["web_url"]))?;
        }
        Ok(status)
    }

    fn log(&self, log: &str) -> ForgeResult<String> {
        self.0.tail(log)
    }

    fn issue(&self, path: &str, number: u32) -> ForgeResult<Issue> {
        self.with_comments(path, &self.0.get(&format!("{}/issues/{number}", project(path)))?)
    }

    fn issues(&self, path: &str, query: &str, most: usize) -> ForgeResult<Option<Vec<Issue>>> {
        let address = format!(
            "{}/issues?state=opened&order_by=created_at&sort=asc{}",
            project(path),
            parameters(query)
        );
        let found = self.0.list_up_to(&address, None, most)?;
        if found.len() > most {
            return Ok(None);
        }
        found.iter().map(|it| self.with_comments(path, it).map(Some)).collect()
    }
}

impl GitLab {
    fn opened(&self, request: &Value) -> ForgeResult<OpenPullRequest> {
        let number = number(&request["iid"]).ok_or_else(|| self.0.unreadable())?;
        Ok(OpenPullRequest { number, url: text(&request["web_url"]) })
    }

    fn checks(&self, pipeline: &Value, head: &str) -> ForgeResult<Vec<ForgeCheck>> {
        let (Some(id), Some(owner)) = (pipeline["id"].as_u64(), pipeline["project_id"].as_u64())
        else {
            return Ok(Vec::new());
        };
        // The pipeline may be of an earlier push, or of a merge of the head into the target.
        if pipeline["sha"] != head {
            let commit = self.0.get(&format!(
                "projects/{owner}/repository/commits/{}",
                encoded(&text(&pipeline["sha"]))
            ))?;
            if commit["parent_ids"][1] != head {
                return Ok(Vec::new());
            }
        }
        let check = |it: &Value, name: String, summary: &Value, log| ForgeCheck {
            name,
            state: match it["status"].as_str() {
                Some("success") => CheckState::Passed,
                Some("failed") if it["allow_failure"] != true => CheckState::Failed,
                Some("pending" | "preparing" | "running") => CheckState::Running,
                _ => CheckState::Undecided,
            },
            url: optional_text(&it["web_url"]),
            summary: text(summary),
            log,
        };
        let of_job = |job: &Value| {
            let log = job["id"].as_u64().map(|job| format!("projects/{owner}/jobs/{job}/trace"));
            check(job, text(&job["name"]), &job["failure_reason"], log)
        };
        let mut checks = Vec::from_iter(
            self.0.list(&format!("projects/{owner}/pipelines/{id}/jobs"), None)?.iter().map(of_job),
        );
        // A pipeline can fail or run with no job of its own doing so, as through its file or a child pipeline.
        let whole = check(pipeline, "Pipeline".to_owned(), &pipeline["yaml_errors"], None);
        if matches!(whole.state, CheckState::Failed | CheckState::Running)
            && checks.iter().all(|it| it.state != whole.state)
        {
            checks.push(whole);
        }
        Ok(checks)
    }

    fn reviews(&self, address: &str) -> ForgeResult<Vec<ForgeReview>> {
        let review =
            |it: &Value, approves| ForgeReview { author: text(&it["user"]["username"]), approves };
        let (approvals, reviewers) = (
            self.0.get(&format!("{address}/approvals"))?,
            self.0.list(&format!("{address}/reviewers"), None)?,
        );
        let approving =
            approvals["approved_by"].as_array().into_iter().flatten().map(|it| review(it, true));
        Ok(approving
            .chain(
                reviewers
                    .iter()
                    .filter(|it| it["state"] == "requested_changes")
                    .map(|it| review(it, false)),
            )
            .collect())
    }

    fn unresolved_comments(
        &self,
        path: &str,
        address: &str,
        url: &str,
    ) -> ForgeResult<Vec<ForgeComment>> {
        let discussions = self.0.list(&format!("{address}/discussions"), None)?;
        let notes = discussions.iter().flat_map(|it| it["notes"].as_array()).flatten();
        let (mut writers, mut comments) = (HashMap::new(), Vec::new());
        for note in notes
            .filter(|it| it["resolvable"] == true && it["resolved"] != true && it["system"] != true)
        {
            let (author, position) =
                (note["author"]["id"].as_u64().unwrap_or_default(), &note["position"]);
            let can_write = writers
                .get(&author)
                .map_or_else(|| self.can_write(path, author), |known| Ok(*known))?;
            writers.insert(author, can_write);
            comments.push(ForgeComment {
                id: note["id"].to_string(),
                author: text(&note["author"]["username"]),
                can_write,
                text: text(&note["body"]),
                path: optional_text(&position["new_path"]),
                line: number(&position["new_line"]),
                commit: optional_text(&position["head_sha"]),
                url: Some(format!("{url}#note_{}", note["id"])),
            });
        }
        Ok(comments)
    }

    fn can_write(&self, path: &str, user: u64) -> ForgeResult<bool> {
        match self.0.get(&format!("{}/members/all/{user}", project(path))) {
            Ok(member) => Ok(member["access_level"].as_u64() >= Some(DEVELOPER)),
            Err(ForgeError {
                kind: ForgeErrorKind::NotFound | ForgeErrorKind::Refused, ..
            }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn with_comments(&self, path: &str, issue: &Value) -> ForgeResult<Issue> {
        let number = number(&issue["iid"]).ok_or_else(|| self.0.unreadable())?;
        let notes = match issue["user_notes_count"] == 0 {
            true => Vec::new(),
            false => {
                self.0.list(&format!("{}/issues/{number}/notes?sort=asc", project(path)), None)?
            }
        };
        Ok(Issue {
            number,
            url: optional_text(&issue["web_url"]),
            title: text(&issue["title"]),
            body: text(&issue["description"]),
            comments: notes
                .iter()
                .filter(|it| it["system"] != true)
                .map(|it| text(&it["body"]))
                .collect(),
            is_closed: issue["state"] == "closed",
        })
    }
}

fn project(path: &str) -> String {
    format!("projects/{}", encoded(path))
}

/// Turns `label:"good first" crash` into the parameters of a list of issues.
fn parameters(query: &str) -> String {
    let mut is_quoted = false;
    let ends_word = |c: char| {
        is_quoted ^= c == '"';
        c.is_whitespace() && !is_quoted
    };
    let mut values = std::collections::BTreeMap::<_, Vec<_>>::new();
    for word in query.split(ends_word).filter(|word| !word.is_empty()) {
        let filter = word.split_once(':').and_then(|(key, value)| {
            Some((FILTERS.iter().find(|it| it.0.eq_ignore_ascii_case(key))?.1, value))
        });
        let (name, value) = filter.unwrap_or(("search", word));
        values.entry(name).or_default().push(value.trim_matches('"'));
    }
    values
        .iter()
        .map(|(name, all)| {
            format!("&{name}={}", encoded(&all.join(if *name == "search" { " " } else { "," })))
        })
        .collect()
}
