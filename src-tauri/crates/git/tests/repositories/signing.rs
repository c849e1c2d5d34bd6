use reprise_core::FailureKind::HostBlock;

use crate::fixture::{Project, assert_fails};

const SIGNING: &str = r#"ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"
    echo "tester@example.com $(cat "$HOME/key.pub")" > "$HOME/signers"
    git config gpg.format ssh; git config gpg.ssh.allowedSignersFile "$HOME/signers"
    git config user.signingKey "$HOME/key"; git config commit.gpgSign true"#;

/// A project that signs with gpg. Dropping it ends gpg's agent.
struct Gpg(Project);

impl Gpg {
    fn with_passphrase(passphrase: &str) -> Self {
        let gpg = Self(Project::new());
        gpg.0.sh(&format!(
            "mkdir -m 700 ~/.gnupg
             printf 's2k-count 65536\\npinentry-program /bin/false\\n' > ~/.gnupg/gpg-agent.conf
             gpg --batch --pinentry-mode loopback --passphrase '{passphrase}' \\
                 --quick-generate-key 'Tester <tester@example.com>' ed25519 sign
             gpg-connect-agent reloadagent /bye; git config commit.gpgSign true"
        ));
        gpg
    }
}

impl Drop for Gpg {
    fn drop(&mut self) {
        self.0.sh("gpgconf --kill gpg-agent || true");
    }
}

#[test]
fn every_commit_that_lands_is_signed_where_signing_is_on() {
    for (script, tip_moves) in [
        ("touch amend", false),
        ("echo two > a.txt", false),
        ("echo two > a.txt", true),
        ("echo two > a.txt; git commit -qam Unsigned --no-gpg-sign", false),
        ("echo two > a.txt; git add -A; git commit -qm Residue", false),
    ] {
        let project = Project::with(SIGNING);
        let amend = "git -c core.hooksPath=/dev/null commit -q --amend --no-edit --no-gpg-sign";
        project.hook("post-commit", &format!("if [ -e amend ]; then {amend}; fi"));
        assert_eq!(project.concerns(), "");
        let task =
            project.task_after("task", if script == "touch amend" { "" } else { "touch residue" });
        task.sh(script);
        if tip_moves {
            project.land_other("echo two > b.txt");
        }
        task.land();
        assert_eq!(
            project.sh("git log --format=%G? main..reprise/piece | sort -u"),
            "G",
            "{script}"
        );
    }
}

#[test]
fn a_key_that_needs_a_passphrase_blocks_and_never_prompts() {
    for script in ["echo two > a.txt", "echo two > a.txt; git commit -qam Two --no-gpg-sign"] {
        let project = Project::with(SIGNING);
        project.sh(r#"ssh-keygen -q -p -P '' -N passphrase -f "$HOME/key""#);
        assert_eq!(project.concerns(), "signing!");
        let task = project.task("task");
        task.sh(script);
        assert_fails(task.finish(), HostBlock, "sign");
        assert_eq!(task.sh("cat a.txt"), "two");
    }
}

#[test]
fn a_rebase_that_cannot_sign_blocks_and_leaves_the_work() {
    let project = Project::with(SIGNING);
    let task = project.task("task");
    task.sh("echo two > a.txt");
    task.finish().unwrap();
    let before = task.sh("git rev-parse HEAD");
    project.land_other("echo two > b.txt");
    project.sh(r#"rm "$HOME/key""#);
    assert_fails(task.rebase(), HostBlock, "could not be rebased");
    assert_eq!((task.sh("git rev-parse HEAD"), task.status()), (before, String::new()));
}

#[test]
fn gpg_signs_the_agents_commits_the_leftovers_and_the_rebase() {
    let Gpg(project) = &Gpg::with_passphrase("");
    let objects = project.sh("git count-objects");
    assert_eq!((project.concerns(), project.sh("git count-objects")), (String::new(), objects));
    let task = project.task("task");
    task.sh("echo two > a.txt; git commit -qam Unsigned --no-gpg-sign; touch new");
    project.land_other("echo two > b.txt");
    task.land();
    assert_eq!(project.sh("git log --format=%G? main..reprise/piece | xargs"), "G G G");
}

#[test]
fn a_gpg_passphrase_refuses_the_start_while_locked_and_warns_while_remembered() {
    let Gpg(project) = &Gpg::with_passphrase("made-up");
    assert_eq!(project.concerns(), "signing! signing_passphrase");
    project.sh("echo | gpg --batch --pinentry-mode loopback --passphrase made-up --clearsign");
    assert_eq!(project.concerns(), "signing_passphrase");

    let task = project.task("task");
    task.sh("echo two > a.txt; gpg-connect-agent reloadagent /bye");
    assert_fails(task.finish(), HostBlock, "sign");
    assert_eq!(task.status(), "M  a.txt");
}
