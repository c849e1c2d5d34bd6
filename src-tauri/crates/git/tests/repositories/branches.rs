use std::fmt::Debug;

use reprise_core::{Code, Refusal};
use reprise_git::{Base, Repo};

use crate::fixture::{PIECE, Project};

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Refusal>, code: Code, fix: &str) {
    let refusal = result.unwrap_err();
    assert!(refusal.code == code && refusal.hint.iter().any(|h| h.contains(fix)), "{refusal:?}");
}

#[test]
fn discovery_finds_the_top_level_from_a_folder_or_file_within() {
    let project = Project::unopened();
    for inner in ["", "src", "src/lib"] {
        let repo = Repo::discover(&project.root.join(inner), project.env.clone()).unwrap();
        assert_eq!(repo.root(), project.root);
    }
}

#[test]
fn discovery_names_the_fix_for_what_is_no_checkout() {
    let project = Project::blank();
    project.sh("git init -q --bare bare");
    for (inner, fix) in [("missing", "Check the path"), ("", "git init"), ("bare", "git clone")] {
        let found = Repo::discover(&project.root.join(inner), project.env.clone());
        assert_refused(found, Code::NotARepository, fix);
    }
}

#[test]
fn git_is_looked_for_on_the_given_path_only() {
    let project = Project::unopened();
    let mut env = project.env.clone();
    env.set("PATH", project.root.to_str().unwrap());
    assert_refused(Repo::discover(&project.root, env), Code::RepositoryNotReady, "Install git");
}

#[test]
fn the_sample_repository_works_whatever_the_users_config() {
    let project = Project::blank();
    project.sh(r#"mkdir "$HOME/hooks"; printf '#!/bin/sh\nexit 1\n' > "$HOME/hooks/pre-commit"
        chmod +x "$HOME/hooks/pre-commit"; echo '*' > "$HOME/ignore"
        printf '[core]\nhooksPath=~/hooks\nexcludesFile=~/ignore\n[commit]\ngpgSign=true
[gpg]\nprogram=false\n[init]\ndefaultBranch=trunk\n' > "$HOME/.gitconfig""#);
    let files = [("docs/read.md", "Hello"), ("check", "#!/bin/sh\necho fine")];
    for _ in 0..2 {
        Repo::create(&project.root, &files, project.env.clone()).unwrap();
    }
    assert_eq!(project.sh("git rev-list --count main; ./check"), "1\nfine");
    project.repo.open_branch(PIECE, None, "here").unwrap();
    project.land_other("echo new > new");
    assert_eq!(project.paths_in_history(PIECE), "new");
}

#[test]
fn the_sample_does_not_take_over_a_folder_with_files() {
    let project = Project::blank();
    project.sh("echo mine > notes");
    let created = Repo::create(&project.root, &[("notes", "")], project.env.clone());
    assert_refused(created, Code::RepositoryNotReady, "Move");
    assert_eq!(project.sh("ls -A; cat notes"), "notes\nmine");
}

#[test]
fn the_base_is_as_given_else_the_current_branch_else_the_commit() {
    let project = Project::unopened();
    project.sh("git branch develop; git commit -q --allow-empty -m More; echo dirty > a.txt");
    let base = |name: &str| Base { name: name.into(), commit: project.commit_of(name) };
    assert_eq!(project.repo.open_branch("reprise/a", Some("develop"), "here"), Ok(base("develop")));
    assert_eq!(project.repo.open_branch("reprise/b", None, "here"), Ok(base("main")));
    project.sh("git switch -q --detach");
    assert_eq!(
        project.repo.open_branch("reprise/c", None, "here"),
        Ok(base(&project.commit_of("main")))
    );
    assert_eq!(project.commit_of("reprise/a"), project.commit_of("develop"));

    project.sh("git tag develop main");
    let branch = project.commit_of("heads/develop");
    assert_eq!(
        project.repo.open_branch("reprise/d", Some("develop"), "here").unwrap().commit,
        branch
    );
}

#[test]
fn a_start_is_refused_with_the_fix_when_the_repository_is_not_ready() {
    let project = Project::blank();
    let refused = |base, fix| {
        assert_refused(
            project.repo.open_branch(PIECE, base, "here"),
            Code::RepositoryNotReady,
            fix,
        );
    };
    project.sh("git init -qb main");
    refused(None, "git commit");
    refused(Some("main"), "git commit");
    project.first_commit();
    refused(Some("nowhere"), "Set `base`");
    refused(Some("--all"), "Set `base`");
    project.sh("git branch reprise");
    refused(None, "git branch -m reprise NEW-NAME");
    project.sh("git branch -m reprise reprise/piece/mine");
    refused(None, "git branch -m reprise/piece/mine");
    assert_eq!(project.sh("git for-each-ref refs/reprise"), "");
}

#[test]
fn a_branch_that_the_user_made_is_never_taken() {
    let project = Project::unopened();
    project.sh("git branch reprise/piece");
    assert_refused(
        project.repo.open_branch(PIECE, None, "here"),
        Code::BranchTaken,
        "another name",
    );
}

#[test]
fn our_own_branch_is_opened_again_only_while_it_holds_no_work() {
    let project = Project::new();
    project.repo.open_branch(PIECE, None, "here").unwrap();
    project.sh("git commit -q --allow-empty -m More");
    let base = project.repo.open_branch(PIECE, None, "here").unwrap();
    assert_eq!([project.commit_of(PIECE), project.commit_of("main")], [&*base.commit; 2]);

    project.land_other("echo two > a.txt");
    assert_refused(
        project.repo.open_branch(PIECE, None, "here"),
        Code::BranchTaken,
        "another name",
    );
    project.sh("git branch -qD reprise/piece");
    assert_eq!(project.repo.open_branch(PIECE, None, "here"), Ok(base));
}
