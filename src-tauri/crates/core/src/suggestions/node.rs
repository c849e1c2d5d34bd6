//! The commands of a Node package.

use serde_json::Value;

use super::{Repository, Suggestions, suggestion};

/// A lock file, its package manager, and the install that leaves the lock file alone.
const MANAGERS: [(&str, &str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
    ("npm-shrinkwrap.json", "npm", "npm ci"),
];

pub fn suggest(repository: &Repository) -> Option<Suggestions> {
    let package: Value = serde_json::from_str(&repository.text("package.json")).ok()?;
    let (source, manager, install) = match MANAGERS.into_iter().find(|it| repository.has(it.0)) {
        // Yarn 2 renamed the flag.
        Some((lock, "yarn", _)) if repository.has(".yarnrc.yml") => {
            (lock, "yarn", "yarn install --immutable")
        }
        Some(locked) => locked,
        None if repository.has("pnpm-workspace.yaml") => {
            ("package.json", "pnpm", "pnpm install --no-lockfile")
        }
        None => ("package.json", "npm", "npm install --no-package-lock"),
    };
    // `npm init` leaves a test script that only fails.
    let is_real = |name: &&str| {
        package["scripts"][*name].as_str().is_some_and(|run| !run.contains("no test specified"))
    };
    let script = ["test", "check", "build"].into_iter().find(is_real);
    Some(Suggestions {
        setup: Some(suggestion(install, source)),
        gate: script.map(|name| suggestion(&format!("{manager} run {name}"), "package.json")),
    })
}
