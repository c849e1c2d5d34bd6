//! Opening a pull request, and pushing to it.

use reprise_testkit::Sandbox;
use reprise_testkit::forge::GITHUB;
use serde_json::{Value, json};

use crate::piece::{P, act, attempt, piece};
use crate::{BRANCH, cards, look, on_each_forge, open};

const AWKWARD: &str = "--draft \"it\" 'now' $(touch pwned) `touch pwned` @README.md :id {owner}";

on_each_forge!(
    it_is_opened_once_and_its_words_stay_text,
    a_failure_to_open_it_stays_until_it_is_mended,
    from_a_fork_it_goes_upstream
);

fn it_is_opened_once_and_its_words_stay_text(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    let file = format!("goal = '''{AWKWARD}'''\n{}", piece().writer("a").toml());
    sandbox.run(P, &file).success();
    let body = format!("{AWKWARD}\n\n## Tasks\n\n- a");
    assert_eq!(attempt(&sandbox, "pr p --print").success().json()["body"], body);
    assert_eq!(forge.answers(200), 0);

    let sent = attempt(&sandbox, "pr p --draft").success().json();
    assert!(sent["pull_request"]["url"].as_str().unwrap().ends_with("/1"), "{sent}");
    let mut pull = json!({"number": 1, "source": "o/r", "into": "o/r", "branch": BRANCH, "target": "main", "title": AWKWARD, "body": body, "draft": true});
    assert_eq!((forge.pulls(), forge.tip(&sandbox, BRANCH)), (vec![pull.clone()], sandbox.tip(P)));
    sandbox.expect_at_rest(P, "done: a done");
    let empty = look(&sandbox);
    assert_eq!(
        [&empty["checks"], &empty["comments"], &empty["reviews"], &empty["offers"]],
        [&json!([]); 4]
    );

    sandbox.run(P, &format!("{file}[[task]]\nid = 'b'\ncommand = 'echo b > b'")).success();
    let sent = attempt(&sandbox, "pr p --body -").success().json();
    assert_eq!((&sent["updated"], &sent["piece"]["state"]), (&json!(true), &json!("done")));
    pull["body"] = "-".into();
    assert_eq!((forge.pulls(), forge.tip(&sandbox, BRANCH)), (vec![pull], sandbox.tip(P)));
    assert!(!sandbox.repo().join("pwned").exists());

    forge.set("ended", json!({"1": "closed"}));
    assert_eq!(
        (&look(&sandbox)["state"], &sandbox.status(P)["pull_request"]["opened"]),
        (&json!("closed"), &json!(false))
    );
    assert_eq!(attempt(&sandbox, "pr p").success().json()["updated"], false);
    assert_eq!((forge.pulls().len(), &look(&sandbox)["number"]), (2, &json!(2)));
}

fn a_failure_to_open_it_stays_until_it_is_mended(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    forge.set("trouble", json!("login"));
    open(&sandbox);
    let problem = || sandbox.status(P)["pull_request"]["problem"].take();
    assert!(
        problem().as_str().unwrap().contains(&format!("auth login --hostname {site}.localhost")),
        "{}",
        problem()
    );
    assert_eq!(
        (cards(&sandbox), forge.tip(&sandbox, BRANCH)),
        (vec!["Open Review".to_owned()], sandbox.tip(P))
    );

    forge.set("trouble", Value::Null);
    forge.set("refuse", json!("The base is protected"));
    act(&sandbox, "pr p");
    sandbox.kill_engine("KILL");
    assert!(sandbox.reprise(&["status", P]).stdout.contains("The base is protected"));

    forge.set("refuse", Value::Null);
    act(&sandbox, "pr p");
    assert_eq!((problem(), cards(&sandbox), forge.pulls().len()), (Value::Null, vec![], 1));
    act(&sandbox, "close p");
    assert_eq!(sandbox.status(P)["forge"], Value::Null);
}

fn from_a_fork_it_goes_upstream(site: &'static str) {
    let (sandbox, forge) = Sandbox::new().with_forge(site);
    sandbox.git(&["remote", "set-url", "origin", &forge.address("me/r.git")]);
    open(&sandbox);
    let route = |pull: &Value| [pull["source"].clone(), pull["into"].clone()];
    assert_eq!(route(&forge.pulls()[0]), ["me/r", "o/r"]);

    forge.push(&sandbox, "main", "upstream.txt", "new");
    act(&sandbox, "pr p --update");
    sandbox.expect_at_rest(P, "review: a done, sync done");
    assert_eq!(sandbox.landed(P, "upstream.txt").as_deref(), Some("new"));
    // Upstream's commit is no extra, although the fork's `main` lacks it.
    sandbox.reprise(&["pr", P]).success();
    assert_eq!(forge.pulls().len(), 1);

    sandbox.git(&[
        "config",
        &format!("remote.origin.{}-resolved", if site == GITHUB { "gh" } else { "glab" }),
        "base",
    ]);
    act(&sandbox, "pr p");
    assert_eq!(route(&forge.pulls()[1]), ["me/r", "me/r"]);
}

#[test]
fn an_ssh_alias_is_resolved_and_an_unknown_host_is_sent_no_token() {
    let (sandbox, forge) = Sandbox::new().with_tool("ssh").with_forge(GITHUB);
    let config = sandbox.write(
        sandbox.home().join("ssh-config"),
        "Host github.com-work\n  HostName github.localhost\n",
    );
    sandbox.git(&["config", "core.sshCommand", &format!("ssh -F {}", config.display())]);
    let lead_to_forge = |address: &str| {
        sandbox.git(&["remote", "set-url", "origin", address]);
        sandbox.git(&[
            "config",
            &format!("url.{}.insteadOf", forge.bare("o/r").display()),
            address,
        ]);
    };
    lead_to_forge("git@code.localhost:o/r.git");
    open(&sandbox);
    assert_eq!(
        (&sandbox.status(P)["pull_request"]["opened"], forge.answers(200) + forge.answers(404)),
        (&json!(false), 0)
    );

    lead_to_forge("git@github.com-work:o/r.git");
    assert_eq!(
        attempt(&sandbox, "pr p --print").success().json()["remotes"][0]["url"],
        "https://github.localhost/o/r"
    );
    assert_eq!(attempt(&sandbox, "pr p").success().json()["pull_request"]["opened"], true);
}

#[test]
fn a_push_by_someone_else_is_taken_in_through_the_gate_with_no_forge_program() {
    let (sandbox, forge) = Sandbox::new().with_forge(GITHUB);
    let sandbox = sandbox.without_tool("gh");
    piece()
        .flow("gate", "test ! -e bad.txt")
        .flow("repair_rounds", 0)
        .writer("a")
        .run(&sandbox)
        .success();
    act(&sandbox, "pr p");
    let theirs = forge.push(&sandbox, BRANCH, "theirs.txt", "one");
    assert!(
        attempt(&sandbox, "pr p").refused("conflict")["hint"]
            .as_str()
            .unwrap()
            .contains("--take-in")
    );
    act(&sandbox, "pr p --take-in");
    sandbox.expect_at_rest(P, "review: a done, take-in done");
    sandbox.reprise(&["pr", P]).success();
    sandbox.git(&["merge-base", "--is-ancestor", &theirs, &forge.tip(&sandbox, BRANCH)]);

    forge.push(&sandbox, BRANCH, "bad.txt", "two");
    sandbox.git(&["fetch", "--quiet"]);
    attempt(&sandbox, "sync p --from origin/reprise/p").exits(1);
    assert_eq!(
        (&sandbox.task(P, "take-in-2")["failure"]["kind"], sandbox.landed(P, "bad.txt")),
        (&json!("gate_failed"), None)
    );
}
