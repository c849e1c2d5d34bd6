use reprise_git::Repo;

use crate::fixture::{PIECE, Project, SNAPSHOT};

/// Goes through every step, with setup output that the agent commits and a tip that moves.
fn check(project: &Project) {
    assert_eq!(project.concerns(), "");
    project.repo.open_branch(PIECE, None, "here").unwrap();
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

    // All its refs share one lock.
    let tasks = ["a", "b", "c", "d"].map(|id| project.handle(id));
    std::thread::scope(|scope| {
        for task in &tasks {
            scope.spawn(move || {
                task.ensure().and_then(|_| task.record_setup()).unwrap();
                task.sh(r#"touch "from$(basename "$PWD")""#);
                task.land();
            });
        }
    });
    assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt from-a from-b from-c from-d new");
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

#[test]
fn work_outside_a_sparse_checkout_is_kept_and_lands() {
    for patterns in [
        "git sparse-checkout init --cone --sparse-index",
        "git sparse-checkout init --no-cone; git sparse-checkout set '/*.txt'",
        "git config core.sparseCheckout true; echo '/*.txt' > .git/info/sparse-checkout
         git read-tree -mu HEAD",
    ] {
        let project = Project::with(&format!("mkdir -p .git/info; {patterns}; test ! -e src/lib"));
        let task = project.task("task");
        task.sh("mkdir -p src docs; echo mine > src/lib; echo new > docs/new");
        assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 2, "{patterns}");
        project.land_other("mkdir -p src; echo other > src/other");
        assert_eq!(task.catch_up(), Ok(true), "{patterns}");
        task.land();
        assert_eq!(project.paths_in_history(PIECE), "docs/new src/lib src/other", "{patterns}");
        assert_eq!(project.show("reprise/piece:src/lib"), "mine");
        assert_eq!(task.remove_if_landed(), Ok(true), "{patterns}");
    }
}

#[test]
fn a_partial_clone_works_and_is_named_while_it_lacks_files() {
    let project = Project::unopened();
    project.sh(r#"git config uploadpack.allowFilter true; git switch -qc other
        echo other > src/lib; git commit -qam Other; git switch -q main; cd; mv "$CHECKOUT" origin
        git clone -q --filter=blob:none "file://$HOME/origin" "$CHECKOUT"; cd "$CHECKOUT"
        git config protocol.file.allow always; git config protocol.version 2"#);
    let concerns = project.repo.preflight(Some("origin/other"));
    assert_eq!(Vec::from_iter(concerns.iter().map(|concern| concern.code)), ["partial_clone"]);
    check(&project);
    let (commit, preparation) = ("origin/other", reprise_core::Preparation::Warm);
    let order = reprise_git::CheckoutParams { commit, stack: &[], setup: None, preparation };
    project.repo.gate_checkout(&project.home.join("other")).check_out(&order).unwrap();
    assert_eq!(project.sh("cat ~/other/src/lib"), "other");
}

#[test]
fn a_checkout_whose_git_folder_is_elsewhere_works() {
    for layout in [
        r#"git clone -q --bare origin bare; git -C bare worktree add -q "$CHECKOUT" main"#,
        r#"git clone -q --separate-git-dir=apart origin "$CHECKOUT""#,
        // As in a submodule.
        r#"git clone -q --separate-git-dir=apart origin "$CHECKOUT"
           git -C "$CHECKOUT" config core.worktree "$CHECKOUT""#,
    ] {
        let project = Project::unopened();
        project.sh(&format!(r#"cd; mv "$CHECKOUT" origin; {layout}"#));
        check(&project);
        assert_eq!(project.sh("git status --porcelain; cat a.txt"), "one", "{layout}");
    }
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
