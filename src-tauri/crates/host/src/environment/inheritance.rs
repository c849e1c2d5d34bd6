//! Removes the variables that describe the process that started Reprise, since they would mislead a
//! child.

use std::path::Path;

use reprise_core::Environment;

/// The agent CLIs set these for their tools. They are listed by name because the CLIs' settings and
/// tokens have the same prefixes and must stay.
const AGENT_SESSION: &[&str] = &[
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_APPLY_PATCH_PRESERVE_LINE_ENDINGS",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "CODEX_VERSION",
];

/// Git sets these for hooks and aliases. They would point a child's git at the user's checkout,
/// give all its commits one date, or put wrong messages in its reflog.
const GIT_REPOSITORY: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_AUTHOR_DATE",
    "GIT_COMMITTER_DATE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFLOG_ACTION",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

const OUTER_LAUNCH: &[&str] = &[
    "REPRISE_ATTEMPT",
    crate::launch::LAUNCH_VARIABLE,
    "REPRISE_PIECE",
    "REPRISE_PORT",
    "REPRISE_TASK",
];

/// With `GPG_TTY`, an agent's commit would ask for a passphrase in a terminal that nobody watches.
const SHELL_STATE: &[&str] = &["GPG_TTY", "OLDPWD", "PWD", "_"];

const APP_IMAGE: &[&str] = &["APPDIR", "APPIMAGE", "ARGV0", "OWD"];

pub fn inheritable(mut environment: Environment) -> Environment {
    for name in [AGENT_SESSION, GIT_REPOSITORY, OUTER_LAUNCH, SHELL_STATE].concat() {
        environment.remove(name);
    }
    leave_app_image(&mut environment);
    environment
}

/// Removes the AppImage's mount from every search path, since the mount disappears when the window
/// closes.
fn leave_app_image(environment: &mut Environment) {
    let (Some(_), Some(mount)) = (environment.get("APPIMAGE"), environment.get("APPDIR")) else {
        return;
    };
    let mount = Path::new(mount).to_owned();
    if mount.parent().is_none() {
        return;
    }
    APP_IMAGE.iter().for_each(|name| environment.remove(name));
    let is_inside = |entry: &str| Path::new(entry).starts_with(&mount);
    environment.0.retain(|_, value| {
        if !value.split(':').any(is_inside) {
            return true;
        }
        let outside = value.split(':').filter(|entry| !entry.is_empty() && !is_inside(entry));
        *value = outside.collect::<Vec<_>>().join(":");
        !value.is_empty()
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(given: &str, inherited: &str) {
        let parse = |text: &str| {
            let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
            Environment(pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
        };
        assert_eq!(inheritable(parse(given)).0, parse(inherited).0);
    }

    #[test]
    fn an_outer_agents_session_goes_and_its_settings_stay() {
        check(
            "CLAUDECODE=1 CODEX_THREAD_ID=t CLAUDE_PID=7 CLAUDE_CODE_SESSION_ID=s CLAUDE_CODE_OAUTH_TOKEN=t CLAUDE_CODE_USE_BEDROCK=1",
            "CLAUDE_CODE_OAUTH_TOKEN=t CLAUDE_CODE_USE_BEDROCK=1",
        );
    }

    #[test]
    fn a_hooks_repository_goes_and_the_users_git_settings_stay() {
        check(
            "GIT_DIR=.git GIT_AUTHOR_DATE=@1 GIT_REFLOG_ACTION=pull GPG_TTY=/t GIT_INDEX_FILE=i GIT_WORK_TREE=. GIT_SSH_COMMAND=ssh GIT_CONFIG_GLOBAL=g",
            "GIT_SSH_COMMAND=ssh GIT_CONFIG_GLOBAL=g",
        );
    }

    #[test]
    fn an_outer_task_goes_and_the_data_folder_stays() {
        check(
            "REPRISE_PIECE=p REPRISE_TASK=t REPRISE_ATTEMPT=1 REPRISE_HOME=/d",
            "REPRISE_HOME=/d",
        );
    }

    #[test]
    fn paths_into_an_app_image_go() {
        check(
            "APPIMAGE=/r.AppImage APPDIR=/m OWD=/ PATH=/m/usr/bin:/mine:/bin LD_LIBRARY_PATH=/m/lib: URL=http://a::1",
            "PATH=/mine:/bin URL=http://a::1",
        );
    }

    #[test]
    fn an_appdir_of_the_users_own_stays() {
        check("APPDIR=/app PATH=/app/bin", "APPDIR=/app PATH=/app/bin");
    }
}
