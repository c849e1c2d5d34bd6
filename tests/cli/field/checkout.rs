//! Variables, links and commands that lead to the user's checkout lead to the worktree instead.

use reprise_testkit::Sandbox;

use super::{catches_breakage, sh};
use crate::piece::piece;

const TOOL: &str = "tools/check/run";

/// The worktrees' paths hold a space, as they do on macOS.
fn project() -> (Sandbox, String) {
    let sandbox = Sandbox::new().with_var("REPRISE_HOME", "../the data");
    sh(
        &sandbox,
        "mkdir -p tools/check; printf '#!/bin/sh\\ntrue\\n' > tools/check/run; chmod +x tools/check/run
         printf 'node_modules\\n.env\\nkey\\n' > .gitignore; git add -A; git commit -qm Tool",
    );
    let checkout = sandbox.repo().display().to_string();
    (sandbox, checkout)
}

#[test]
fn variables_lead_to_the_worktree_but_for_the_users_untracked_files() {
    for (name, value, probe) in [
        ("PATH", "REPO/tools/check:BIN", "run"),
        ("PATH", "REPO/../alias/tools/check:BIN", "run"),
        ("NODE_PATH", "/nowhere:REPO/tools", r#""${NODE_PATH#*:}/check/run""#),
        ("OPTIONS", "--require=REPO/tools/check/run", r#""${OPTIONS#*=}""#),
        ("PROJECT", "REPO", r#"[ -s "$NOTES" ] && "$PROJECT/tools/check/run""#),
        ("OLDPWD", "REPO", r#"cd "${OLDPWD:-.}" && tools/check/run"#),
    ] {
        let (sandbox, checkout) = project();
        sh(&sandbox, "ln -s repo ../alias; echo mine > notes");
        let value =
            value.replace("REPO", &checkout).replace("BIN", sandbox.bin().to_str().unwrap());
        let sandbox = sandbox.with_var(name, value).with_var("NOTES", format!("{checkout}/notes"));
        catches_breakage(&sandbox, piece(), &format!("({probe})"), TOOL);
    }
}

#[test]
fn a_program_or_package_that_is_linked_globally_is_the_worktrees() {
    let (sandbox, checkout) = project();
    sh(&sandbox, &format!("ln -s {checkout}/{TOOL} ../bin/linked"));
    catches_breakage(&sandbox, piece(), "linked", TOOL);

    let (sandbox, checkout) = project();
    sh(&sandbox, &format!("mkdir -p ~/global/@a; ln -s {checkout}/tools/check ~/global/@a/check"));
    let global = sandbox.home().join("global").display().to_string();
    let probe = r#""${NODE_PATH%%:*}/@a/check/run""#;
    catches_breakage(&sandbox.with_var("NODE_PATH", global), piece(), probe, TOOL);
}

#[test]
fn links_in_included_packages_lead_to_the_worktrees_sources() {
    for link in [
        "mkdir node_modules; ln -s ../tools/check node_modules/check",
        "mkdir node_modules; ln -s $PWD/tools/check node_modules/check",
        "mkdir node_modules; ln -s $PWD/tools/check ~/global; ln -s ../../home/global node_modules/check",
        "mkdir ~/store; ln -s $PWD/tools/check ~/store/check; ln -s ~/store node_modules",
    ] {
        let (sandbox, _) = project();
        sh(&sandbox, &format!("{link}; echo node_modules > .worktreeinclude"));
        let installing = piece().flow("setup", "touch node_modules/installed");
        catches_breakage(&sandbox, installing, "node_modules/check/run", TOOL);
        assert_eq!(sh(&sandbox, "ls node_modules/"), "check");
        assert_eq!(sandbox.landed_files("p"), [".gitignore", "README.md", "good.txt", TOOL]);
    }
}

#[test]
fn an_included_link_does_not_bring_back_a_package_that_the_commit_lacks() {
    let (sandbox, _) = project();
    sh(&sandbox, "mkdir node_modules; ln -s ../tools/check node_modules/check");
    sandbox.write(".worktreeinclude", "node_modules");
    let piece = piece().task("a", "git rm -qr tools").task("b", "[ ! -e node_modules/check ]");
    piece.needs("a").ends(&sandbox, "review: a done, b done");
}

#[test]
fn a_setup_or_gate_that_names_the_checkout_runs_on_the_worktree() {
    let (sandbox, checkout) = project();
    sandbox.write(".env", "A=1");
    let piece = piece()
        .flow("setup", format!("cp {checkout}/.env . && cd {checkout} && touch key"))
        .flow("gate", format!("[ -s .env ] && [ -e key ] && cd '{checkout}/tools' && check/run"));
    let piece = piece.writer("good").task("bad", &format!("echo false >> {TOOL}")).needs("good");
    piece.ends(&sandbox, "halted: good done, bad failed");
    assert!(!sandbox.repo().join("key").exists());
}

#[test]
fn what_cannot_be_redirected_refuses_the_start_with_its_fix() {
    let (sandbox, checkout) = project();
    sh(
        &sandbox,
        "mkdir node_modules; ln -s ../tools/check node_modules/check
         site=~/envs/work/lib/python3/site-packages; mkdir -p $site ~/.conda
         echo $PWD > $site/project.pth; echo ~/envs/work > ~/.conda/environments.txt",
    );
    for (key, command, fix) in [
        ("setup", format!("ln -s {checkout}/node_modules ."), ".worktreeinclude"),
        ("gate", "conda run -n work pytest".to_owned(), "conda activate work"),
    ] {
        let run = piece().flow(key, command).writer("a").run(&sandbox);
        let refusal = run.refused("repository_not_ready");
        assert!(refusal["hint"].as_str().unwrap().contains(fix), "{refusal}");
        assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
    }
}

#[test]
fn a_home_folder_under_git_keeps_its_tools_and_its_data_folder() {
    let (sandbox, checkout) = project();
    sh(
        &sandbox,
        "cp ~/.gitconfig .; mkdir own; printf '#!/bin/sh\\n' > own/tool; chmod +x own/tool",
    );
    let path = format!("{checkout}/own:{checkout}/tools/check:{}", sandbox.bin().display());
    let sandbox = sandbox.with_var("HOME", &checkout).with_var("PATH", path);
    let probe = "tool && [ -e ~/.gitconfig ] && reprise --version && run";
    catches_breakage(&sandbox.with_var("REPRISE_HOME", "data"), piece(), probe, TOOL);
}
