//! The setup and gate commands that the files at the top of a repository suggest. Nothing is run.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use reprise_api::Suggestion;
use serde_json::Value;

const MOST_READ: u64 = 256 * 1024;

/// A lock file, its package manager, and the install that leaves the lock file alone.
const NODE_MANAGERS: [(&str, &str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm", "npm ci"),
];

/// A file, words that it must hold, the setup and the gate. The first that fits is taken.
const TOOLCHAINS: [(&str, &str, Option<&str>, &str); 15] = [
    ("Cargo.toml", "[workspace]", None, "cargo test --workspace"),
    ("Cargo.toml", "", None, "cargo test"),
    ("go.mod", "", None, "go test ./..."),
    ("uv.lock", "pytest", Some("uv sync --frozen"), "uv run pytest"),
    ("poetry.lock", "pytest", Some("poetry install"), "poetry run pytest"),
    ("pyproject.toml", "pytest", None, "python3 -m pytest"),
    ("pytest.ini", "", None, "python3 -m pytest"),
    ("Gemfile", "rspec", Some("bundle install"), "bundle exec rspec"),
    ("Gemfile", "rails", Some("bundle install"), "bundle exec rails test"),
    ("mix.exs", "", Some("mix deps.get"), "mix test"),
    ("composer.json", "phpunit", Some("composer install"), "vendor/bin/phpunit"),
    ("gradlew", "", None, "./gradlew test"),
    ("mvnw", "", None, "./mvnw test"),
    ("pom.xml", "", None, "mvn test"),
    ("Package.swift", "", None, "swift test"),
];

#[derive(Debug, Default)]
pub struct Suggestions {
    pub setup: Option<Suggestion>,
    pub gate: Option<Suggestion>,
}

pub fn suggested(root: &Path) -> Suggestions {
    from_files(&|name| {
        let (path, mut bytes) = (Some(root.join(name)).filter(|path| path.is_file())?, Vec::new());
        File::open(path).ok()?.take(MOST_READ).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    })
}

type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

fn from_files(read: Files) -> Suggestions {
    let (node, other) = (node(read).unwrap_or_default(), toolchain(read).unwrap_or_default());
    Suggestions {
        setup: both(other.setup, node.setup),
        gate: own_entry_point(read).or(both(other.gate, node.gate)),
    }
}

/// A project that says how it is tested knows best.
fn own_entry_point(read: Files) -> Option<Suggestion> {
    let scripts = ["scripts/test", "script/test"].into_iter().filter(|name| read(name).is_some());
    let runners = [("justfile", "just test"), ("Makefile", "make test")].into_iter();
    let has_target = |text: String| text.lines().any(|line| line.starts_with("test:"));
    let runners = runners.filter(|(file, _)| read(file).is_some_and(has_target));
    let (source, command) = scripts.map(|name| (name, name)).chain(runners).next()?;
    Some(suggestion(command, source))
}

fn toolchain(read: Files) -> Option<Suggestions> {
    let (file, _, setup, gate) = TOOLCHAINS
        .into_iter()
        .find(|(file, words, ..)| read(file).is_some_and(|text| text.contains(words)))?;
    let setup = setup.map(|command| suggestion(command, file));
    Some(Suggestions { setup, gate: Some(suggestion(gate, file)) })
}

fn node(read: Files) -> Option<Suggestions> {
    let text = read("package.json")?;
    let package: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    let locked = NODE_MANAGERS.into_iter().find(|(lock, ..)| read(lock).is_some());
    let (source, manager, install) =
        locked.unwrap_or(("package.json", "npm", "npm install --no-package-lock"));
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

fn both(first: Option<Suggestion>, second: Option<Suggestion>) -> Option<Suggestion> {
    first.into_iter().chain(second).reduce(|first, second| Suggestion {
        command: format!("{} && {}", first.command, second.command),
        source: format!("{} and {}", first.source, second.source),
    })
}

fn suggestion(command: &str, source: &str) -> Suggestion {
    Suggestion { command: command.to_owned(), source: source.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(files: &[(&str, &str)]) -> [String; 2] {
        let read = |name: &str| Some(files.iter().find(|file| file.0 == name)?.1.to_owned());
        let Suggestions { setup, gate } = from_files(&read);
        [setup, gate].map(|found| found.map(|found| found.command).unwrap_or_default())
    }

    #[test]
    fn the_files_of_a_repository_suggest_its_commands() {
        let tested = ("package.json", "\u{feff}{\"scripts\": {\"test\": \"vitest\"}}");
        let untested = ("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#);
        let (npm, cargo) = (("package-lock.json", ""), ("Cargo.toml", "[package]"));
        assert_eq!(commands(&[]), ["", ""]);
        assert_eq!(commands(&[("package.json", "{broken")]), ["", ""]);
        assert_eq!(commands(&[untested, npm]), ["npm ci", ""]);
        assert_eq!(commands(&[tested, ("yarn.lock", "")])[1], "yarn run test");
        assert_eq!(commands(&[tested, npm, cargo]), ["npm ci", "cargo test && npm run test"]);
        assert_eq!(commands(&[("uv.lock", "pytest")]), ["uv sync --frozen", "uv run pytest"]);
        assert_eq!(commands(&[cargo, ("Makefile", "all:\ntest: all\n")]), ["", "make test"]);
        assert_eq!(commands(&[cargo, ("Makefile", "all:\n")]), ["", "cargo test"]);
    }
}
