//! Answers an agent's requests for permission as Claude Code's own modes would.

use std::path::{Component, Path, PathBuf};

use agent_client_protocol_schema::v1::ToolKind;
use reprise_core::Environment;
use reprise_core::flow::Permissions;
use serde::{Deserialize, Serialize};

use super::event::Call;
use crate::adapter::Assignment;
use crate::args::allowed_folder;
use crate::script::{self, commands_of};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Policy {
    /// `None` for a launch that only reads.
    pub permissions: Option<Permissions>,
    /// The starts of the commands, and the names of the tools, that are permitted.
    allowed: Vec<String>,
    /// The folders besides its worktree in which the agent may read and edit.
    folders: Vec<PathBuf>,
}

/// A refusal, with the item of `allow` that would turn it into a permission.
pub(super) struct Refused(pub Option<String>);

impl Policy {
    pub fn reading() -> Self {
        Self { permissions: None, allowed: Vec::new(), folders: Vec::new() }
    }

    pub fn of(assignment: &Assignment, env: &Environment) -> Self {
        let allow = &assignment.flow.allow;
        let gate = commands_of(assignment.gate.unwrap_or_default());
        let given = ["git", "reprise report"].into_iter().chain(gate);
        let own = allow.iter().map(|item| {
            let rule = item.strip_prefix("Bash(").and_then(|rule| rule.strip_suffix(')'));
            rule.unwrap_or(item).trim_end_matches('*').trim_end_matches([' ', ':'])
        });
        Self {
            permissions: Some(assignment.flow.permissions),
            allowed: given.chain(own).map(str::to_owned).collect(),
            folders: allow.iter().filter_map(|item| allowed_folder(item, env)).collect(),
        }
    }

    pub fn only_reads(&self) -> bool {
        self.permissions.is_none()
    }

    pub fn permits_all(&self) -> bool {
        self.permissions == Some(Permissions::Bypass)
    }

    pub fn permits_any_command(&self) -> bool {
        self.permissions.is_some_and(|it| it != Permissions::Edits) || self.allows("Bash")
    }

    fn allows(&self, tool: &str) -> bool {
        self.allowed.iter().any(|item| item == tool)
    }

    pub fn check(&self, call: &Call, worktree: &Path) -> Result<(), Refused> {
        let unless = |is_permitted: bool, item: &str| match is_permitted {
            true => Ok(()),
            false => Err(Refused(Some(item.to_owned()))),
        };
        match call.kind {
            _ if self.permits_all() => Ok(()),
            _ if call.only_looks() => self.check_paths(call, worktree),
            _ if self.only_reads() => Err(Refused(None)),
            ToolKind::Edit | ToolKind::Delete | ToolKind::Move => self.check_paths(call, worktree),
            ToolKind::Execute if self.permits_any_command() => Ok(()),
            ToolKind::Execute => self.check_script(&call.command().unwrap_or_default()),
            ToolKind::Fetch => unless(self.allows("WebFetch"), "WebFetch"),
            // Another mode might not ask at all.
            ToolKind::SwitchMode => Err(Refused(None)),
            _ => unless(self.allows(&call.title), &call.title),
        }
    }

    fn check_paths(&self, call: &Call, worktree: &Path) -> Result<(), Refused> {
        let is_inside = |path: &PathBuf| {
            let mut folders = self.folders.iter().map(PathBuf::as_path).chain([worktree]);
            folders.any(|it| path.starts_with(it))
                && path.components().all(|it| it != Component::ParentDir)
        };
        match call.paths.iter().map(|path| worktree.join(path)).find(|path| !is_inside(path)) {
            Some(path) => Err(Refused(path.parent().map(|it| it.display().to_string()))),
            None => Ok(()),
        }
    }

    fn check_script(&self, script: &str) -> Result<(), Refused> {
        let is_named =
            |command: &str| self.allowed.iter().any(|start| script::runs(command, start));
        let is_exact = |command: &str| self.allows(command);
        let is_permitted = |command: &&str| {
            is_exact(command)
                || !script::may_write(command)
                || (is_named(command) && script::is_literal(command))
        };
        match commands_of(script).into_iter().find(|command| !is_permitted(command)) {
            Some(command) => Err(Refused(script::allow_item(command))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answer(
        permissions: Option<Permissions>,
        kind: ToolKind,
        subject: &str,
    ) -> Result<(), Option<String>> {
        let allowed = ["git", "npm test", "tracker_search"].map(str::to_owned).into();
        let policy = Policy { permissions, allowed, folders: vec!["/data".into()] };
        let paths = Vec::from_iter(
            (kind == ToolKind::Edit || kind == ToolKind::Read).then(|| subject.into()),
        );
        let call = Call { kind, title: subject.into(), paths, input: json!({}), ..Call::default() };
        policy.check(&call, Path::new("/tree")).map_err(|Refused(item)| item)
    }

    #[test]
    fn each_mode_permits_what_the_manual_says() {
        use Permissions::{Bypass, Edits, Shell};
        use ToolKind::{Edit, Execute, Fetch, Other, Read, SwitchMode};
        let denied = |item: &str| Err(Some(item.to_owned()));
        for (permissions, kind, subject, expected) in [
            (Some(Edits), Execute, "git add . && npm test -- a | tail -3", Ok(())),
            (Some(Edits), Execute, "git commit -m 'Use <b> for $5'", Ok(())),
            (Some(Edits), Execute, "git status; npm install x", denied("npm install")),
            (Some(Edits), Execute, "gitk", denied("gitk")),
            (Some(Edits), Execute, "git log \"$(touch a)\"", Err(None)),
            (Some(Edits), Execute, "git log > /etc/a", Err(None)),
            (Some(Shell), Execute, "npm install x", Ok(())),
            (Some(Shell), Edit, "src/a.rs", Ok(())),
            (Some(Shell), Edit, "/data/a", Ok(())),
            (Some(Shell), Edit, "/etc/hosts", denied("/etc")),
            (Some(Shell), Edit, "/tree/../a", denied("/tree/..")),
            (Some(Shell), Fetch, "a page", denied("WebFetch")),
            (Some(Shell), Other, "tracker_search", Ok(())),
            (Some(Shell), Other, "tracker_close", denied("tracker_close")),
            (Some(Shell), SwitchMode, "yolo", Err(None)),
            (Some(Bypass), Edit, "/etc/hosts", Ok(())),
            (None, Read, "/tree/a", Ok(())),
            (None, Edit, "/tree/a", Err(None)),
            (None, Execute, "ls", Err(None)),
        ] {
            assert_eq!(answer(permissions, kind, subject), expected, "{permissions:?} {subject}");
        }
    }
}
