//! A landing gives the same result with libgit2 as with git alone, and starts few processes.

use std::fs;

use reprise_core::FailureKind::HostBlock;
use reprise_core::flow::Leftovers;
use reprise_git::{Landing, Repo, Spares};

use crate::fixture::{PIECE, Project, RECEIPT, SNAPSHOT, assert_fails};

const WORK: [&str; 13] = [
    "",
    "echo two > a.txt; echo new > new; rm b.txt",
    "echo two > a.txt; git commit -qam Own; echo left > b.txt",
    "echo staged > a.txt; git add a.txt; echo one > a.txt",
    "rm -r src; echo file > src; mkdir -p a/b; echo deep > a/b/c; echo near > a.b; chmod +x b.txt",
    "rm a.txt; ln -s b.txt a.txt; git mv src/lib src.lib",
    "printf '<<<<<<< ours\\n' > a.txt",
    "echo secret > .env; git add -f .env; echo two > a.txt; git commit -qam Residue",
    r#"echo mine.py >> "$CHECKOUT/.git/info/exclude"; echo mine > mine.py; echo two > a.txt"#,
    "git update-index --assume-unchanged b.txt; echo two | tee a.txt > b.txt",
    "echo more >> deps.lock",
    "git switch -qd; echo two > a.txt; git commit -qam Trip; git switch -q -",
    r#"printf '#!/bin/sh\necho litter > litter\n' > "$CHECKOUT/.git/hooks/post-commit"
       chmod +x "$CHECKOUT/.git/hooks/post-commit"; echo two > a.txt"#,
];

/// What a person could see once the work is ready for the gate.
fn outcome(work: &str, leftovers: Leftovers, with_libgit2: bool) -> String {
    let project = Project::new();
    let task = project.task_after("task", "echo key > .env; echo v2 > deps.lock");
    task.before_launch().unwrap();
    task.sh(work);
    if !with_libgit2 {
        // libgit2 refuses this, and git takes no notice.
        project.sh("git config core.repositoryFormatVersion 1; git config extensions.noop-v1 true");
    }
    let snapshot = task.after_launch(SNAPSHOT).map(|(taken, _)| (taken.commits, taken.edits));
    let sealed = task.seal("Leftovers", leftovers, None);
    let rebased = sealed.as_ref().ok().map(|_| task.rebase().map(drop));
    let remarks: Vec<_> = task.take_remarks().iter().map(String::len).collect();
    let history = task.sh("git log --format='%s %T'");
    format!("{snapshot:?}\n{sealed:?}\n{rebased:?}\n{remarks:?}\n{history}\n{}", task.status())
}

#[test]
fn libgit2_changes_no_outcome() {
    let parked = WORK[..4].iter().map(|work| (work, Leftovers::Park));
    for (work, leftovers) in WORK.iter().map(|work| (work, Leftovers::Commit)).chain(parked) {
        assert_eq!(outcome(work, leftovers, true), outcome(work, leftovers, false), "{work}");
    }
}

#[test]
fn an_edit_made_after_the_snapshot_lands() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt");
    task.after_launch(SNAPSHOT).unwrap();
    task.sh("echo three > a.txt");
    task.land();
    assert_eq!(project.show(&format!("{PIECE}:a.txt")), "three");
}

#[test]
fn the_index_lock_of_an_engine_that_died_blocks_nothing_and_that_of_git_is_respected() {
    let project = Project::new();
    let task = project.task("task");
    let finish_launch = |work| {
        task.sh(work);
        task.after_launch(SNAPSHOT).unwrap();
        task.seal("", Leftovers::Commit, None)
    };
    finish_launch("echo two > a.txt").unwrap();
    let died_locking =
        r#"echo 'Reprise is replacing the index.' > "$(git rev-parse --git-dir)/index.lock""#;
    task.sh(&format!("echo three > a.txt; {died_locking}"));
    task.seal("", Leftovers::Commit, None).unwrap();
    assert_eq!(task.sh("git status --short; git show HEAD:a.txt"), "three");

    let locked =
        finish_launch(r#"echo four > a.txt; touch "$(git rev-parse --git-dir)/index.lock""#);
    assert_fails(locked, HostBlock, "index.lock");
}

/// Each process costs a millisecond or more of the handoff from one task to the next.
#[test]
fn a_handoff_starts_few_git_processes() {
    let project = Project::new();
    let (task, next, spares) = (project.task("task"), project.handle("next"), Spares::default());
    spares.make(&project.repo, &project.home.join("spare"), PIECE).unwrap();
    task.before_launch().unwrap();
    task.sh("echo two > a.txt");
    let (trace, mut env) = (project.home.join("trace"), project.env.clone());
    env.set("GIT_TRACE", trace.to_str().unwrap());
    let repo = Repo::at(&project.root, env);

    let ending = repo.worktree(&task.path, &task.branch, PIECE);
    let (_, seen) = ending.after_launch(SNAPSHOT).unwrap();
    ending.seal("", Leftovers::Commit, seen).unwrap();
    let rebased = ending.sealed_on_tip().unwrap().unwrap();
    assert_eq!(
        repo.land(
            PIECE,
            &rebased.tip,
            &rebased.commit,
            &[(RECEIPT.into(), rebased.commit.clone())]
        ),
        Ok(Landing::Landed)
    );
    let starting = repo.worktree(&next.path, &next.branch, PIECE).with_spares(Some(spares));
    starting.ensure_without_setup().unwrap();
    starting.before_launch().unwrap();

    let trace = fs::read_to_string(trace).unwrap();
    let verbs = trace.split("built-in: git ").skip(1).filter_map(|rest| rest.split(' ').next());
    let mut verbs = Vec::from_iter(verbs);
    verbs.sort_unstable();
    assert_eq!(
        verbs.join(" "),
        "checkout commit-tree commit-tree config config ls-files ls-files ls-files status \
         update-index update-index update-ref update-ref update-ref write-tree write-tree"
    );
}

#[test]
fn a_seal_is_on_the_tip_only_until_something_else_lands() {
    let project = Project::new();
    let (task, other) = (project.task("task"), project.task("other"));
    assert_eq!(task.sealed_on_tip(), Ok(None));
    for (worktree, file) in [(&task, "one"), (&other, "two")] {
        worktree.sh(&format!("echo new > {file}"));
        worktree.seal("", Leftovers::Commit, None).unwrap();
    }
    let in_place = other.sealed_on_tip().unwrap().unwrap();
    assert_eq!(other.rebase().as_ref(), Ok(&in_place));
    project.repo.land(PIECE, &in_place.tip, &in_place.commit, &[]).unwrap();
    assert_eq!(task.sealed_on_tip(), Ok(None));
}

#[test]
fn an_edit_between_a_launch_and_its_seal_keeps_the_worktree_and_a_commit_lands() {
    let project = Project::new();
    for (name, late, sealed) in [("edit", "", 1), ("commit", "git add .; git commit -qm Late", 2)] {
        let task = project.task(name);
        task.before_launch().unwrap();
        task.sh(&format!("echo early > {name}-early"));
        let (_, seen) = task.after_launch(&format!("{SNAPSHOT}-{name}")).unwrap();
        task.sh(&format!("echo late > {name}-late; {late}"));
        assert_eq!(task.seal("Work", Leftovers::Commit, seen).unwrap().len(), sealed);
        let done = task.sealed_on_tip().unwrap().unwrap();
        project.repo.land(PIECE, &done.tip, &done.commit, &[]).unwrap();
        assert_eq!(task.remove_if_landed(), Ok(sealed == 2));
    }
}
