//! The setup and gate commands that the files of a repository suggest.

mod node;
mod python;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::flow::Resolved;

/// A file, words that it must hold, the setup and the gate. The first that fits is taken.
const TOOLCHAINS: [(&str, &str, Option<&str>, &str); 11] = [
    ("Cargo.toml", "[workspace]", None, "cargo test --workspace"),
    ("Cargo.toml", "", None, "cargo test"),
    ("go.mod", "", None, "go test ./..."),
    ("Gemfile", "rspec", Some("bundle install"), "bundle exec rspec"),
    ("Gemfile", "rails", Some("bundle install"), "bundle exec rails test"),
    ("mix.exs", "", Some("mix deps.get"), "mix test"),
    ("composer.json", "phpunit", Some("composer install"), "vendor/bin/phpunit"),
    ("gradlew", "", None, "./gradlew test"),
    ("mvnw", "", None, "./mvnw test"),
    ("pom.xml", "", None, "mvn test"),
    ("Package.swift", "", None, "swift test"),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Suggestion {
    pub command: String,
    /// The file that it follows from.
    pub source: String,
}

#[derive(Debug, Default)]
pub struct Suggestions {
    pub setup: Option<Suggestion>,
    pub gate: Option<Suggestion>,
}

/// The commit that a piece would start from, and the machine that it would run on.
pub struct Repository<'a> {
    pub paths: &'a [String],
    /// It is asked only for one of `paths`.
    pub read: &'a dyn Fn(&str) -> Option<String>,
    pub has_program: &'a dyn Fn(&str) -> bool,
}

impl Repository<'_> {
    /// Only for what `settings` leave unset. An empty command is set: it turns the step off.
    pub fn suggestions(&self, settings: &Resolved) -> Suggestions {
        let is_unset = |key| settings.get(key).is_none();
        let (node, other) = (node::suggest(self), self.toolchain());
        let python = python::suggest(self, is_unset("setup"));
        // Without tests, the Python in another language's project is only a helper.
        let python = python.filter(|it| it.gate.is_some() || (node.is_none() && other.is_none()));
        let entry_point = self.own_entry_point().map(|own| match &python {
            Some(python) => suggestion(&format!("{}{}", python.prefix, own.command), &own.source),
            None => own,
        });
        let python = python.map(|it| Suggestions { setup: Some(it.setup), gate: it.gate });
        let (setups, gates): (Vec<_>, Vec<_>) =
            [other, python, node].into_iter().flatten().map(|it| (it.setup, it.gate)).unzip();
        Suggestions {
            setup: joined(setups).filter(|_| is_unset("setup")),
            gate: entry_point.or(joined(gates)).filter(|_| is_unset("gate")),
        }
    }

    fn has(&self, path: &str) -> bool {
        self.paths.iter().any(|known| known == path)
    }

    /// Empty for a file that is not there.
    fn text(&self, path: &str) -> String {
        let text = self.has(path).then(|| (self.read)(path)).flatten().unwrap_or_default();
        text.trim_start_matches('\u{feff}').to_owned()
    }

    /// The project's own test command, which is preferred to any guess.
    fn own_entry_point(&self) -> Option<Suggestion> {
        let scripts = ["scripts/test", "script/test"].into_iter().filter(|name| self.has(name));
        let runners = [("justfile", "just test"), ("Makefile", "make test")].into_iter();
        let has_target = |file| self.text(file).lines().any(|line| line.starts_with("test:"));
        let runners = runners.filter(|(file, _)| has_target(file));
        let (source, command) = scripts.map(|name| (name, name)).chain(runners).next()?;
        Some(suggestion(command, source))
    }

    fn toolchain(&self) -> Option<Suggestions> {
        let (file, _, setup, gate) = TOOLCHAINS
            .into_iter()
            .find(|(file, words, ..)| self.has(file) && self.text(file).contains(words))?;
        let setup = setup.map(|command| suggestion(command, file));
        Some(Suggestions { setup, gate: Some(suggestion(gate, file)) })
    }
}

fn joined(all: Vec<Option<Suggestion>>) -> Option<Suggestion> {
    all.into_iter().flatten().reduce(|first, second| Suggestion {
        command: format!("{} && {}", first.command, second.command),
        source: format!("{} and {}", first.source, second.source),
    })
}

fn suggestion(command: &str, source: &str) -> Suggestion {
    Suggestion { command: command.to_owned(), source: source.to_owned() }
}
