use reprise_git::Repo;

use crate::fixture::{PIECE, Project, SNAPSHOT};

/// Goes through every step, with residue that the agent commits and a tip that moves.
fn check(project: &Project) {
    project.repo.open_branch(PIECE, None).unwrap();
    let task = project.task_after("task", "touch .env; echo v2 > deps.lock");
    task.sh("echo two > a.txt; git add -A; git commit -qm All; touch new");
    let snapshot = task.snapshot(SNAPSHOT).unwrap();
    assert_eq!(project.repo.changes(&snapshot.base, SNAPSHOT).unwrap().len(), 2);
    project.land_other("echo two > b.txt");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt new");
    assert_eq!(task.remove_if_landed(), Ok(true));
}

#[test]
fn sha256_works() {
    let project = Project::blank();
    project.sh("git init -qb main --object-format=sha256");
    project.first_commit();
    check(&project);
}

/// A git older than 2.45 has only one way to store refs, and ignores the variable.
#[test]
fn the_newest_ref_storage_works() {
    let project = Project::blank();
    project.sh("GIT_DEFAULT_REF_FORMAT=reftable git init -qb main");
    project.first_commit();
    check(&project);
}

#[test]
fn a_sparse_checkout_loses_none_of_the_files_it_hides() {
    let project = Project::unopened();
    project.sh("git sparse-checkout init --cone --sparse-index; test ! -e src/lib");
    check(&project);
    assert_eq!(project.show("reprise/piece:src/lib"), "lib");
}

#[test]
fn a_shallow_clone_works() {
    let project = Project::blank();
    project.sh(r#"git init -qb main "$HOME/origin"; cd "$HOME/origin"; touch a.txt b.txt deps.lock
                  git add -A; git commit -qm One; git commit -q --allow-empty -m Two
                  git clone -q --depth=1 "file://$HOME/origin" "$CHECKOUT""#);
    check(&project);
}

#[test]
fn a_project_that_is_itself_a_linked_worktree_works() {
    let mut project = Project::unopened();
    project.sh(r#"git worktree add -q "$HOME/linked""#);
    project.repo = Repo::discover(&project.home.join("linked/src"), project.env.clone()).unwrap();
    assert_eq!(project.repo.root(), project.home.join("linked"));
    check(&project);
}

/// The file systems of macOS take only UTF-8 names.
#[cfg(target_os = "linux")]
#[test]
fn file_names_need_not_be_utf8() {
    let project = Project::new();
    let task = project.task_after("task", r#"touch "$(printf 'residue\377')""#);
    task.sh(r#"touch "$(printf 'work\377')""#);
    task.land();
    assert_eq!(project.paths_in_history(PIECE), r"work\377");
}
