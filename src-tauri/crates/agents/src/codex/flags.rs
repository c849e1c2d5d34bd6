//! The command line. Every option goes before `resume`, which takes only some of them itself.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Environment;
use reprise_core::flow::Permissions;

use super::home::Home;
use crate::args::{Args, allowed_folder};
use crate::{Assignment, DiagnosisRequest};

/// These features run outside the CLI's sandbox, so they could write.
const UNSANDBOXED_FEATURES: [&str; 3] = ["hooks", "apps", "plugins"];

pub(super) fn of(
    assignment: &Assignment,
    schema: Option<&Path>,
    home: &Home,
    env: &Environment,
) -> Vec<String> {
    let mut args = headless(assignment.model, schema, home);
    match assignment.duty.only_reads() {
        true => reading(&mut args, home),
        false => working(&mut args, assignment, env),
    }
    if let Some(conversation) = assignment.resume {
        args.word("resume");
        args.word(conversation);
    }
    args.word("-");
    args.0
}

pub(super) fn of_diagnosis(
    request: &DiagnosisRequest,
    schema: Option<&Path>,
    home: &Home,
) -> Vec<String> {
    let mut args = headless(request.model, schema, home);
    reading(&mut args, home);
    args.word("--ephemeral");
    args.word("-");
    args.0
}

fn headless(model: Option<&str>, schema: Option<&Path>, home: &Home) -> Args {
    let mut args = Args::new(&["exec", "--json"]);
    // A login shell may set PATH anew, and lose `reprise` and the user's tools.
    args.option("-c", "allow_login_shell=false");
    // Otherwise the CLI would wait for the network for ever, and say so often enough to look alive.
    args.option("-c", "features.unbounded_connection_retries=false");
    // Without a Windows sandbox the CLI turns `workspace-write` into read-only. This one needs no administrator.
    if cfg!(windows) && !home.config.windows.contains_key("sandbox") {
        args.option("-c", "windows.sandbox=unelevated");
    }
    args.model(model);
    if let Some(schema) = schema {
        args.option("--output-schema", &schema.to_string_lossy());
    }
    args
}

fn sandboxed(args: &mut Args, mode: &str) {
    args.option("--sandbox", mode);
    args.option("-c", "approval_policy=never");
}

fn reading(args: &mut Args, home: &Home) {
    sandboxed(args, "read-only");
    // A rule that allows a command takes it out of the sandbox.
    args.word("--ignore-rules");
    for feature in UNSANDBOXED_FEATURES {
        args.option("-c", &format!("features.{feature}=false"));
    }
    // A dotted name cannot be written in an override.
    for server in home.config.mcp_servers.keys().filter(|name| !name.contains('.')) {
        args.option("-c", &format!("mcp_servers.{server}.enabled=false"));
    }
}

fn working(args: &mut Args, assignment: &Assignment, env: &Environment) {
    let flow = assignment.flow;
    match flow.permissions {
        Permissions::Bypass => return args.word("--dangerously-bypass-approvals-and-sandbox"),
        Permissions::Auto => args.word("--approve-for-me"),
        Permissions::Edits | Permissions::Shell => {
            sandboxed(args, "workspace-write");
            let has_network = flow.permissions == Permissions::Shell;
            args.option("-c", &format!("sandbox_workspace_write.network_access={has_network}"));
        }
    }
    // `reprise report` writes to the launch's folder. The CLI fails to resume if a folder of an
    // earlier launch is missing, so it is given the parent, which in a sandbox holds this launch
    // alone.
    let parent = assignment.launch_folder.parent().filter(|_| assignment.own_folder.is_some());
    args.add_dir(parent.unwrap_or(assignment.launch_folder));
    let allowed = flow.allow.iter().filter_map(|item| allowed_folder(item, env));
    git_folders(assignment.folder, assignment.own_folder.is_some())
        .into_iter()
        .chain(allowed)
        .for_each(|it| args.add_dir(&it));
}

/// The folders that a commit writes to: the worktree's own git folder, and the one that all
/// worktrees share. The CLI's sandbox keeps the first read-only unless it is named, even inside the
/// second.
fn git_folders(worktree: &Path, has_private_git: bool) -> Vec<PathBuf> {
    let pointed_to = |folder: &Path, file: &str| {
        let text = fs::read_to_string(folder.join(file)).ok()?;
        Some(without_dots(&folder.join(text.trim().trim_start_matches("gitdir: "))))
    };
    let own = pointed_to(worktree, ".git").unwrap_or_else(|| worktree.join(".git"));
    pointed_to(&own, "commondir").filter(|_| !has_private_git).into_iter().chain([own]).collect()
}

/// Resolves `..` in a path. `canonicalize` would give a form of Windows path that few programs
/// accept.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            std::path::Component::ParentDir => drop(plain.pop()),
            part => plain.push(part),
        }
        plain
    })
}
