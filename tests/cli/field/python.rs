//! A Python project that is installed from the user's checkout is tested as the commit has it.

use std::path::Path;
use std::process::Command;

use reprise_testkit::{Run, Sandbox};

use super::{catches_breakage, sh};
use crate::piece::{expect_failure, piece};

const SOURCE: &str = "src/ledger/__init__.py";
const IMPORT: &str = "python3 -B -c 'import ledger'";
const INCLUDE: &str = "echo .venv > .worktreeinclude";

/// Each writes what one installer does into `$site`.
const PATH_FILE: &str = "echo $PWD/src > $site/ledger.pth";
const EGG_LINK: &str = "echo $PWD/src | tee $site/ledger.egg-link > $site/easy-install.pth";
const FINDER: &str = r#"echo 'import __editable___ledger_finder' > $site/__editable__.ledger.pth
cat > $site/__editable___ledger_finder.py <<END
import sys, importlib.util
MAPPING = {'ledger': '$PWD/src/ledger'}
class Finder:
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
END"#;
const COPY: &str = r#"cp -R src/ledger $site; mkdir $site/ledger-1.dist-info
echo "{\"dir_info\": {}, \"url\": \"file://$PWD\"}" > $site/ledger-1.dist-info/direct_url.json"#;

/// It lets real pip install the project with no network.
const BACKEND: &str = r#"import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "ledger-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("ledger.pth", os.path.abspath("src") + "\n")
        wheel.writestr("ledger-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: ledger\nVersion: 1\n")
        wheel.writestr("ledger-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("ledger-1.dist-info/entry_points.txt", "[console_scripts]\nledger = ledger:main\n")
        wheel.writestr("ledger-1.dist-info/RECORD", "")
    return name
"#;

/// The worktrees' paths hold a space, as they do on macOS.
fn project() -> Sandbox {
    // The machine's `python3` may be a shim, or an environment's.
    let ask = "import os, sys; print(os.path.realpath(sys.executable))";
    let python = Run::of(Command::new("python3").args(["-c", ask])).success().stdout;
    let sandbox = Sandbox::new().with_program("python3", Path::new(python.trim()));
    sandbox.commit(".gitignore", ".venv\n__pycache__\n");
    sandbox.commit(SOURCE, "import dependency\ndef main(): pass\n");
    sandbox.with_var("REPRISE_HOME", "../the data")
}

/// Makes an environment with the project's dependency, and a script `check` that imports the project.
fn make_environment(sandbox: &Sandbox, folder: &str, install: &str) {
    sh(
        sandbox,
        &format!(
            r#"python3 -m venv --without-pip {folder}; site=$(echo {folder}/lib/*/site-packages)
               printf '#!%s/bin/python\nimport ledger\n' $(cd {folder}; pwd) > {folder}/bin/check
               chmod +x {folder}/bin/check; touch $site/dependency.py; {install}"#
        ),
    );
}

fn activate(sandbox: Sandbox, folder: &str) -> Sandbox {
    let folder = sh(&sandbox, &format!("cd {folder}; pwd"));
    let path = format!("{folder}/bin:{}", sandbox.bin().display());
    sandbox.with_var("VIRTUAL_ENV", folder).with_var("PATH", path)
}

#[test]
fn an_active_environment_gives_the_worktrees_code_however_it_was_installed() {
    for (folder, install, probe) in [
        (".venv", PATH_FILE, IMPORT),
        (".venv", FINDER, "check"),
        ("~/env", EGG_LINK, "check"),
        ("~/env", COPY, IMPORT),
    ] {
        let sandbox = project();
        make_environment(&sandbox, folder, install);
        catches_breakage(&activate(sandbox, folder), piece(), probe, SOURCE);
    }
}

#[test]
fn so_does_a_flat_layout() {
    let sandbox = project();
    sh(&sandbox, "git mv src/ledger .; git commit -qm Flat");
    make_environment(&sandbox, ".venv", "echo $PWD > $site/ledger.pth");
    catches_breakage(&activate(sandbox, ".venv"), piece(), "check", "ledger/__init__.py");
}

#[test]
fn so_do_the_users_site_and_a_search_path() {
    let sandbox = project();
    let site = "site=$(python3 -m site --user-site); mkdir -p $site; touch $site/dependency.py";
    let script = r"mkdir ~/.local/bin; printf '#!%s\nimport ledger\n' $(command -v python3) > ~/.local/bin/check";
    sh(&sandbox, &format!("{site}; {script}; chmod +x ~/.local/bin/check; {PATH_FILE}"));
    let path = format!("{}/.local/bin:{}", sandbox.home().display(), sandbox.bin().display());
    catches_breakage(&sandbox.with_var("PATH", path), piece(), "check", SOURCE);

    let sandbox = project();
    sh(&sandbox, site);
    let sources = sandbox.repo().join("src").display().to_string();
    catches_breakage(&sandbox.with_var("PYTHONPATH", sources), piece(), IMPORT, SOURCE);
}

#[test]
fn so_does_a_tool_in_an_environment_of_its_own() {
    let sandbox = project();
    make_environment(&sandbox, "~/pipx", PATH_FILE);
    sh(&sandbox, "ln -s ~/pipx/bin/check ../bin");
    catches_breakage(&sandbox, piece(), "check", SOURCE);
}

#[test]
fn so_does_an_included_environment() {
    let activating = format!("(. .venv/bin/activate && {IMPORT})");
    for (folder, install, probe) in [
        (".venv", PATH_FILE, &*activating),
        (".venv", FINDER, ".venv/bin/check"),
        ("~/env", &format!("{EGG_LINK}; ln -s ~/env .venv"), ".venv/bin/check"),
    ] {
        let sandbox = project();
        make_environment(&sandbox, folder, &format!("{INCLUDE}; {install}"));
        let installing = piece().flow("setup", "touch .venv/installed");
        catches_breakage(&sandbox, installing, probe, SOURCE);
        assert!(!sandbox.repo().join(".venv/installed").exists());
    }
}

#[test]
fn so_does_an_environment_that_setup_or_the_gate_names() {
    for (setup, gate) in [
        ("true", format!(". ~/env/bin/activate && {IMPORT}")),
        ("ln -sfn $HOME/env .venv", ".venv/bin/check".to_owned()),
    ] {
        let sandbox = project();
        make_environment(&sandbox, "~/env", PATH_FILE);
        let piece = piece().flow("setup", setup).flow("gate", gate).writer("good");
        let piece = piece.task("bad", &format!("echo 'broken(' > {SOURCE}")).needs("good");
        piece.ends(&sandbox, "halted: good done, bad failed");
        expect_failure(&sandbox, "bad", Some("gate_failed"), &[]);
    }
}

#[test]
fn a_gate_does_not_run_on_an_environment_that_setup_took_unseen() {
    let sandbox = project();
    make_environment(&sandbox, "~/env", PATH_FILE);
    let piece = piece().flow("setup", "from=env; ln -sfn $HOME/$from .venv");
    piece.flow("gate", ".venv/bin/check").writer("a").run(&sandbox).exits(1);
    expect_failure(
        &sandbox,
        "a",
        Some("setup_failed"),
        &["would test your checkout", "python3 -m venv .venv"],
    );
}

#[test]
fn a_setup_that_installs_the_project_leaves_the_users_environment_as_it_is() {
    let sandbox = project().with_var("PIP_NO_INDEX", "1").with_var("PYTHONDONTWRITEBYTECODE", "1");
    sandbox.commit("backend.py", BACKEND);
    let build = "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n";
    sandbox.commit("pyproject.toml", build);
    sh(
        &sandbox,
        "python3 -m venv .venv; .venv/bin/pip install -e .
         touch $(echo .venv/lib/*/site-packages)/dependency.py",
    );
    let sandbox = activate(sandbox, ".venv");
    let look = || sh(&sandbox, "ls -R .venv; cat .venv/bin/ledger .venv/lib/*/site-packages/*.pth");
    let before = look();
    catches_breakage(&sandbox, piece().flow("setup", "pip install -e ."), "ledger", SOURCE);
    assert_eq!(look(), before);
}
