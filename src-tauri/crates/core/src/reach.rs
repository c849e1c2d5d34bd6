//! What a task can reach: the files that are hidden from it, and the variables that it lacks.
//!
//! A path here starts with `~` or with a variable of [`FOLDERS`].

use std::path::{Path, PathBuf};

use crate::Environment;
use crate::secrets::{is_path, is_secret, is_secret_name};

/// Variables that move a tool's folder, each with where that folder otherwise is.
const FOLDERS: [(&str, &str); 21] = [
    ("XDG_CACHE_HOME", "~/.cache"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_STATE_HOME", "~/.local/state"),
    ("CARGO_HOME", "~/.cargo"),
    ("CARGO_TARGET_DIR", "~"),
    ("CLAUDE_CONFIG_DIR", "~/.claude"),
    ("CODEX_HOME", "~/.codex"),
    ("COPILOT_HOME", "~/.copilot"),
    ("GEMINI_CLI_HOME", "~"),
    ("DOCKER_CONFIG", "~/.docker"),
    ("GNUPGHOME", "~/.gnupg"),
    ("GOCACHE", "~"),
    ("GOMODCACHE", "$GOPATH/pkg/mod"),
    ("GOPATH", "~/go"),
    ("GRADLE_USER_HOME", "~/.gradle"),
    ("NPM_CONFIG_CACHE", "$npm_config_cache"),
    ("npm_config_cache", "~/.npm"),
    ("PIP_CACHE_DIR", "$XDG_CACHE_HOME/pip"),
    ("RUSTUP_HOME", "~/.rustup"),
    ("UV_CACHE_DIR", "$XDG_CACHE_HOME/uv"),
];

/// Keys, logins, browser profiles, shell histories and sockets.
pub const CREDENTIALS: &str = "~/.1password ~/.Xauthority ~/.aws ~/.azure ~/.bash_history ~/.boto \
    ~/.claude.json ~/.colima ~/.git-credential-cache ~/.git-credentials ~/.kube ~/.mozilla ~/.my.cnf ~/.oci \
    ~/.password-store ~/.pgpass ~/.pki ~/.pulumi/credentials.json ~/.pypirc ~/.s3cfg ~/.ssh \
    ~/.terraform.d/credentials.tfrc.json ~/.thunderbird ~/.var/app ~/.vault-token ~/.zsh_history \
    $GEMINI_CLI_HOME/.gemini $COPILOT_HOME $XDG_DATA_HOME/opencode \
    ~/snap/chromium ~/snap/firefox $DOCKER_CONFIG $GNUPGHOME $CLAUDE_CONFIG_DIR $CODEX_HOME \
    $XDG_CACHE_HOME/git/credential $XDG_CACHE_HOME/huggingface/token $XDG_CONFIG_HOME/1Password \
    $XDG_CONFIG_HOME/Bitwarden $XDG_CONFIG_HOME/BraveSoftware $XDG_CONFIG_HOME/anthropic \
    $XDG_CONFIG_HOME/chromium $XDG_CONFIG_HOME/containers/auth.json $XDG_CONFIG_HOME/doctl \
    $XDG_CONFIG_HOME/gcloud $XDG_CONFIG_HOME/gh $XDG_CONFIG_HOME/git/credentials \
    $XDG_CONFIG_HOME/github-copilot $XDG_CONFIG_HOME/glab-cli $XDG_CONFIG_HOME/google-chrome \
    $XDG_CONFIG_HOME/hub $XDG_CONFIG_HOME/microsoft-edge $XDG_CONFIG_HOME/mozilla $XDG_CONFIG_HOME/op \
    $XDG_CONFIG_HOME/rclone $XDG_CONFIG_HOME/sops $XDG_CONFIG_HOME/vivaldi $XDG_DATA_HOME/keyrings \
    $XDG_DATA_HOME/kwalletd";

/// Only `setup` can read these.
pub const REGISTRY_CREDENTIALS: &str = "~/.gem/credentials ~/.netrc ~/.composer/auth.json \
    $CARGO_HOME/credentials $CARGO_HOME/credentials.toml $XDG_CONFIG_HOME/composer/auth.json \
    $XDG_CONFIG_HOME/pypoetry/auth.toml";

/// Tools need these files, so every process but `setup` gets them with their tokens removed.
pub const REGISTRY_SETTINGS: &str = "~/.bundle/config ~/.npmrc ~/.pip/pip.conf ~/.yarnrc.yml \
    $GRADLE_USER_HOME/gradle.properties $XDG_CONFIG_HOME/pip/pip.conf $XDG_CONFIG_HOME/uv/uv.toml";

/// The tokens in these files are removed for every process.
pub const OTHER_SETTINGS: &str = "~/.bash_profile ~/.bashrc ~/.gitconfig ~/.profile ~/.zprofile ~/.zshenv \
    ~/.zshrc $XDG_CONFIG_HOME/git/config";

/// These hold only downloads. All of `~/.cache` would also hide what is installed there.
pub const CACHES: &str = "$NPM_CONFIG_CACHE/_cacache $PIP_CACHE_DIR $UV_CACHE_DIR $CARGO_HOME/registry \
    $CARGO_HOME/git $GOMODCACHE $XDG_CACHE_HOME/pypoetry/artifacts $XDG_CACHE_HOME/yarn $XDG_CACHE_HOME/copilot/pkg \
    $XDG_DATA_HOME/pnpm/store ~/.bun/install/cache ~/.yarn/berry/cache";

/// A shared cache needs its locks shared too.
pub const CACHE_LOCKS: &str = "$CARGO_HOME/.package-cache $CARGO_HOME/.package-cache-mutate";

/// These variables give access to the desktop or to an agent that holds keys.
const SESSION_VARIABLES: &str = "DBUS_SESSION_BUS_ADDRESS DISPLAY DOCKER_HOST GPG_AGENT_INFO \
    KUBECONFIG SSH_AGENT_PID SSH_AUTH_SOCK TMUX WAYLAND_DISPLAY XAUTHORITY XDG_RUNTIME_DIR";

/// The prefixes of variables that hold a package registry's token.
const REGISTRY_VARIABLES: &str = "BUNDLE_ CARGO_REGISTR COMPOSER_AUTH GOPROXY NODE_AUTH_TOKEN NPM_ \
    ORG_GRADLE_PROJECT_ PIP_ POETRY_ UV_ YARN_";

/// The places that a list of this module names. A folder that is moved counts in both.
pub fn paths(list: &str, env: &Environment) -> Vec<PathBuf> {
    let home = Environment(
        env.0.iter().filter(|it| it.0 == "HOME").map(|(a, b)| (a.clone(), b.clone())).collect(),
    );
    let both = |path| [expand(path, env), expand(path, &home)];
    let mut paths: Vec<_> = list.split_whitespace().flat_map(both).flatten().collect();
    paths.dedup();
    paths
}

/// `None` unless it comes to an absolute path.
pub fn expand(path: &str, env: &Environment) -> Option<PathBuf> {
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let set = |name| env.get(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let start = match first.strip_prefix('$') {
        Some(name) => {
            set(name).or_else(|| expand(FOLDERS.iter().find(|it| it.0 == name)?.1, env))?
        }
        None if first == "~" => set("HOME").or_else(|| set("USERPROFILE"))?,
        None => return Some(PathBuf::from(path)).filter(|it| it.is_absolute()),
    };
    Some(start.components().chain(Path::new(rest).components()).collect())
}

/// The home, and each folder that a tool treats as part of it. A task's writes there are its own.
pub fn homes(env: &Environment) -> Vec<PathBuf> {
    let names = FOLDERS.iter().map(|(name, _)| format!("${name}"));
    ["~".to_owned()].into_iter().chain(names).filter_map(|path| expand(&path, env)).collect()
}

/// The sockets and key files that variables point to.
pub fn named_credentials(env: &Environment) -> impl Iterator<Item = PathBuf> {
    let points_to_one = |name: &str| is_secret_name(name) || is_session_variable(name);
    let values =
        env.0.iter().filter(move |(name, _)| points_to_one(name) && *name != "XDG_RUNTIME_DIR");
    let paths = values.map(|(_, value)| value.trim_start_matches("unix://"));
    paths.filter(|value| is_path(value)).filter_map(|path| expand(path, env))
}

pub fn is_session_variable(name: &str) -> bool {
    SESSION_VARIABLES.split_whitespace().any(|it| it == name)
}

pub fn is_registry_variable(name: &str) -> bool {
    REGISTRY_VARIABLES.split_whitespace().any(|start| name.to_uppercase().starts_with(start))
}

/// The variables that are withheld from a task unless it is allowed them. A proxy's password is
/// kept, since nothing can be reached without it.
pub fn withheld<'a>(env: &'a Environment, allow: &'a [String]) -> impl Iterator<Item = &'a str> {
    let is_allowed = |name: &str| allow.iter().any(|item| item.strip_prefix('$') == Some(name));
    let is_needed =
        |name: &str| name.to_uppercase().ends_with("_PROXY") || name.starts_with("GIT_CONFIG_");
    let guarded =
        env.0.iter().filter(|(name, value)| is_secret(name, value) || is_session_variable(name));
    guarded.map(|(name, _)| &**name).filter(move |name| !is_allowed(name) && !is_needed(name))
}

/// The items of `allow` that open the sandbox. The others are commands and tools.
pub fn openings(allow: &[String]) -> impl Iterator<Item = &str> {
    allow.iter().map(String::as_str).filter(|item| item.starts_with(['/', '~', '$']))
}

/// The paths that `allow` opens. A variable that names a socket opens that too.
pub fn allowed_paths(allow: &[String], env: &Environment) -> Vec<PathBuf> {
    let path = |item: &str| match item.strip_prefix('$') {
        Some(name) => expand(env.get(name)?.trim_start_matches("unix://"), env),
        None => expand(item, env),
    };
    openings(allow).filter_map(path).collect()
}

/// Whether the text has this name as a word of its own.
pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == name)
}

/// Finds what the sandbox refused from the errors in a launch's output, as an item for `allow`.
pub struct Refusals<'a> {
    pub home: Option<&'a Path>,
    pub hidden: &'a [PathBuf],
    pub withheld: &'a [String],
}

const DENIALS: [&str; 7] =
    ["no such file", "denied", "enoent", "not found", "connect", "could not", "unable to"];
const ABSENCES: [&str; 8] =
    ["not set", "unset", "missing", "required", "unbound", "undefined", "keyerror", "must be set"];

impl Refusals<'_> {
    /// The last refusal, since a tool may have got past an earlier one.
    pub fn last_in(&self, output: &str) -> Option<String> {
        let lines = output
            .rsplit('\n')
            .flat_map(|line| Vec::from_iter(line.split("\\n")).into_iter().rev());
        lines.into_iter().find_map(|line| self.in_line(line))
    }

    fn in_line(&self, line: &str) -> Option<String> {
        let lower = line.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|it| lower.contains(it));
        let words = line.replace("unix://", " ");
        let words = words.split(|c: char| c.is_whitespace() || "'\"`‘’:,()\\".contains(c));
        let mut paths = words
            .filter(|word| word.len() > 1 && word.starts_with('/'))
            .map(|it| Path::new(it.trim_end_matches('.')));
        if says(&["read-only file system"]) {
            let path = paths.next_back()?;
            return Some(
                self.spelt(path.parent().filter(|it| it.parent().is_some()).unwrap_or(path)),
            );
        }
        let cover = |path: &Path| {
            let is_socket = (path.starts_with("/run") || path.starts_with("/var/run"))
                && lower.contains("sock");
            let hidden = self.hidden.iter().find(|hidden| path.starts_with(hidden));
            hidden.map(PathBuf::as_path).or(is_socket.then_some(path)).map(|it| self.spelt(it))
        };
        let variable =
            || self.withheld.iter().find(|name| mentions(line, name)).filter(|_| says(&ABSENCES));
        paths
            .find_map(cover)
            .filter(|_| says(&DENIALS))
            .or_else(|| Some(format!("${}", variable()?)))
    }

    fn spelt(&self, path: &Path) -> String {
        match self.home.and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) => format!("~/{}", rest.display()),
            None => path.display().to_string(),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn env(text: &str) -> Environment {
        let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
        Environment(pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn a_folder_that_is_moved_is_hidden_in_both_places() {
        let hidden = paths("$XDG_CONFIG_HOME/gh ~/.ssh", &env("HOME=/h XDG_CONFIG_HOME=/c"));
        assert_eq!(hidden, ["/c/gh", "/h/.config/gh", "/h/.ssh"].map(PathBuf::from));
    }

    #[test]
    fn allow_gives_back_a_variable_with_its_socket() {
        let env =
            env("HOME=/h A_TOKEN=a B_TOKEN=b SSH_AUTH_SOCK=/tmp/s https_proxy=http://a:b@c LANG=C");
        let allow = ["$B_TOKEN", "$SSH_AUTH_SOCK", "~/data", "npm test"].map(str::to_owned);
        assert_eq!(Vec::from_iter(withheld(&env, &allow)), ["A_TOKEN"]);
        assert_eq!(allowed_paths(&allow, &env), ["/tmp/s", "/h/data"].map(PathBuf::from));
    }

    #[test]
    fn only_an_error_names_what_was_refused() {
        let refusals = Refusals {
            home: Some(Path::new("/h")),
            hidden: &["/h/.aws".into()],
            withheld: &["A_TOKEN".into()],
        };
        for (line, expected) in [
            ("touch: cannot touch '/opt/data/x': Read-only file system", Some("/opt/data")),
            ("cat: /h/.aws/config: No such file or directory", Some("~/.aws")),
            (
                "Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is it running?",
                Some("/var/run/docker.sock"),
            ),
            ("KeyError: 'A_TOKEN'", Some("$A_TOKEN")),
            ("Reading A_TOKEN and /h/.aws/config", None),
            ("cat: /h/other: No such file or directory", None),
        ] {
            assert_eq!(refusals.last_in(line).as_deref(), expected, "{line}");
        }
    }
}
