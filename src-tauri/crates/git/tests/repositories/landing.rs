use std::{fs, thread};

use reprise_core::Failure;
use reprise_core::FailureKind::{Conflict, HostBlock, Unverifiable};
use reprise_core::flow::Leftovers;
use reprise_git::{Landing, Rebased, Repo};

use crate::fixture::{PIECE, Project, RECEIPT, SNAPSHOT, Task, assert_fails, has_work, wait_until};

fn ready(task: &Task, script: &str) -> Rebased {
    task.sh(script);
    task.finish().unwrap();
    task.rebase().unwrap()
}

fn land(project: &Project, rebased: &Rebased) -> Result<Landing, Failure> {
    project.repo.land(
        PIECE,
        &rebased.tip,
        &rebased.commit,
        &[(RECEIPT.into(), rebased.commit.clone())],
    )
}

#[test]
fn work_on_the_tip_lands_as_it_is() {
    let project = Project::new();
    let task = project.task("task");
    let commit = task.sh("echo two > a.txt; git commit -qam Two; git rev-parse HEAD");
    let rebased = ready(&task, "");
    assert_eq!(rebased, Rebased { tip: project.commit_of("main"), commit: commit.clone() });
    assert_eq!(land(&project, &rebased), Ok(Landing::Landed));
    assert_eq!(project.commit_of(PIECE), commit);
}

#[test]
fn a_moved_tip_is_never_overwritten() {
    let project = Project::new();
    let task = project.task("task");
    let stale = ready(&task, "echo two > a.txt");
    project.sh(
        "git switch -q reprise/piece; echo user > b.txt; git commit -qam User; git switch -q main",
    );
    assert_eq!(land(&project, &stale), Ok(Landing::TipMoved));
    let unrebased = Rebased { tip: project.commit_of(PIECE), ..stale };
    assert_fails(land(&project, &unrebased), Unverifiable, "does not build on");

    assert_eq!(land(&project, &task.rebase().unwrap()), Ok(Landing::Landed));
    assert_eq!(project.sh("git log --format=%s reprise/piece | xargs"), "Leftovers User Start");
}

#[test]
fn a_landing_that_is_repeated_from_any_step_lands_once() {
    let project = Project::new();
    let task = project.task("task");
    let rebased = ready(&task, "echo two > a.txt");
    land(&project, &rebased).unwrap();
    project.land_other("echo three > a.txt");
    let tip = project.commit_of(PIECE);

    assert_eq!(land(&project, &rebased), Ok(Landing::Landed));
    assert_eq!(task.finish(), Ok(true));
    assert_eq!(task.rebase(), Ok(Rebased { tip: tip.clone(), commit: tip.clone() }));
    task.land();
    assert_eq!(project.commit_of(PIECE), tip);
}

#[test]
fn nothing_lands_on_a_branch_that_someone_is_using() {
    for (script, fix) in [
        ("git switch -q reprise/piece; echo dirty > a.txt", "git switch --detach"),
        (r#"git worktree add -q "$HOME/theirs" reprise/piece"#, "theirs"),
        (r#"git worktree add -q "$HOME/gone" reprise/piece; rm -r "$HOME/gone""#, "prune"),
        ("git switch -q reprise/piece; ! git rebase --root --exec false", "being rebased"),
    ] {
        let project = Project::new();
        let rebased = ready(&project.task("task"), "echo two > a.txt");
        project.sh(script);
        assert_fails(land(&project, &rebased), HostBlock, fix);
        assert_eq!(project.commit_of(PIECE), rebased.tip);
    }
}

#[test]
fn a_conflict_names_its_files_and_leaves_the_work_as_it_was() {
    let project = Project::new();
    let task = project.task("task");
    let before = ready(&task, "echo mine > a.txt; echo mine > b.txt").commit;
    project.land_other("echo theirs > a.txt; rm b.txt; touch added");
    for _ in 0..2 {
        assert_fails(task.rebase(), Conflict, "a.txt, b.txt");
        assert_eq!((task.sh("git rev-parse HEAD"), task.status()), (before.clone(), String::new()));
    }
    assert_eq!(task.finish(), Ok(true));
}

#[test]
fn a_conflict_that_the_agent_resolved_does_not_come_back() {
    let merge = "! git merge reprise/piece; echo both > a.txt; git commit -qam Merged";
    let rebase = "! git rebase reprise/piece; echo both > a.txt; git add -A; git rebase --continue";
    for (resolve, tip_moves) in [(merge, false), (merge, true), (rebase, false), (rebase, true)] {
        let project = Project::new();
        let task = project.task("task");
        task.sh("echo mine > a.txt; git commit -qam Mine");
        project.land_other("echo theirs > a.txt");
        task.sh(resolve);
        assert_eq!(task.snapshot(SNAPSHOT).unwrap().base, project.commit_of(PIECE));
        if tip_moves {
            project.land_other("echo later > b.txt");
        }
        task.land();
        assert_eq!(project.show("reprise/piece:a.txt"), "both");
        assert_eq!(project.show("reprise/piece:b.txt"), if tip_moves { "later" } else { "one" });
        assert!(project.sh("git log --format=%s reprise/piece").contains("Mine"));
    }
}

#[test]
fn a_change_that_has_landed_already_leaves_nothing() {
    let project = Project::new();
    let task = project.task("task");
    project.land_other("echo same > a.txt; touch more");
    let rebased = ready(&task, "echo same > a.txt");
    assert_eq!(rebased.commit, rebased.tip);
    assert_eq!(task.remove_if_landed(), Ok(true));
}

#[test]
fn commits_that_the_user_dropped_from_the_piece_do_not_come_back() {
    let project = Project::new();
    project.land_other("echo unwanted > b.txt");
    let task = project.task("task");
    task.sh("echo two > a.txt; git branch -qf reprise/piece main");
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
}

#[test]
fn a_rebase_keeps_each_commit_and_moves_no_other_branch() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo 2 > a.txt; git commit -qam '#1'; git branch theirs
             echo 3 > a.txt; git commit -qam 'fixup! #1'");
    let theirs = project.commit_of("theirs");
    project.land_other("echo two > b.txt");
    task.land();
    assert_eq!(project.sh("git log -2 --format=%s reprise/piece"), "fixup! #1\n#1");
    assert_eq!(project.commit_of("theirs"), theirs);
}

#[test]
fn what_a_gate_left_when_it_was_cut_short_does_not_land() {
    let project = Project::new();
    let task = project.task("task");
    let first = ready(&task, "echo two > a.txt");
    task.sh(r#"touch report; git add -A; git commit -qm Gate; touch more
               touch "$(git rev-parse --git-dir)/index.lock""#);
    assert_eq!(task.rebase(), Ok(first));
    assert_eq!(task.status(), "");
    assert_eq!(
        project.paths_in_history("$(git for-each-ref --format='%(refname)' refs/reprise/+kept)"),
        "a.txt more report"
    );
}

/// The merge driver copies the whole home folder in mid-rebase. Putting that copy back gives what
/// a power cut would have left.
#[test]
fn a_rebase_of_our_own_that_was_cut_short_is_redone() {
    for seal_again in [false, true] {
        let project =
            Project::with("echo 'a.txt merge=cut' > .gitattributes; git add -A; git commit -qm A");
        let task = project.task("task");
        ready(&task, "echo mine > a.txt");
        project.land_other("echo theirs > a.txt; touch added");
        project.sh(r#"git config merge.cut.driver \
            'test -e "$HOME/cut.tar" || (cd; tar cf cut.tar my* work*); echo both > %A'"#);
        task.rebase().unwrap();
        project.sh_in(&project.home, "rm -rf my* work*; tar xf cut.tar");
        task.sh(r#"test -d "$(git rev-parse --git-dir)/rebase-merge""#);

        if seal_again {
            assert_eq!(task.finish(), Ok(true));
        }
        land(&project, &task.rebase().unwrap()).unwrap();
        assert_eq!(project.show("reprise/piece:a.txt"), "both");
        assert_eq!(project.paths_in_history(PIECE), "a.txt added");
    }
}

#[test]
fn a_lock_that_is_held_for_a_moment_is_waited_out() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt");
    let lock = project.root.join(".git/worktrees/-task/index.lock");
    fs::write(&lock, "").unwrap();
    assert_fails(task.finish(), HostBlock, "index.lock");

    let mut env = project.env.clone();
    let trace = project.home.join("trace");
    env.set("GIT_TRACE", trace.to_str().unwrap());
    let traced = Repo::at(&project.root, env).worktree(&task.path, &task.branch, PIECE);
    let tries = || fs::read_to_string(&trace).unwrap_or_default().matches("update-index").count();
    thread::scope(|scope| {
        let sealing = scope.spawn(|| traced.seal("Work", Leftovers::Commit, None));
        wait_until(|| tries() > 1);
        fs::remove_file(&lock).unwrap();
        assert_eq!(has_work(sealing.join().unwrap()), Ok(true));
    });
}

#[test]
fn many_tasks_at_once_all_land_and_the_checkout_is_untouched() {
    let project = Project::with(
        "echo stashed > a.txt; git stash -q; echo staged > a.txt; git add a.txt; echo dirty > b.txt
         echo .env > .worktreeinclude; echo secret > .env",
    );
    let checkout = "cksum .git/index .git/HEAD .git/config .git/info/exclude .env a.txt b.txt
                    ls -A; git stash list; git for-each-ref refs/heads | grep -v reprise/piece";
    let before = project.sh(checkout);
    thread::scope(|scope| {
        for id in ["1", "2", "3", "4", "5", "6", "7", "8"] {
            let project = &project;
            scope.spawn(move || {
                let task = project.task(id);
                task.sh(&format!("echo {id} > {id}"));
                task.snapshot(&format!("refs/reprise/piece/{id}")).unwrap();
                task.land();
                assert_eq!(task.remove_if_landed(), Ok(true));
            });
        }
    });
    assert_eq!(project.paths_in_history(PIECE), "1 2 3 4 5 6 7 8");
    assert_eq!(project.sh(checkout), before);
    project.sh("git fsck --strict");
}
