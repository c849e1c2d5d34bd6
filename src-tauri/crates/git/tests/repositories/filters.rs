//! Git LFS, and other conversions between a file and what is stored of it.

use reprise_core::FailureKind::Conflict;

use crate::fixture::{PIECE, Project, SNAPSHOT, assert_fails};

const LFS: &str = "git lfs install --local; git lfs track '*.bin'; echo large > old.bin
                   git add -A; git commit -qm Large";

#[test]
fn large_files_are_whole_in_a_worktree_and_pointers_in_snapshots_and_commits() {
    let project = Project::with(LFS);
    assert_eq!(project.concerns(), "");
    let task = project.task("task");
    assert_eq!(task.sh("cat old.bin; echo new > new.bin"), "large");
    task.snapshot(SNAPSHOT).unwrap();
    project.repo.check_out_snapshot(SNAPSHOT, &project.home.join("restored")).unwrap();
    assert_eq!(project.sh("cat ~/restored/new.bin"), "new");

    project.land_other("echo larger > old.bin");
    task.land();
    assert_eq!(task.sh("cat old.bin new.bin"), "larger\nnew");
    for revision in [SNAPSHOT, PIECE] {
        assert!(project.show(&format!("{revision}:new.bin")).contains("oid sha256:"));
    }
    assert_eq!(project.paths_in_history(PIECE), "new.bin old.bin");
    assert_eq!(task.remove_if_landed(), Ok(true));
}

#[test]
fn lfs_that_is_not_installed_refuses_the_start_if_git_requires_it_and_else_warns() {
    let mut project = Project::with(LFS);
    project.sh(r#"mkdir ~/bin; ln -s "$(command -v git)" "$(command -v sh)" ~/bin
                  git config filter.lfs.process 'git-lfs-is-gone filter-process'"#);
    project.set_var("PATH", project.home.join("bin").to_str().unwrap());
    let refusal = project.repo.preflight(None)[0].refusal().unwrap();
    assert!(refusal.message.contains("old.bin") && refusal.hint.unwrap().contains("git-lfs"));

    project.sh("git config --remove-section filter.lfs");
    assert!(project.concerns().starts_with("lfs"));
    assert!(!project.concerns().contains('!'));
}

#[test]
fn a_filter_finds_its_key_where_git_crypt_does_and_the_key_outlasts_the_worktree() {
    let project = Project::with(
        r#"mkdir .git/git-crypt; echo y/abc/bca/ > .git/git-crypt/forth; echo y/bca/abc/ > .git/git-crypt/back
           git config filter.git-crypt.clean 'sed -f "$(git rev-parse --git-dir)/git-crypt/forth"'
           git config filter.git-crypt.smudge 'sed -f "$(git rev-parse --git-dir)/git-crypt/back"'
           git config filter.git-crypt.required true; echo 'secret filter=git-crypt' > .gitattributes
           echo aaa > secret; git add -A; git commit -qm Secret"#,
    );
    assert_eq!(project.concerns(), "");
    let task = project.task("task");
    assert_eq!(task.sh("cat secret; echo abc > secret"), "aaa");
    task.land();
    assert_eq!(task.remove_if_landed(), Ok(true));
    assert_eq!(
        project.sh("git cat-file -p reprise/piece:secret; ls .git/git-crypt"),
        "bca\nback\nforth"
    );
}

#[test]
fn with_autocrlf_only_real_changes_land_and_conflict_markers_are_still_seen() {
    let project = Project::with("git config core.autocrlf true");
    let task = project.task("task");
    task.sh(r"printf 'one\n' > b.txt");
    assert_eq!(task.finish(), Ok(false));
    task.sh(r"printf '<<<<<<< ours\r\n' > new");
    assert_fails(task.finish(), Conflict, "markers");
    task.sh(r"printf 'crlf\r\nlf\n' > new");
    project.land_other("echo two > a.txt");
    task.land();
    assert_eq!(project.show("reprise/piece:new"), "crlf\nlf");
    assert_eq!(project.paths_in_history(PIECE), "a.txt new");
    assert_eq!(task.remove_if_landed(), Ok(true));
}
