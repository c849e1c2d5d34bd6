//! The commands of a Python project. Each setup makes an environment in the worktree.

use toml::{Table, Value};

use super::{Repository, Suggestion, suggestion};
use crate::relocation::shell_word;

const MANIFESTS: [&str; 6] =
    ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "tox.ini", "pytest.ini"];
/// What projects call the dependencies of their tests, the narrower names first.
const SET_NAMES: [&[&str]; 2] = [&["test", "tests", "testing"], &["dev", "develop", "development"]];

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const BIN: &str = if cfg!(windows) { ".venv/Scripts" } else { ".venv/bin" };

pub struct Python {
    pub setup: Suggestion,
    pub gate: Option<Suggestion>,
    /// Put before a command, it runs that in the environment.
    pub prefix: String,
}

struct Project<'a> {
    repository: &'a Repository<'a>,
    pyproject: Value,
}

/// The gate can rely on the suggested setup's `.venv` only if that setup `is_adopted`.
pub fn suggest(repository: &Repository, is_adopted: bool) -> Option<Python> {
    let manifest = MANIFESTS.into_iter().find(|name| repository.has(name))?;
    let pyproject = repository.text("pyproject.toml").parse::<Table>().unwrap_or_default();
    let project = Project { repository, pyproject: Value::Table(pyproject) };
    let uses = |lock, program| repository.has(lock) && (repository.has_program)(program);
    let (source, setup, prefix, python) = if uses("uv.lock", "uv") {
        let with = if project.is_locked("uv.lock") { "" } else { "--with pytest " };
        let prefix = format!("uv run --frozen {with}");
        ("uv.lock", project.uv(), prefix.clone(), format!("{prefix}python"))
    } else {
        let (source, install, run) = match uses("poetry.lock", "poetry") {
            true => ("poetry.lock", project.poetry(), "poetry run "),
            false => (manifest, project.pip(), ""),
        };
        let (prefix, python) = match is_adopted {
            true => (format!(". {BIN}/activate && "), format!("{BIN}/python")),
            false => (run.to_owned(), format!("{run}{PYTHON}")),
        };
        (source, format!("{} && {install}", project.new_environment()), prefix, python)
    };
    let gate = project.tests().map(|tests| suggestion(&format!("{python} {tests}"), source));
    Some(Python { setup: suggestion(&setup, source), gate, prefix })
}

impl Project<'_> {
    /// Python's arguments for running the tests. pytest fails if it finds none.
    fn tests(&self) -> Option<&'static str> {
        let repository = self.repository;
        let mentions_pytest = MANIFESTS.iter().any(|name| repository.text(name).contains("pytest"));
        let mut names = repository.paths.iter().filter_map(|path| path.rsplit('/').next());
        let is_test = |name: &str| {
            name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
        };
        if repository.has("manage.py") && !mentions_pytest {
            return Some("manage.py test");
        }
        let has_own_pattern =
            || MANIFESTS.iter().any(|it| repository.text(it).contains("python_files"));
        (names.any(is_test) || has_own_pattern()).then_some("-m pytest")
    }

    /// The environment is made afresh, so that a dependency which the project has dropped is gone.
    fn new_environment(&self) -> String {
        let rules = self.repository.text(".gitignore");
        let is_ignored = rules.lines().any(|rule| rule.trim().trim_matches(['/', '*']) == ".venv");
        let ignore = if is_ignored { "" } else { " && echo '*' > .venv/.gitignore" };
        format!("rm -rf .venv && {PYTHON} -m venv .venv{ignore}")
    }

    fn uv(&self) -> String {
        let options = self.first_sets(|name| {
            let group = self.at(&["dependency-groups", name]).map(|_| format!(" --group {name}"));
            group
                .into_iter()
                .chain(self.has_extra(name).then(|| format!(" --extra {name}")))
                .collect()
        });
        format!("uv sync --frozen{}", options.concat())
    }

    /// Poetry installs into the active environment.
    fn poetry(&self) -> String {
        let options = self.first_sets(|name| {
            let group =
                self.at(&["tool", "poetry", "group", name]).map(|_| format!(" --with {name}"));
            group
                .into_iter()
                .chain(self.has_extra(name).then(|| format!(" --extras {name}")))
                .collect()
        });
        let pytest = if self.is_locked("poetry.lock") { "" } else { " && pip install pytest" };
        format!(". {BIN}/activate && poetry install{}{pytest}", options.concat())
    }

    fn pip(&self) -> String {
        let is_package = self.is_package();
        let offers = |name: &str| {
            (is_package && self.has_extra(name))
                || self.at(&["dependency-groups", name]).is_some()
                || !self.requirements(name).is_empty()
                || !self.poetry_group(name).is_empty()
        };
        let tox = self.tox_dependencies();
        let mut sets = self.first_sets(|name| Vec::from_iter(offers(name).then_some(name)));
        // What tox installs is nearer to the tests than all that a developer needs.
        if !tox.is_empty() {
            sets.retain(|name| SET_NAMES[0].contains(name));
        }

        let mut files = Vec::from_iter(
            self.repository.has("requirements.txt").then(|| "requirements.txt".to_owned()),
        );
        files.extend(sets.iter().flat_map(|name| self.requirements(name)));
        let mut words = Vec::new();
        if is_package {
            let extras: Vec<_> = sets.iter().copied().filter(|it| self.has_extra(it)).collect();
            let extras =
                if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
            words.extend(["-e".to_owned(), format!(".{extras}")]);
        } else {
            let listed = self.at(&["project", "dependencies"]).and_then(Value::as_array);
            words.extend(listed.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned));
        }
        let groups = sets.iter().filter(|name| self.at(&["dependency-groups", name]).is_some());
        words.extend(groups.flat_map(|name| ["--group", name].map(str::to_owned)));
        words.extend(sets.iter().flat_map(|name| self.poetry_group(name)));
        if sets.is_empty() {
            words.extend(tox);
        }
        if !words.iter().any(|word| word == "pytest") {
            words.push("pytest".to_owned());
        }

        let mut installs = Vec::new();
        // pip reads dependency groups since 25.1, and a new environment may come with an older one.
        if words.iter().any(|word| word == "--group") {
            installs.push(vec!["pip>=25.1".to_owned()]);
        }
        // A file with hashes allows nothing beside it that has none.
        installs.push(files.into_iter().flat_map(|file| ["-r".to_owned(), file]).collect());
        installs.push(words);
        let commands = installs.iter().filter(|words| !words.is_empty()).map(|words| {
            let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
            format!("{BIN}/python -m pip install {}", words.join(" "))
        });
        commands.collect::<Vec<_>>().join(" && ")
    }

    /// What `found` gives for the narrowest of [`SET_NAMES`] for which it gives anything.
    fn first_sets<T>(&self, found: impl Fn(&'static str) -> Vec<T>) -> Vec<T> {
        let all =
            |names: &[&'static str]| names.iter().flat_map(|it| found(it)).collect::<Vec<_>>();
        SET_NAMES.into_iter().map(all).find(|all| !all.is_empty()).unwrap_or_default()
    }

    fn at(&self, keys: &[&str]) -> Option<&Value> {
        keys.iter().try_fold(&self.pyproject, |table, key| table.get(key))
    }

    fn is_locked(&self, lock: &str) -> bool {
        self.repository.text(lock).contains("name = \"pytest\"")
    }

    /// Whether pip can install it. An application may only list its dependencies.
    fn is_package(&self) -> bool {
        let name = self.at(&["project", "name"]).and_then(Value::as_str);
        let has_code = |name: &str| {
            let starts = ["src/".to_owned(), format!("{}/", name.replace('-', "_"))];
            self.repository.paths.iter().any(|path| starts.iter().any(|it| path.starts_with(it)))
        };
        let is_built = self.at(&["build-system"]).is_some() || self.repository.has("setup.py");
        let is_declined =
            self.at(&["tool", "poetry", "package-mode"]) == Some(&Value::Boolean(false));
        (is_built || name.is_some_and(has_code)) && !is_declined
    }

    fn has_extra(&self, name: &str) -> bool {
        let script = self.repository.text("setup.py").replace([' ', '\n'], "").replace('"', "'");
        let keys = [format!("'{name}':"), format!("({name}="), format!(",{name}=")];
        self.at(&["project", "optional-dependencies", name]).is_some()
            || self.at(&["tool", "poetry", "extras", name]).is_some()
            || !ini(&self.repository.text("setup.cfg"), "options.extras_require", name).is_empty()
            || (script.contains("extras_require") && keys.iter().any(|key| script.contains(key)))
    }

    fn requirements(&self, name: &str) -> Vec<String> {
        let mut files =
            vec![format!("requirements/{name}.txt"), format!("{name}/requirements.txt")];
        for joint in ['-', '_'] {
            files.push(format!("requirements{joint}{name}.txt"));
            files.push(format!("{name}{joint}requirements.txt"));
        }
        files.retain(|file| self.repository.has(file));
        files
    }

    /// Only the names, since pip does not read Poetry's constraints.
    fn poetry_group(&self, name: &str) -> Vec<String> {
        let group = self.at(&["tool", "poetry", "group", name, "dependencies"]);
        let group = group.or(self.at(&["tool", "poetry", &format!("{name}-dependencies")]));
        group.and_then(Value::as_table).into_iter().flat_map(Table::keys).cloned().collect()
    }

    /// As pip's arguments, less those that hold for only some of tox's environments.
    fn tox_dependencies(&self) -> Vec<String> {
        let lines = ini(&self.repository.text("tox.ini"), "testenv", "deps").into_iter();
        let lines = lines.map(|line| line.replace("{toxinidir}/", ""));
        let words = |line: String| match line.strip_prefix("-r") {
            Some(file) => vec!["-r".to_owned(), file.trim().to_owned()],
            None if line.starts_with('-') => Vec::new(),
            None => vec![line],
        };
        lines.filter(|line| !line.contains([':', '{'])).flat_map(words).collect()
    }
}

/// The lines of one value in an INI file, without comments.
fn ini(text: &str, section: &str, key: &str) -> Vec<String> {
    let heading = format!("[{section}]");
    let lines = text.lines().skip_while(|line| line.trim() != heading).skip(1);
    let mut lines = lines.take_while(|line| !line.starts_with('['));
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix('='));
    let further = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '#']));
    let values = first.into_iter().chain(further).filter_map(|line| line.split('#').next());
    values.map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}
