use reprise_core::diff::MergeMethod::{self, FastForward, Merge, Squash};
use reprise_core::{Code, Refusal};
use reprise_git::review::{MergeParams, PieceHistory};

use crate::fixture::{PIECE, Project};

const MESSAGE: &str = "--amend \"it\" $(touch pwned)\n\n# Not a comment";
/// Every ref, worktree, index entry and file, but not what git only caches.
const STANDING: &str = "git for-each-ref; git worktree list; git ls-files --stage; ls .git | \
    grep -i merge || :; find . -name .git -prune -o -type f -exec cksum {} + | sort";

fn project() -> Project {
    let project = Project::new();
    project.land_other(
        "echo two > a.txt; mkdir build new; echo new > new/file; echo out > build/out
         git add -f build/out",
    );
    project
}

fn merge(project: &Project, into: &str, method: MergeMethod) -> Result<Option<String>, Refusal> {
    let tip = &project.commit_of(PIECE);
    let onto = &project.repo.merge_target(PIECE, into)?;
    let order =
        MergeParams { branch: PIECE, tip, into, onto, squashed: None, method, message: MESSAGE };
    project.repo.merge(&order, |_| Ok(()))
}

#[track_caller]
fn expect_refusal(project: &Project, method: MergeMethod, words: &str) -> Code {
    let before = project.sh(STANDING);
    let refusal = merge(project, "main", method).unwrap_err();
    assert!(refusal.message.contains(words) && refusal.hint.is_some(), "{method:?}: {refusal}");
    assert_eq!(project.sh(STANDING), before, "{method:?}: {words}");
    refusal.code
}

#[test]
fn each_method_merges_and_keeps_unrelated_uncommitted_work() {
    let project = project();
    let start = project.commit_of("main");
    for (method, parents) in [(Merge, 2), (Squash, 1), (FastForward, 1)] {
        project.sh(&format!(
            "git reset -q --hard {start}; git config branch.main.mergeOptions --no-ff"
        ));
        project.sh("echo staged > b.txt; git add b.txt; echo edited > b.txt; echo mine > mine");
        assert_eq!(merge(&project, "main", method), Ok(Some(project.commit_of("main"))));
        assert_eq!(project.sh("git log -1 --format=%P").split(' ').count(), parents);
        assert_eq!(project.sh("git status --porcelain; cat a.txt"), "MM b.txt\n?? mine\ntwo");
        match method {
            FastForward => assert_eq!(project.commit_of("main"), project.commit_of(PIECE)),
            _ => assert_eq!(project.sh("git log -1 --format=%B"), MESSAGE),
        }
        assert_eq!(merge(&project, "main", method), Ok(None));
    }
}

#[test]
fn the_target_may_be_checked_out_elsewhere_or_nowhere() {
    let project = project();
    project.sh("git branch idle; git worktree add -q -b busy ../busy");
    for into in ["idle", "busy"] {
        merge(&project, into, Merge).unwrap();
        assert_eq!(project.show(&format!("{into}:a.txt")), "two");
    }
    assert_eq!(project.sh("cat a.txt ../busy/a.txt; git -C ../busy status -s"), "one\ntwo");
    assert_eq!(merge(&project, "idel", Merge).unwrap_err().hint.unwrap(), "Did you mean `idle`?");
    assert_eq!(merge(&project, PIECE, Merge).unwrap_err().code, Code::BadUsage);
}

#[test]
fn a_preview_has_the_tree_of_the_merge_and_touches_nothing_in_any_kind_of_repository() {
    let kinds = [
        ("", ":"),
        ("--object-format=sha256", ":"),
        ("", "git sparse-checkout set --cone --sparse-index elsewhere"),
        ("", "git switch -q --detach; git rm -q a.txt; echo mine > b.txt"),
    ];
    for (format, state) in kinds {
        let project = Project::blank();
        project.sh(&format!("git init -qb main {format}"));
        project.first_commit();
        project.sh("seq 20 > src/lib; echo 'log merge=union' > .gitattributes; echo 0 > log
                    git add -A; git commit -qm More");
        let start = &project.repo.open_branch(PIECE, None, "here").unwrap().commit;
        project.land_other("sed -i s/^5$/five/ src/lib; echo piece >> log; echo same > same");
        project.sh(&format!(
            "git mv src/lib src/moved; echo base >> log; echo same > same; git add -A
             git commit -qm Base; {state}"
        ));
        let (tip, before) = (&project.commit_of(PIECE), project.sh(STANDING));
        let piece =
            PieceHistory { branch: PIECE, tip, base: "main", start, synced: &[], landed: &[] };
        let preview = project.repo.preview_merge(&piece, &project.commit_of("main")).unwrap();
        assert_eq!(project.sh(STANDING), before, "{format}{state}");
        assert_eq!(Vec::from_iter(preview.files.iter().map(|it| &*it.path)), ["log", "src/moved"]);
        merge(&project, "main", Merge).unwrap();
        assert_eq!(preview.tree, Some(project.commit_of("main^{tree}")), "{format}{state}");
    }
}

#[test]
fn a_merge_that_would_conflict_changes_nothing() {
    let project = project();
    project.sh("echo three > a.txt; git commit -qam Three; echo edited > b.txt");
    for method in [Merge, Squash] {
        assert_eq!(
            expect_refusal(&project, method, "conflicts with main in a.txt"),
            Code::Conflict
        );
    }
    expect_refusal(&project, FastForward, "cannot be fast-forwarded");
}

#[test]
fn a_merge_that_would_overwrite_uncommitted_work_changes_nothing() {
    let project = project();
    let cases = [
        ("echo mine > a.txt", "a.txt"),
        ("echo mine > a.txt; git add a.txt; echo one > a.txt", "a.txt"),
        ("rm a.txt", "a.txt"),
        ("mkdir new; echo untracked > new/file", "new/file"),
        ("echo in the way > new", "new"),
        ("mkdir build; echo ignored > build/out", "build/out"),
        ("mkdir -p build/out; echo ignored > build/out/inner", "build/out"),
        ("git update-index --assume-unchanged a.txt; echo hidden > a.txt", "a.txt"),
    ];
    for (script, path) in cases {
        project.sh(&format!("git reset -q --hard; git clean -qfdx; {script}"));
        for method in [Merge, FastForward] {
            assert_eq!(
                expect_refusal(&project, method, &format!(": {path}. Nothing")),
                Code::Conflict
            );
        }
    }
    expect_refusal(&project, Squash, "would overwrite uncommitted work");
}

#[test]
fn a_merge_honours_hooks_and_signing() {
    let project = project();
    project.hook("pre-merge-commit", "echo No merges today >&2; false");
    project.hook("pre-commit", "echo No commits today >&2; false");
    project.hook("commit-msg", "echo Hooked >> \"$1\"");
    project.hook("post-merge", "pwd >> \"$HOME/merged-in\"");
    project.sh("mv .git/hooks own; echo own > .git/info/exclude; git config core.hooksPath own");
    expect_refusal(&project, Merge, "No merges today");
    expect_refusal(&project, Squash, "No commits today");

    project.sh("rm own/pre-*; git config commit.gpgSign true; git config gpg.format ssh
                git config user.signingKey \"$HOME/key\"");
    expect_refusal(&project, Merge, "nothing was changed");
    project.sh("ssh-keygen -q -t ed25519 -N '' -f \"$HOME/key\"");
    merge(&project, "main", Merge).unwrap();
    let commit = project.show("main");
    assert!(commit.contains("gpgsig") && commit.ends_with("Hooked"), "{commit}");
    assert_eq!(project.sh("cat \"$HOME/merged-in\""), project.root.to_str().unwrap());
}

#[test]
fn a_target_that_moves_during_the_merge_keeps_its_commit() {
    let project = project();
    project.hook(
        "pre-merge-commit",
        "git update-ref refs/heads/main $(git commit-tree -m Meanwhile -p main main^{tree})",
    );
    assert_eq!(merge(&project, "main", Merge).unwrap_err().code, Code::StaleView);
    assert_eq!(project.sh("git log -1 --format=%s; git status -s"), "Meanwhile");
}
