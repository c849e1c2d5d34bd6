use reprise_core::FailureKind::{SetupFailed, Unverifiable};

use crate::fixture::{PIECE, Project, SNAPSHOT, assert_fails};

#[test]
fn a_worktree_starts_at_the_tip_and_is_then_left_as_it_is() {
    let project = Project::new();
    project.land_other("echo two > a.txt");
    let task = project.handle("task");
    assert!(!task.exists());
    assert_eq!([task.ensure(), task.ensure()], [Ok(true), Ok(true)]);
    assert_eq!(task.sh("cat a.txt; git branch --show-current"), "two\nreprise-task/task");
    assert_eq!(task.sh("git status --porcelain --ignored"), "");

    task.record_setup().unwrap();
    task.sh("echo mine > a.txt");
    project.land_other("echo two > b.txt");
    assert_eq!(task.ensure(), Ok(false));
    assert_eq!(task.sh("cat a.txt b.txt"), "mine\none");
}

#[test]
fn included_files_are_copied_by_gitignore_rules() {
    let project = Project::with(
        r#"printf '# secrets\n.env*\n!.env.prod\nbuild/cache/\na.txt\n' > .worktreeinclude
           mkdir -p build/cache; echo dirty > a.txt; echo key > "$HOME/key"
           touch .env .env.prod src/.env build/cache/x build/other notes; chmod 600 .env
           ln -s ../key .env.outside; ln -s x build/cache/inside"#,
    );
    let task = project.task("task");
    assert_eq!(
        task.sh("git ls-files --others | xargs"),
        ".env .env.outside build/cache/inside build/cache/x src/.env"
    );
    assert_eq!(task.sh("cat a.txt .env.outside; readlink build/cache/inside"), "one\nkey\nx");
    assert_eq!(task.sh("ls -l .env | cut -c1-10"), "-rw-------");
}

#[test]
fn an_included_file_does_not_replace_one_that_the_piece_tracks() {
    let project = Project::new();
    project.land_other("echo tracked > config");
    project.sh("echo config > .worktreeinclude; echo local > config");
    assert_eq!(project.task("task").sh("cat config"), "tracked");
}

#[test]
fn a_making_that_was_cut_short_is_completed() {
    let project = Project::with("echo .env > .worktreeinclude; echo secret > .env");
    project.sh(r#"git worktree add -q --no-checkout -b reprise-task/task "$HOME/work trees/-task"
                  touch .git/worktrees/-task/index.lock"#);
    project.land_other("echo two > a.txt");
    let task = project.task("task");
    assert_eq!(task.sh("cat a.txt .env"), "two\nsecret");
    assert_eq!(task.status(), "?? .env");
}

#[test]
fn a_deleted_worktree_is_made_again_from_its_unlanded_commits() {
    let project = Project::new();
    project.sh(r#"git worktree add -q --detach "$HOME/unmounted"; rm -r "$HOME/unmounted""#);
    let task = project.task("task");
    task.sh("echo mine > a.txt; git commit -qam Mine");
    project.land_other("echo two > b.txt");
    std::fs::remove_dir_all(&task.path).unwrap();
    assert_fails(task.finish(), Unverifiable, "is gone");

    project.task("task").land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt b.txt");
    assert!(project.sh("git worktree list").contains("unmounted"));
}

#[test]
fn a_folder_in_the_way_is_named_and_spared() {
    let project = Project::new();
    let task = project.handle("task");
    std::fs::create_dir_all(&task.path).unwrap();
    task.sh("git init -q; echo mine > notes");
    assert_fails(task.ensure(), SetupFailed, "in the way");
    assert_fails(task.rebase(), Unverifiable, "no longer a worktree");
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(task.sh("cat notes"), "mine");
}

#[test]
fn a_deleted_piece_branch_is_named() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt; git commit -qam Two; git branch -qD reprise/piece");
    assert_fails(project.handle("next").ensure(), SetupFailed, "reprise/piece is gone");
    assert_eq!(task.snapshot(SNAPSHOT).unwrap().commits, 1);
    assert_fails(task.rebase(), Unverifiable, "reprise/piece is gone");
}

#[test]
fn starting_over_keeps_the_work_and_gives_a_new_worktree_at_the_tip() {
    let project = Project::with("echo .env > .worktreeinclude; echo secret > .env");
    let task = project.task_after("task", "mkdir build; touch build/out; echo v2 > deps.lock");
    task.sh("echo mine > a.txt; git commit -qm Mine a.txt; echo new > new; echo edited > .env");
    project.land_other("echo theirs > a.txt");
    task.sh("git checkout -q deps.lock; ! git rebase reprise/piece");

    task.start_over(SNAPSHOT).unwrap();
    let snapshot = project.commit_of(SNAPSHOT);
    task.start_over(SNAPSHOT).unwrap();
    assert_eq!(project.commit_of(SNAPSHOT), snapshot);
    assert_eq!(project.show(&format!("{SNAPSHOT}:new")), "new");
    assert!(project.sh(&format!("git log --format=%s {SNAPSHOT}")).contains("Mine"));

    assert_eq!(task.ensure(), Ok(true));
    assert_eq!(project.commit_of(&task.branch), project.commit_of(PIECE));
    assert_eq!(task.sh("git status --porcelain --ignored; cat .env"), "?? .env\nsecret");
    task.record_setup().unwrap();
    task.sh("echo v2 > deps.lock");
    task.land();
}

#[test]
fn starting_over_spares_the_history_of_a_repository_that_the_agent_made() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("git init -q app; cd app; touch x; git add x; git commit -qm Inner; cd ..; git add -A");
    task.start_over(SNAPSHOT).unwrap();
    assert_eq!(task.status(), "");
    assert_eq!(task.sh("git -C ../kept+*/app log --format=%s"), "Inner");
}

#[test]
fn starting_over_needs_no_worktree() {
    let project = Project::new();
    project.handle("never-made").start_over("refs/reprise/never").unwrap();

    let task = project.task("task");
    task.sh("echo mine > a.txt; git commit -qam Mine");
    std::fs::remove_dir_all(&task.path).unwrap();
    task.start_over(SNAPSHOT).unwrap();
    assert_eq!(project.show(&format!("{SNAPSHOT}:a.txt")), "mine");
    assert_eq!(project.task("task").sh("cat a.txt"), "one");
}

#[test]
fn a_worktree_is_made_though_another_goes_while_git_lists_them() {
    let mut project = Project::new();
    project.sh(r#"mkdir "$HOME/bin"; cat > "$HOME/bin/git" <<END
#!/bin/sh
case " \$* " in *" worktree add "*) if mkdir "$HOME/raced" 2>/dev/null; then
    echo "fatal: Invalid path '/repo/.git/worktrees/1-a': No such file or directory" >&2; exit 128
fi ;; esac
exec '$(command -v git)' "\$@"
END
chmod +x "$HOME/bin/git""#);
    let path = format!("{}/bin:{}", project.home.display(), project.env.get("PATH").unwrap());
    project.set_var("PATH", &path);
    assert_eq!(project.task("task").sh("cat a.txt"), "one");
    assert!(project.home.join("raced").exists());
}
