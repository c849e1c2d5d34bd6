use reprise_core::Code;
use reprise_git::forge::{HostedRepo, PullRequestParams};

use crate::fixture::{PIECE, Project};

#[test]
fn a_push_sends_one_branch_through_its_hook_and_is_never_forced() {
    let project = Project::new();
    project.land_other("echo two > a.txt");
    project.sh(
        "git init -q --bare ../bare; git remote add a ../none; git remote add origin ../bare
                git config protocol.file.allow always; git config push.followTags true
                git config remote.origin.push '+refs/*:refs/*'; git tag -am Tag tag",
    );
    assert_eq!(project.repo.remotes().unwrap(), ["origin", "a"]);
    let push = || project.repo.push("origin", PIECE, &project.repo.tip_of(PIECE).unwrap());
    let remote_refs = || project.sh("git -C ../bare for-each-ref --format='%(refname) %(subject)'");

    project.hook("pre-push", "echo Not today >&2; false");
    assert!(push().unwrap_err().message.contains("Not today"));
    project.hook("pre-push", "");
    push().unwrap();
    assert_eq!(remote_refs(), "refs/heads/reprise/piece Leftovers");

    project.sh(&format!(
        "git push -q --no-follow-tags origin $(git commit-tree -m Theirs -p {PIECE} main^{{tree}}):refs/heads/{PIECE}"
    ));
    project.land_other("echo three > a.txt");
    assert_eq!(push().unwrap_err().code, Code::Conflict);
    assert_eq!(remote_refs(), "refs/heads/reprise/piece Theirs");
}

#[test]
fn a_remote_s_address_leads_to_its_compare_page() {
    let github = Some("https://github.com/o/r/compare/v%231...reprise/p?expand=1");
    let gitlab = "https://gitlab.example.com/g/s/r/-/merge_requests/new?\
        merge_request%5Bsource_branch%5D=reprise/p&merge_request%5Btarget_branch%5D=v%231";
    for (address, page) in [
        ("git@github.com:o/r.git", github),
        ("ssh://git@github.com:22/o/r", github),
        ("https://me:secret@GitHub.com/o/r.git/", github),
        ("git@gitlab.example.com:g/s/r.git", Some(gitlab)),
        ("http://forge:3000/o/r", Some("http://forge:3000/o/r/compare/v%231...reprise/p?expand=1")),
        ("/srv/a:b.git", None),
        ("file:///srv/r.git", None),
        (r"C:\repositories\r", None),
        ("helper::address", None),
    ] {
        let found =
            HostedRepo::of(address).map(|hosted_repo| hosted_repo.compare_page("reprise/p", "v#1"));
        assert_eq!(found.as_deref(), page, "{address}");
    }
    let (hosted_repo, body) = (HostedRepo::of("git@github.com:o/r").unwrap(), &"long".repeat(2000));
    let proposal =
        PullRequestParams { branch: "b", target: "t", title: "a&b é", body, draft: false };
    assert!(hosted_repo.prefilled_page(&proposal).ends_with("?expand=1&title=a%26b%20%C3%A9"));
}

#[test]
fn a_push_that_fails_is_given_the_advice_for_its_cause() {
    let project = Project::new();
    project.sh(
        r"git init -q --bare ../bare; git remote add origin ../bare; git remote add gone ../none
        git config protocol.file.allow always; git remote add keyless host:o/r
        git config core.sshCommand 'echo Permission denied \(publickey\). >&2; false'
        mkdir -p ../bare/hooks; printf '#!/bin/sh\necho No tickets, no push >&2; false' > ../bare/hooks/pre-receive
        chmod +x ../bare/hooks/pre-receive",
    );
    for (remote, cause, advice) in [
        ("origin", "No tickets", "A hook or a rule on origin"),
        ("gone", "none", "no repository at the address of gone"),
        ("keyless", "publickey", "credential helper"),
    ] {
        let refusal =
            project.repo.push(remote, PIECE, &project.repo.tip_of(PIECE).unwrap()).unwrap_err();
        assert!(
            refusal.message.contains(cause) && refusal.hint.as_ref().unwrap().contains(advice),
            "{refusal:?}"
        );
    }
}
