use reprise_core::FailureKind::Unverifiable;
use reprise_core::Snapshot;

use crate::fixture::{PIECE, Project, SNAPSHOT, assert_fails};

fn kept(project: &Project, path: &str) -> String {
    project.show(&format!("{SNAPSHOT}:{path}"))
}

#[test]
fn staged_unstaged_untracked_and_binary_files_are_kept_and_left_in_place() {
    let project = Project::new();
    let task = project.task("task");
    task.sh(r#"echo staged > a.txt; git add a.txt; echo unstaged > a.txt; rm b.txt
               printf '\0\377' > image; mkdir -p new build; echo new > 'new/-a "b" $(c)'
               touch build/out; echo soon > soon; git add -N soon"#);
    let state = r#"git rev-parse HEAD; cksum "$(git rev-parse --git-dir)/index"; git stash list"#;
    let before = (task.status(), task.sh(state));

    let base = project.commit_of(PIECE);
    let expected = Snapshot { reference: SNAPSHOT.into(), base, commits: 0, edits: 5 };
    assert_eq!(task.snapshot(SNAPSHOT), Ok(expected));
    assert_eq!((task.status(), task.sh(state)), before);
    assert_eq!(project.show(&format!("{SNAPSHOT}^2:a.txt")), "staged");
    assert_eq!(
        project.commit_of(&format!("{SNAPSHOT}^{{tree}}")),
        task.sh("git add -A; git write-tree")
    );
}

#[test]
fn files_and_folders_that_swapped_places_are_kept() {
    let project = Project::new();
    let task = project.task("task");
    task.sh(r#"rm -r src a.txt; ln -s "$CHECKOUT/src" src; mkdir a.txt; echo inner > a.txt/inner
               printf 'x\r\n' > "$(printf 'line\nbreak')"; echo '* text=auto' > .gitattributes"#);
    task.snapshot(SNAPSHOT).unwrap();
    assert_eq!(
        project.commit_of(&format!("{SNAPSHOT}^{{tree}}")),
        task.sh("git add -A; git write-tree")
    );
}

#[test]
fn commits_are_kept_wherever_head_is() {
    for detour in ["true", "git switch -q --detach", "git switch -qc elsewhere"] {
        let project = Project::new();
        let task = project.task("task");
        let head = task
            .sh(&format!("{detour}; echo two > a.txt; git commit -qam Two; git rev-parse HEAD"));
        let snapshot = task.snapshot(SNAPSHOT).unwrap();
        assert_eq!((snapshot.commits, snapshot.edits), (1, 0));
        assert_eq!(project.commit_of(&format!("{SNAPSHOT}^")), head);
    }
}

#[test]
fn a_rebase_stopped_at_a_conflict_is_kept_with_its_commits_and_autostash() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo mine > a.txt; git commit -qam Mine; echo aside > b.txt");
    project.land_other("echo theirs > a.txt");
    task.sh("! git rebase --autostash reprise/piece");
    let before = task.status();

    assert_eq!(task.snapshot(SNAPSHOT).unwrap().commits, 1);
    assert_eq!(task.status(), before);
    assert!(kept(&project, "a.txt").contains("<<<<<<<"));
    project.sh(&format!("git merge-base --is-ancestor {} {SNAPSHOT}", task.branch));
    assert!(project.sh(&format!("git log -m -p {SNAPSHOT}")).contains("+aside"));
}

#[test]
fn a_snapshot_needs_no_identity_key_hook_or_free_index() {
    let project = Project::new();
    let task = project.task("task");
    task.sh(r#"echo two > a.txt; touch "$(git rev-parse --git-dir)/index.lock"
               printf '[user]\nuseConfigOnly=true\n[commit]\ngpgSign=true\n[gpg]\nprogram=false\n' \
                   > "$HOME/.gitconfig""#);
    project.hook("reference-transaction", "exit 1");
    task.snapshot(SNAPSHOT).unwrap();
    assert_eq!(kept(&project, "a.txt"), "two");
}

#[test]
fn a_branch_without_a_commit_is_kept() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("git checkout -q --orphan blank; echo two > a.txt");
    assert_eq!(task.snapshot(SNAPSHOT).unwrap().edits, 1);
    assert_eq!(kept(&project, "a.txt"), "two");
}

#[test]
fn the_files_of_a_repository_that_the_agent_made_are_kept() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("git init -q app; git init -q app/deep; echo outer > app/x; echo inner > app/deep/y");
    task.snapshot(SNAPSHOT).unwrap();
    assert_eq!([kept(&project, "app/x"), kept(&project, "app/deep/y")], ["outer", "inner"]);
}

#[test]
fn a_snapshot_taken_again_is_the_first_one() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("echo two > a.txt");
    let first = task.snapshot(SNAPSHOT);
    task.sh("echo three > a.txt; touch more");
    assert_eq!(task.snapshot(SNAPSHOT), first);
    assert_eq!(kept(&project, "a.txt"), "two");

    std::fs::remove_dir_all(&task.path).unwrap();
    assert_eq!(task.snapshot(SNAPSHOT), first);
    assert_fails(task.snapshot("refs/reprise/later"), Unverifiable, "is gone");
}
