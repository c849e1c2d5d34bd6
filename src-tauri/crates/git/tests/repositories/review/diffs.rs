use reprise_core::diff::{DiffFile, FileContent, FileStatus, Patch};

use crate::fixture::{PIECE, Project};

fn patch_of(project: &Project, file: &DiffFile, whole: bool) -> Patch {
    let [old, new] = [&file.old, &file.new].map(|side| side.as_ref().map(|it| &*it.object));
    project.repo.patch(old, new, whole).unwrap()
}

fn check(init: &str) {
    let project = Project::blank();
    project.sh(init);
    project.first_commit();
    project.sh(r#"seq 40 > moved; git add -A; git commit -qm More; git switch -qc work
        printf 'two\r\nthree' > a.txt; rm b.txt; printf '\0\1' > image; chmod +x src/lib
        sed s/20/twenty/ moved > "-a 'b'	*$(printf '\n:é')"; rm moved
        head -c 5000000 /dev/zero | tr '\0' x > huge; git add -A
        git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),module"; git commit -qm Work
        echo '* -diff' > "$HOME/attributes"; git config core.attributesFile "$HOME/attributes"
        git config diff.context 9; git config diff.renameLimit 1; git config core.bigFileThreshold 1"#);
    let files = project.repo.diff_files("main", "work").unwrap();
    let listed: Vec<_> =
        files.iter().map(|it| (&*it.path, it.status, it.content, it.added, it.removed)).collect();
    assert_eq!(
        listed,
        [
            ("-a 'b'\t*\n:é", FileStatus::Renamed, FileContent::Text, 1, 1),
            ("a.txt", FileStatus::Modified, FileContent::Text, 2, 1),
            ("b.txt", FileStatus::Deleted, FileContent::Text, 0, 1),
            ("huge", FileStatus::Added, FileContent::TooLarge, 0, 0),
            ("image", FileStatus::Added, FileContent::Binary, 0, 0),
            ("module", FileStatus::Added, FileContent::Submodule, 1, 0),
            ("src/lib", FileStatus::Modified, FileContent::Text, 0, 0),
        ]
    );
    assert_eq!(files[0].old_path.as_deref(), Some("moved"));
    assert_eq!(patch_of(&project, &files[0], false).hunks[0].lines.len(), 8);
    assert_eq!(patch_of(&project, &files[0], true).hunks[0].lines.len(), 41);
    assert_eq!(
        Vec::from_iter(patch_of(&project, &files[1], false).unified(&files[1])).join("\n"),
        "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1,2 @@\n-one\n+two\r\n+three\n\\ No newline at end of file"
    );
    let huge = files[3].new.as_ref().unwrap();
    assert_eq!(huge.bytes, 5_000_000);
    let refusal = project.repo.patch(None, Some(&huge.object), false).unwrap_err();
    assert!(refusal.message.contains("too large"), "{refusal}");
}

#[test]
fn a_diff_tells_renames_binary_and_huge_files_whatever_the_settings() {
    check("git init -qb main");
}

#[test]
fn a_diff_is_the_same_where_libgit2_cannot_open_the_repository() {
    check("git init -qb main --object-format=sha256");
}

#[test]
fn long_patches_and_lines_are_cut_and_say_so() {
    let project = Project::new();
    project.land_other("seq 25000 > long; head -c 100000 /dev/zero | tr '\\0' x > wide");
    let files = project.repo.diff_files("main", PIECE).unwrap();
    let [long, wide] = [0, 1].map(|at| patch_of(&project, &files[at], false));
    assert_eq!((long.hunks[0].lines.len(), long.omitted), (20_000, 5000));
    assert_eq!(wide.hunks[0].lines[0].text, "x".repeat(2000) + "…");

    project.sh("echo later > later; git add later; git commit -qm Later");
    let text = project.repo.patch_text("main", PIECE, &[], 100).unwrap();
    assert!(text.starts_with("long | +25000 -0\nwide | +1 -0\n\n--- /dev/null\n"), "{text}");
    assert!(text.len() < 120 && text.ends_with("[cut short]"), "{text}");
}

#[test]
fn a_share_is_what_one_landing_brought() {
    let project = Project::new();
    project.land_other("echo 1 > first");
    let first = project.commit_of(PIECE);
    let by_hand = format!("git commit-tree -m Mine -p {PIECE} {PIECE}^{{tree}}");
    let by_hand = project.sh(&format!("c=$({by_hand}); git branch -f {PIECE} $c; echo $c"));
    let task = project.task("second");
    task.sh("for n in 2 3; do echo $n > $n; git add $n; git commit -qm $n; done");
    task.land();
    let (second, others) = (project.commit_of(PIECE), [project.commit_of("main"), first.clone()]);
    assert_eq!(project.repo.landed_on(PIECE, &second, &others), Ok(Some(by_hand)));
    project.sh(&format!("git branch -qD {PIECE}"));
    assert_eq!(project.repo.landed_on(PIECE, &second, &others), Ok(Some(first)));
}
