use super::*;
use crate::flow::{Layer, Scope, Value};

type Files<'a> = &'a [(&'a str, &'a str)];

fn suggested(files: Files, programs: &str, set: &[(&str, &str)]) -> [String; 2] {
    let paths: Vec<_> = files.iter().map(|file| file.0.to_owned()).collect();
    let read = |name: &str| Some(files.iter().find(|file| file.0 == name)?.1.to_owned());
    let repository =
        Repository { paths: &paths, read: &read, has_program: &|name| programs.contains(name) };
    let set = set.iter().map(|(key, text)| ((*key).to_owned(), Value::Text((*text).to_owned())));
    let settings = Resolved::from_layers(&[(Scope::Project, &Layer(set.collect()))]);
    let Suggestions { setup, gate } = repository.suggestions(&settings);
    [setup, gate].map(|found| found.map(|found| found.command).unwrap_or_default())
}

fn commands(files: Files) -> [String; 2] {
    suggested(files, "", &[])
}

const TESTED: (&str, &str) = ("package.json", "\u{feff}{\"scripts\": {\"test\": \"vitest\"}}");

#[test]
fn the_files_of_a_repository_suggest_its_commands() {
    let untested = ("package.json", r#"{"scripts": {"test": "echo no test specified"}}"#);
    let (npm, cargo) = (("package-lock.json", ""), ("Cargo.toml", "[package]"));
    assert_eq!(commands(&[]), ["", ""]);
    assert_eq!(commands(&[("package.json", "{broken")]), ["", ""]);
    assert_eq!(commands(&[untested, npm]), ["npm ci", ""]);
    assert_eq!(
        commands(&[TESTED, ("yarn.lock", ""), (".yarnrc.yml", "")]),
        ["yarn install --immutable", "yarn run test"]
    );
    assert_eq!(commands(&[TESTED, npm, cargo]), ["npm ci", "cargo test && npm run test"]);
    assert_eq!(commands(&[cargo, ("Makefile", "all:\ntest: all\n")]), ["", "make test"]);
    assert_eq!(commands(&[cargo, ("Makefile", "all:\n")]), ["", "cargo test"]);
    assert_eq!(commands(&[cargo, ("pyproject.toml", "[tool.ruff]")]), ["", "cargo test"]);
}

#[test]
fn a_command_that_is_set_wins_even_if_it_is_empty() {
    let files = [TESTED, ("package-lock.json", "")];
    assert_eq!(suggested(&files, "", &[("gate", "")]), ["npm ci", ""]);
    assert_eq!(suggested(&files, "", &[("setup", "make")]), ["", "npm run test"]);
}

#[cfg(unix)]
mod python {
    use super::*;

    const USUAL: [(&str, &str); 2] = [("tests/test_a.py", ""), (".gitignore", "/.venv/\n")];
    const NEW: &str = "rm -rf .venv && python3 -m venv .venv && ";
    const GROUPS: &str = "[build-system]\n[dependency-groups]\ndev = ['ruff']\ntests = ['pytest']";
    const POETRY: &str = "[build-system]\n[tool.poetry.group.test.dependencies]\nfreezegun = '^1'";

    #[test]
    fn pip_installs_the_project_what_its_tests_need_and_pytest() {
        let extras = "[build-system]\n[project.optional-dependencies]\ntest = []\ndev = []";
        let tox = "[testenv]\ndeps =\n  mock>=4 # why\n  py27: six\n  -r{toxinidir}/ci.txt\nx = 1";
        let config = "[options.extras_require]\ntesting =\n  mock\n";
        let cases: [(Files, &str); 9] = [
            (&[("pyproject.toml", extras)], "-e '.[test]' pytest"),
            (&[("pyproject.toml", GROUPS)], "'pip>=25.1'; -e . --group tests pytest"),
            (&[("pyproject.toml", POETRY), ("poetry.lock", "")], "-e . freezegun pytest"),
            (&[("pyproject.toml", "[project]\ndependencies = ['a>1']")], "'a>1' pytest"),
            (&[("setup.py", "setup(extras_require={\"dev\": []})")], "-e '.[dev]' pytest"),
            (&[("setup.py", ""), ("setup.cfg", config)], "-e '.[testing]' pytest"),
            (&[("setup.py", ""), ("tox.ini", tox)], "-e . 'mock>=4' -r ci.txt pytest"),
            (
                &[("setup.py", ""), ("requirements/tests.txt", ""), ("requirements/dev.txt", "")],
                "-r requirements/tests.txt; -e . pytest",
            ),
            (
                &[("requirements.txt", ""), ("requirements-dev.txt", "")],
                "-r requirements.txt -r requirements-dev.txt; pytest",
            ),
        ];
        for (files, installs) in cases {
            let pip = ".venv/bin/python -m pip install ";
            let setup = format!("{NEW}{pip}{}", installs.replace("; ", &format!(" && {pip}")));
            assert_eq!(commands(&[files, &USUAL].concat()), [&setup, ".venv/bin/python -m pytest"]);
        }
    }

    #[test]
    fn uv_and_poetry_are_used_where_they_are_installed() {
        let with = |files: Files| suggested(&[files, &USUAL].concat(), "uv poetry", &[]);
        assert_eq!(
            with(&[("pyproject.toml", GROUPS), ("uv.lock", "name = \"pytest\"")]),
            ["uv sync --frozen --group tests", "uv run --frozen python -m pytest"]
        );
        assert_eq!(
            with(&[("pyproject.toml", ""), ("uv.lock", "")])[1],
            "uv run --frozen --with pytest python -m pytest"
        );
        assert_eq!(
            with(&[("pyproject.toml", POETRY), ("poetry.lock", "")])[0],
            format!(
                "{NEW}. .venv/bin/activate && poetry install --with test && pip install pytest"
            )
        );
    }

    #[test]
    fn the_gate_runs_in_the_environment_that_setup_makes() {
        let files = [("setup.py", ""), USUAL[0], ("Makefile", "test:\n\tpytest")];
        assert_eq!(commands(&files)[1], ". .venv/bin/activate && make test");
        assert!(commands(&files)[0].contains("echo '*' > .venv/.gitignore"));
        assert_eq!(suggested(&files[..2], "", &[("setup", "")]), ["", "python3 -m pytest"]);
        assert_eq!(commands(&files[..1])[1], "", "pytest fails without tests");
    }
}
