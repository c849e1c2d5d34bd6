//! What no commit may hold unless a person approves.

use std::path::Path;

use reprise_core::Environment;
use reprise_core::secrets::Secrets;
use reprise_git::Repo;
use reprise_testkit::Sandbox;
use reprise_testkit::claude::{bash, say};

use crate::piece::{P, act, attempt, events, expect_failure, piece};
use crate::{agent_task, sh};

const SECRET: &str = "made-up-api-token";
/// The scripts put tokens together from this, so that no token stands in this file.
const RANDOM: &str = "q7Lm2Xv9Rt4Bn8Kc1Zs6Wd3Hy5Jf0Gp7Ua2Ve9Ti4No8Mb1Qx6Cw3Dk5Eh0Fl7Sr";

fn sandbox() -> Sandbox {
    let sandbox =
        Sandbox::new().with_pasta().with_var("MY_API_TOKEN", SECRET).with_var("BODY", RANDOM);
    sandbox
        .reprise(&["config", "--project", "allow=$MY_API_TOKEN", "on_failure=skip-dependents"])
        .success();
    sandbox
}

#[test]
fn each_kind_of_finding_blocks_in_any_commit_until_it_is_approved() {
    let sandbox = sandbox();
    sh(&sandbox, "echo local.cfg > .gitignore; cp .gitignore .worktreeinclude; git add .; git commit -qm Include
                  echo DB_PASSWORD=made-up-password > local.cfg");
    let undone = "echo $MY_API_TOKEN > gone; git add .; git commit -qm One; git rm -q gone; touch other; git add .; git commit -qm Two";
    let cases = [
        (
            "variable",
            "echo key=$MY_API_TOKEN > settings",
            "`settings` holds the value of MY_API_TOKEN",
        ),
        ("included", "cp local.cfg copy", "`copy` holds the value of DB_PASSWORD"),
        ("token", "echo ghp_$BODY > token", "`token` holds a GitHub token"),
        (
            "key",
            r#"printf -- '-----BEGIN PRIVATE KEY-----\n%s\n' $BODY > key"#,
            "`key` holds a private key",
        ),
        ("env", "mkdir web; echo A=1 > web/.env", "`web/.env`"),
        ("link", "ln -s ../outside link", "leaves the repository"),
        (
            "dependencies",
            "mkdir -p node_modules/a; touch node_modules/a/index.js",
            "`node_modules` is a folder of dependencies",
        ),
        ("large", "head -c 11000000 /dev/zero > large", "`large` is a new file of 11 MB"),
        ("undone", undone, "`gone` holds the value"),
        (
            "message",
            "touch told; git add .; git commit -qm \"Use $MY_API_TOKEN\"",
            "commit's message",
        ),
    ];
    cases.iter().fold(piece(), |piece, case| piece.task(case.0, case.1)).run(&sandbox).exits(1);
    for (id, _, finding) in cases {
        assert_eq!(sandbox.task(P, id)["state"], "blocked", "{id}");
        expect_failure(&sandbox, id, Some("suspect_files"), &[finding]);
    }
    attempt(&sandbox, "complete p token");
    sandbox.reprise(&["wait", P]).exits(1);
    assert_eq!(sandbox.tip(P), sandbox.git(&["rev-parse", "main"]));
    assert!(!sandbox.status(P).to_string().contains(SECRET));

    cases.iter().for_each(|case| act(&sandbox, &format!("approve p {}", case.0)));
    sandbox.reprise(&["wait", P]).success();
    assert!(
        sandbox.landed(P, "web/.env").is_some()
            && events(&sandbox).contains("You approved its suspect files")
    );
}

#[test]
fn what_the_base_tracks_a_template_and_a_large_file_in_lfs_are_no_finding() {
    let sandbox = sandbox().with_tool("git-lfs");
    sh(&sandbox, "git lfs install --local; git lfs track '*.bin'; mkdir node_modules; touch node_modules/a
                  echo A=1 > .env; echo ghp_$BODY > fixture; ln -s /etc/hosts link; git add .; git commit -qm Base");
    let command = "echo B=2 >> .env; touch node_modules/b .env.example; echo more >> fixture; git mv link moved
                   ln -s ../README.md node_modules/inside; head -c 11000000 /dev/zero > large.bin";
    piece().task("a", command).ends(&sandbox, "review: a done");
    act(&sandbox, "merge p");
    assert_eq!(std::fs::metadata(sandbox.repo().join("large.bin")).unwrap().len(), 11_000_000);
}

#[test]
fn an_agent_gets_repair_rounds_to_take_it_out_of_its_commits() {
    let (sandbox, model) = sandbox().with_claude();
    let leak = |id| {
        bash(&format!("touch {id}; echo T=$MY_API_TOKEN > .env; git add .; git commit -qm Work"))
    };
    let mend = bash(
        "git reset --soft $(git merge-base HEAD reprise/p); git rm -qf .env; git commit -qm Work",
    );
    model.script("a", [vec![leak("a"), say("Done.")], vec![mend, say("Mended.")]]);
    model.script(
        "b",
        [
            vec![leak("b"), say("Done.")],
            vec![bash("git rm -q .env; git commit -qm Drop"), say("Mended.")],
        ],
    );
    let file = piece().flow("verdict", false).toml()
        + &agent_task("a", "claude")
        + &agent_task("b", "claude");
    sandbox.run(P, &file);
    sandbox.expect_now(P, "halted: a done, b blocked");
    model.last_request("a").expect(&["`.env` holds the value of MY_API_TOKEN"]);
    expect_failure(&sandbox, "b", Some("suspect_files"), &["`.env`"]);
    assert!(!sandbox.git(&["log", "--patch", "reprise/p"]).contains(SECRET));
}

fn findings_in_history(repository: &Path, sandbox: &Sandbox) -> Vec<String> {
    let repo = Repo::at(repository, Environment(sandbox.env().clone()));
    let found = repo.screen(&[], "HEAD", &Secrets::new()).unwrap();
    found.into_iter().map(|it| format!("{} {}", it.file.path, it.finding)).collect()
}

#[test]
fn this_repositorys_history_and_the_samples_raise_no_alarm() {
    let sandbox = Sandbox::new().with_pasta().with_var("REPRISE_SCRIPTED_PACE", "0");
    sandbox.git(&["config", "--global", "safe.directory", "*"]);
    assert_eq!(findings_in_history(env!("CARGO_MANIFEST_DIR").as_ref(), &sandbox), [""; 0]);

    let sample = sandbox.reprise(&["demo", "--json"]).json();
    let [repo, name] = ["repo", "name"].map(|field| sample[field].as_str().unwrap());
    sandbox.reprise(&["retry", name, "--all-failed", "--yes", "--repo", repo]).success();
    sandbox.reprise(&["wait", name, "--repo", repo]).success();
    sandbox.reprise(&["merge", name, "--yes", "--repo", repo]).success();
    assert_eq!(findings_in_history(repo.as_ref(), &sandbox), [""; 0]);
}
