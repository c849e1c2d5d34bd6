//! Settings of the user's that could change what lands. Most are in the fixture's config.

use reprise_core::flow::Leftovers;

use crate::fixture::{PIECE, Project};

#[test]
fn an_edit_that_keeps_a_files_size_and_time_is_seen() {
    let project = Project::new();
    let task = project.task("task");
    task.sh("touch -t 202001010000 a.txt; git update-index --refresh
             echo two > next; touch -r a.txt next; mv next a.txt");
    task.land();
    assert_eq!(project.show("reprise/piece:a.txt"), "two");
}

#[test]
fn messages_and_authors_keep_their_letters_whatever_the_encoding() {
    let project = Project::new();
    let task = project.task_after("task", "touch residue");
    task.sh(r#"echo two > a.txt; git add -A; export GIT_AUTHOR_NAME="$(printf 'Ren\351')"
               git -c i18n.commitEncoding=ISO-8859-1 commit -qm "$(printf 'Caf\351')"; touch new"#);
    task.seal("Löschen\n\n# 7", Leftovers::Commit, None).unwrap();
    project.land_other("echo two > b.txt");
    task.land();
    let log = project.sh("git log -2 --format='%an: %B' reprise/piece");
    assert_eq!(log, "Tester: Löschen\n\n# 7\n\nRené: Café");
}

#[test]
fn a_file_that_only_the_users_own_rules_ignore_is_named_and_kept() {
    let project = Project::with(
        r"mkdir -p ~/.config/git .git/info; printf '*.sql\n.DS_Store\n.env\n' > ~/.config/git/ignore
          echo lib/ > .git/info/exclude",
    );
    let task = project.task_after("task", "echo secret > .env");
    task.sh(
        "mkdir lib build; echo two > a.txt; touch .DS_Store build/out lib/x; echo table > up.sql",
    );
    task.land();
    assert_eq!(project.paths_in_history(PIECE), "a.txt");
    let remarks = task.assert_remarked("keep lib/x, up.sql from landing");
    let kept = remarks.rsplit(' ').next().unwrap().trim_end_matches('.');
    assert_eq!(task.remove_if_landed(), Ok(false));
    assert_eq!(project.sh(&format!("git diff --name-only {PIECE} {kept} | xargs")), "lib/x up.sql");
}

#[test]
fn variables_that_change_what_git_means_are_not_obeyed() {
    let mut project = Project::new();
    let task = project.task("task");
    task.sh("git switch -q --detach; echo two > a.txt; git commit -qam Two; git switch -q -");
    project.hook("pre-commit", r#"echo "$LANGUAGE$GIT_REFLOG_ACTION$GIT_EXTERNAL_DIFF" > ~/seen"#);
    for name in
        ["GIT_GLOB_PATHSPECS", "GIT_LITERAL_PATHSPECS", "GIT_REFLOG_ACTION", "GIT_EXTERNAL_DIFF"]
    {
        project.set_var(name, "1");
    }
    project.set_var("LANGUAGE", "de");
    assert_eq!(project.concerns(), "");
    let task = project.handle("task");
    assert_eq!(task.finish(), Ok(true));
    std::fs::write(task.path.join("new"), "").unwrap();
    task.land();
    assert_eq!(project.sh("cat ~/seen; git cat-file -p reprise/piece:a.txt"), "en\ntwo");
}
