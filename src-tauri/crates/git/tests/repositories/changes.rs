use reprise_core::FileChange;

use crate::fixture::{PIECE, Project, SNAPSHOT};

fn check(init: &str) {
    let project = Project::blank();
    project.sh(init);
    project.first_commit();
    project.repo.open_branch(PIECE, None, "here").unwrap();
    let task = project.task("task");
    task.sh(r"printf 'two\nthree\n' > a.txt; mv b.txt 'é b.txt'; printf '\0\1' > image
              rm deps.lock; ln -s a.txt deps.lock; chmod +x src/lib; : > empty");
    let snapshot = task.snapshot(SNAPSHOT).unwrap();

    let change = |path: &str, added, removed, binary| FileChange {
        path: path.into(),
        added,
        removed,
        binary,
    };
    let expected = vec![
        change("a.txt", 2, 1, false),
        change("b.txt", 0, 1, false),
        change("deps.lock", 1, 1, false),
        change("empty", 0, 0, false),
        change("image", 0, 0, true),
        change("src/lib", 0, 0, false),
        change("é b.txt", 1, 0, false),
    ];
    assert_eq!(project.repo.changes(&snapshot.base, &snapshot.reference), Ok(expected));
    assert!(project.repo.changes("main", "nowhere").unwrap_err().message.contains("nowhere"));
}

#[test]
fn changes_count_lines_and_mark_binary_files() {
    check("git init -qb main");
}

#[test]
fn changes_are_the_same_where_libgit2_cannot_open_the_repository() {
    check("git init -qb main --object-format=sha256");
}
