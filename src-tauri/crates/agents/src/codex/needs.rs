//! What Codex needs in a sandbox.
//!
//! It has one folder for all of a user's conversations, so a sandbox gets a folder of its own, and
//! the task's conversations are copied between the two.

use std::path::{Path, PathBuf};
use std::{fs, io};

use reprise_core::Environment;

use super::home::folder;
use super::rollout;
use super::settings::LaunchSettings;
use crate::needs::{Conversations, LaunchFolders, SandboxNeeds, StoredLogin};

const ROLLOUT_DEPTH: usize = 3;

pub(super) fn of(
    env: &Environment,
    checkout: &Path,
    folders: Option<LaunchFolders>,
) -> SandboxNeeds {
    let home = folder(env).unwrap_or_default();
    let settings = [home.join("config.toml"), checkout.join(".codex/config.toml")];
    let own = folders.and_then(|folders| LaunchSettings::read(folders.launch_folder).sessions);
    let own = own.filter(|own| !own.starts_with(&home));
    SandboxNeeds {
        prefixes: vec!["CODEX_", "OPENAI_"],
        configuration: settings.iter().flat_map(fs::read_to_string).collect(),
        reads: [home.clone()]
            .into_iter()
            .chain(folders.map(|it| LaunchSettings::schema_file(it.launch_folder)))
            .collect(),
        hidden: ["history.jsonl", "sessions", "archived_sessions"]
            .map(|name| home.join(name))
            .into(),
        conversations: own
            .map(|kept_in| Conversations { at: home.join("sessions"), kept_in })
            .into_iter()
            .collect(),
        login: Some(StoredLogin {
            file: home.join("auth.json"),
            token: "/tokens/refresh_token",
            stamp: "/last_refresh",
            moved_by: None,
        }),
        // The user's databases may be large and in use, and name conversations that are hidden.
        variables: vec![("CODEX_SQLITE_HOME", "/tmp/codex-state")],
        ..SandboxNeeds::default()
    }
}

/// Copies the user's version of a conversation to the sandbox, since a person may have continued it
/// after the last launch.
pub(super) fn copy_into_sandbox(conversation: &str, users: &Path, own: &Path) -> io::Result<()> {
    let found = rollout::find(users, conversation);
    let name = found.as_ref().and_then(|path| path.strip_prefix(users).ok());
    name.map_or(Ok(()), |name| copy_if_longer(users, own, name))
}

/// Copies the sandbox's conversations to the user's folder, so that `codex resume` and the list of
/// transcripts find them.
pub(super) fn after_launch(launch_folder: &Path) -> io::Result<()> {
    let LaunchSettings { sessions: Some(own), users_sessions: Some(users), .. } =
        LaunchSettings::read(launch_folder)
    else {
        return Ok(());
    };
    rollouts(&own, Path::new("")).iter().try_for_each(|name| copy_if_longer(&own, &users, name))
}

fn rollouts(root: &Path, within: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root.join(within)).into_iter().flatten().flatten();
    let of = |entry: fs::DirEntry| match (entry.file_type(), within.join(entry.file_name())) {
        (Ok(kind), path) if kind.is_dir() && within.components().count() < ROLLOUT_DEPTH => {
            rollouts(root, &path)
        }
        (Ok(kind), path) if kind.is_file() && path.extension().is_some_and(|it| it == "jsonl") => {
            vec![path]
        }
        _ => Vec::new(),
    };
    entries.flat_map(of).collect()
}

/// Copies a conversation unless the target is at least as long: a conversation only grows, so the
/// longer copy is the later. A link that a task left is not followed.
fn copy_if_longer(from: &Path, to: &Path, name: &Path) -> io::Result<()> {
    let (source, target) = (from.join(name), to.join(name));
    let has_link = name.ancestors().any(|part| part != Path::new("") && to.join(part).is_symlink());
    if has_link
        || target
            .metadata()
            .is_ok_and(|there| source.metadata().is_ok_and(|it| it.len() <= there.len()))
    {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(to))?;
    fs::copy(source, target).map(drop)
}
