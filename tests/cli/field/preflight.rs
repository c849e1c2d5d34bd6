//! The check before the start.

use reprise_testkit::Sandbox;

use super::sh;
use crate::piece::{Piece, events, piece};

#[test]
fn what_cannot_work_refuses_the_start_with_its_fix_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    let troubles = [
        ("git branch reprise-task", "git branch -m reprise-task", "git branch -qD reprise-task"),
        ("git config commit.gpgSign true", "user.signingKey", "git config commit.gpgSign false"),
        ("mv ~/.gitconfig ~/away", "user.email", "mv ~/away ~/.gitconfig"),
        (
            "echo '* filter=lfs' > .gitattributes; git config filter.lfs.required true
             git config filter.lfs.process 'git-lfs filter-process'",
            "Install git-lfs",
            "rm .gitattributes",
        ),
    ];
    for (harm, fix, mend) in troubles {
        sh(&sandbox, harm);
        let refusal = piece().writer("a").run(&sandbox).refused("repository_not_ready");
        assert!(refusal["hint"].as_str().unwrap().contains(fix), "{refusal}");
        sh(&sandbox, mend);
        assert_eq!(sandbox.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
    }
    piece().writer("a").run(&sandbox).success();
}

#[test]
fn warnings_reach_the_events_and_those_that_last_reach_the_doctor() {
    let sandbox = Sandbox::new();
    sh(&sandbox, "git config core.hooksPath .git/hooks; echo edited > README.md; touch .env");
    piece().writer("a").run(&sandbox).success();
    let events = events(&sandbox);
    for words in ["hooks would not run", "your changes to README.md", "will lack .env"] {
        assert!(events.contains(words), "`{words}` is missing from\n{events}");
    }
    let doctor = sandbox.reprise(&["doctor", "--json"]).success().json();
    let checks = doctor["checks"].as_array().unwrap();
    let check = checks.iter().find(|check| check["name"] == "Repository repo").unwrap();
    assert!(check["level"] == "warning" && check["detail"].to_string().contains("hooksPath"));

    piece().named("q").flow("setup", "true").writer("a").run(&sandbox).success();
    let with_setup = sandbox.reprise(&["events", "q", "--json"]).success();
    assert!(with_setup.stdout.contains("README.md") && !with_setup.stdout.contains(".env"));
}

#[test]
fn a_piece_with_no_gate_says_so_at_its_start() {
    let sandbox = Sandbox::new();
    let said = |name, piece: Piece, more: &[&str]| {
        let file = sandbox.piece_file(name, &piece.toml());
        let run = sandbox.reprise(&[&["run", &file], more].concat()).success();
        (run.stdout + &run.stderr).matches("This piece has no gate").count()
    };
    assert_eq!(said("p", piece().writer("a"), &[]), 1);
    assert!(events(&sandbox).contains("has no gate"));
    assert_eq!(said("q", piece().writer("a"), &["--detach"]), 1);
    assert_eq!(said("r", piece().flow("gate", "true").writer("a"), &[]), 0);
    assert_eq!(said("s", piece().writer("a").with("gate", "true"), &[]), 0);
}
