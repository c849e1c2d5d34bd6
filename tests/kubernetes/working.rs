//! What works locally works in a Pod.

use reprise_testkit::claude::{bash, commit, say, with};
use reprise_testkit::{Sandbox, codex};
use serde_json::json;

use crate::namespace::{HOLD, KEY, Namespace, agent_task, command_task, hold, url_for_pods};

const SETUP: &str = "setup = 'mkdir -p node_modules && echo ok > node_modules/dep && test -z \"$ANTHROPIC_API_KEY\"'\n";

pub fn twelve_tasks_on_two_nodes_land_behind_a_gate() {
    let cluster = Namespace::new();
    cluster.commit(".gitignore", "node_modules\n");
    let work = "cp node_modules/dep $REPRISE_TASK.txt && git add -A && git commit -qm \"Add $REPRISE_TASK\"";
    cluster.model.script("add", [vec![bash(work), say("Done.")]]);
    let ids = Vec::from_iter((1..=12).map(|number| format!("t{number:02}")));
    let needs =
        |at: usize| if at < 8 { String::new() } else { format!("needs = ['{}']\n", ids[at - 8]) };
    let tasks = String::from_iter(
        ids.iter().enumerate().map(|(at, id)| agent_task(id, "add") + &needs(at)),
    );
    let gate = "gate = 'test -e node_modules/dep && ! env | grep -q API_KEY'\nverdict = true\n";
    cluster.start("p", &format!("[flow]\n{SETUP}{gate}{tasks}"));
    ids.iter().for_each(|id| {
        cluster.wait_until("the next task is done", || cluster.task("p", id)["state"] == "done")
    });

    let done = Vec::from_iter(ids.iter().map(|id| format!("{id} done"))).join(", ");
    let status = cluster.expect_at_rest("p", &format!("review: {done}"));
    assert_eq!(status["billing"], "The Secret `agent` in Kubernetes");
    assert!(
        status["verdict"].is_object() && status["final_check"]["failure"].is_null(),
        "{status:#}"
    );
    ids.iter()
        .for_each(|id| assert_eq!(cluster.landed("p", &format!("{id}.txt")).unwrap().trim(), "ok"));
    assert_eq!(cluster.git(&["rev-list", "--count", "main..reprise/p"]).trim(), "12");
    assert_eq!(cluster.model.requests("add").len(), 24);
    assert!(cluster.seen(|it| it.nodes.len()) >= 2);
    cluster.git(&["fsck", "--strict"]);
    cluster.expect_clean();
}

pub fn a_pod_has_the_worktree_and_its_history_and_none_of_the_users_secrets() {
    let mut cluster = Namespace::new();
    for (name, value) in
        [("MY_TOKEN", "a-token-of-the-user"), ("PLAIN", "plain"), ("PASSED", "passed on")]
    {
        cluster.sandbox.set_var(name, value);
    }
    (0..60).for_each(|number| drop(cluster.commit("old.txt", &number.to_string())));
    cluster.git(&["tag", "-am", "One", "v1", "HEAD~2"]);
    cluster.git(&["branch", "ancient", "HEAD~58"]);
    cluster.git(&["remote", "add", "origin", "https://me:a-password@example.invalid/repo"]);
    cluster.write(cluster.home().join(".config/git/ignore"), "*.mine\n");
    let look = "set -ex; test -z \"$MY_TOKEN$PLAIN$ANTHROPIC_API_KEY\"; test \"$PASSED\" = 'passed on'
        test ! -e /var/run/secrets/kubernetes.io; test -z \"$(git config --list | grep password)\"
        test -z \"$(git status --porcelain)\"; git fsck; git log --all -p >/dev/null; git diff main --stat
        git describe | cut -c1-4 > described; git rev-list --count HEAD > depth; echo x > note.mine
        printf '#!/bin/sh\\n' > run; chmod +x run; ln -s run link; git rm -q old.txt; git add -A; git commit -qm Look
        echo left > 'left over é'";
    cluster
        .model
        .script("tell", [vec![bash("echo $ANTHROPIC_API_KEY | tee key.txt"), say("Done.")]]);
    let tasks = command_task("look", look) + &agent_task("tell", "tell");
    cluster.start("p", &format!("[flow]\nallow = ['$PASSED']\nrepair_rounds = 0\n{tasks}"));
    cluster.expect_at_rest("p", "halted: look done, tell blocked");

    let modes = cluster.git(&[
        "-c",
        "core.quotePath=false",
        "ls-tree",
        "--format=%(objectmode) %(path)",
        "reprise/p",
    ]);
    let expected = [
        "100644 README.md",
        "100644 depth",
        "100644 described",
        "100644 left over é",
        "120000 link",
        "100755 run",
    ];
    assert_eq!(Vec::from_iter(modes.lines()), expected);
    assert_eq!(
        ["described", "depth"].map(|it| cluster.landed("p", it).unwrap().trim().to_owned()),
        ["v1-2", "50"]
    );
    assert_eq!(cluster.git(&["log", "-1", "--format=%an %s", "reprise/p~"]).trim(), "Test Look");
    assert_eq!(cluster.task("p", "tell")["failure"]["kind"], "suspect_files");
    cluster.reprise(&["engine", "stop"]).success();
    let transcript = cluster.reprise(&["transcript", "p", "tell", "--json"]).success().stdout;
    assert!(!transcript.contains(KEY) && transcript.contains("[secret]"), "{transcript}");
    cluster.expect_clean();
}

pub fn a_nudge_a_question_and_a_stop_reach_their_agents() {
    let cluster = Namespace::new();
    cluster
        .model
        .script("nudged", [vec![say_and("Looking.", hold()), commit("a.txt"), say("Done.")]]);
    let ask = bash("reprise report blocked --question 'Which port?'");
    cluster.model.script("asks", [vec![ask, say("Asked.")], vec![commit("b.txt"), say("Done.")]]);
    let stopped = command_task("c", &format!("echo draft > c.txt; {HOLD}"));
    cluster.start("p", &(agent_task("a", "nudged") + &agent_task("b", "asks") + &stopped));

    let pod = cluster.held_pod("a");
    cluster.wait_until("the transcript is live", || {
        cluster.reprise(&["transcript", "p", "a"]).stdout.contains("Looking.")
    });
    assert!(cluster.reprise(&["agents"]).stdout.contains(&pod));
    let nudge = cluster.reprise_in_background(&["nudge", "p", "a", "Use tabs."]);
    cluster.wait_until("the note is in the Pod", || {
        let notes = format!("cat {}/launches/*/*/posts.json", cluster.data().display());
        cluster.kubectl(&["exec", &pod, "--", "sh", "-c", &notes]).stdout.contains("Use tabs.")
    });
    cluster.release(&pod);
    nudge.finish().success();
    cluster.held_pod("c");
    cluster.reprise(&["stop", "p", "c"]).success();
    cluster.expect_at_rest("p", "halted: a done, b blocked, c stopped");
    cluster.model.last_request("nudged").expect(&["Use tabs."]);
    let worktree = cluster.task("p", "c")["worktree"].as_str().unwrap().to_owned();
    assert_eq!(std::fs::read_to_string(format!("{worktree}/c.txt")).unwrap(), "draft\n");
    cluster.expect_clean();

    cluster.reprise(&["unblock", "p", "b", "--message", "Port 80."]).success();
    cluster.expect_at_rest("p", "halted: a done, b done, c stopped");
    cluster.model.last_request("asks").expect(&["Asked.", "Port 80."]);
    cluster.expect_clean();
}

fn say_and(text: &str, step: serde_json::Value) -> serde_json::Value {
    with(step, json!({"text": text}))
}

pub fn a_conflict_is_repaired_in_a_new_pod_that_is_set_up_again() {
    let cluster = Namespace::new();
    cluster.commit(".gitignore", "node_modules\n");
    let write =
        bash(&format!("echo b > list.txt; git add -A; git commit -qm B; echo mine > .env; {HOLD}"));
    let repair = "test -e node_modules/dep && grep -q mine .env || exit 1
        git rebase reprise/p; printf 'a\\nb\\n' > list.txt; git add list.txt; GIT_EDITOR=true git rebase --continue";
    cluster
        .model
        .script("second", [vec![write, say("Done.")], vec![bash(repair), say("Repaired.")]]);
    cluster.write(".git/info/exclude", ".env\n");
    let setup = SETUP.replace("mkdir", "echo default > .env && mkdir");
    let tasks =
        command_task("a", &format!("{HOLD}; echo a > list.txt")) + &agent_task("b", "second");
    cluster.start("p", &format!("[flow]\n{setup}{tasks}"));
    let second = cluster.held_pod("b");
    cluster.release(&cluster.held_pod("a"));
    cluster.expect_soon("p", "running: a done, b running");
    cluster.release(&second);
    cluster.expect_at_rest("p", "review: a done, b done");
    assert_eq!(cluster.landed("p", "list.txt").unwrap().trim(), "a\nb");
    assert_eq!(cluster.events("p", "task_recovering").len(), 1);
    cluster.expect_clean();
}

pub fn a_stalled_agent_is_resumed_and_a_looping_one_is_stopped() {
    let cluster = Namespace::new();
    let silence = with(say("Never."), json!({"delay": 300}));
    cluster.model.script("stalls", [vec![silence], vec![commit("a.txt"), say("Done.")]]);
    cluster.model.script(
        "loops",
        [vec![with(bash("cat missing.txt"), json!({"until": "wrap up"})), say("I was stuck.")]],
    );
    let tasks = agent_task("a", "stalls") + &agent_task("b", "loops");
    cluster.start("p", &format!("[flow]\nstall_after = '10s'\n{tasks}"));
    let has = |cause: &str| {
        cluster.events("p", "task_recovering").iter().any(|text| text.contains(cause))
    };
    cluster.wait_until("both are dealt with", || has("Stalled") && has("Going in circles"));
    cluster.wait_until("the first has landed", || cluster.task("p", "a")["state"] == "done");
    cluster.reprise(&["stop", "p"]).success();
    cluster.expect_clean();
}

pub fn codex_works_and_resumes_in_a_new_pod() {
    let (cluster, (codex, model)) = (Namespace::new(), Sandbox::new().with_codex());
    let config = std::fs::read_to_string(codex.home().join(".codex/config.toml")).unwrap();
    let config = config.replace(&model.url(), &url_for_pods(&model));
    cluster
        .kubectl(&[
            "create",
            "secret",
            "generic",
            "codex",
            "--from-literal",
            &format!("CODEX_API_KEY={KEY}"),
        ])
        .success();
    let template = cluster.template("codex", |it| {
        it["env"].as_array_mut().unwrap().push(json!({"name": "CONFIG", "value": config}))
    });
    let first = vec![codex::commit("first.txt"), codex::shell(HOLD), say("Never.")];
    model.script("work", [first, vec![codex::commit("second.txt"), say("Done.")]]);
    let flow = format!(
        "[flow]\nagent = 'codex'\npermissions = 'bypass'\nkubernetes_secret = 'codex'\nkubernetes_template = '{template}'
         setup = 'mkdir -p ~/.codex && echo \"$CONFIG\" > ~/.codex/config.toml'\n"
    );
    cluster.start("p", &(flow + &agent_task("a", "work")));
    cluster.evict(&cluster.held_pod("a"));
    cluster.expect_at_rest("p", "review: a done");
    assert_eq!(cluster.landed_files("p"), ["README.md", "first.txt", "second.txt"]);
    assert_eq!(cluster.task("p", "a")["attempts"].as_array().unwrap().len(), 1);
    model.last_request("work").expect(&["Add first.txt"]);
    cluster.expect_clean();
}

pub fn submodules_large_files_and_hooks_work() {
    let (cluster, library) = (Namespace::new(), Sandbox::new());
    let lfs = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .map(|it| it.join("git-lfs"))
        .find(|it| it.exists());
    std::os::unix::fs::symlink(
        lfs.expect("the tests need `git-lfs` on PATH"),
        cluster.bin().join("git-lfs"),
    )
    .unwrap();
    cluster.git(&["config", "--global", "protocol.file.allow", "always"]);
    cluster.git(&["submodule", "add", "--quiet", library.repo().to_str().unwrap(), "library"]);
    cluster.git(&["commit", "--quiet", "--message", "Add the library"]);
    cluster.git(&["lfs", "install"]);
    cluster.commit(".gitattributes", "*.bin filter=lfs -text\n");
    cluster.commit("old.bin", "old content\n");
    let hook = cluster.write(".git/hooks/commit-msg", "#!/bin/sh\necho Hooked >> \"$1\"\n");
    std::fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let work = "set -ex; test -z \"$(git status --porcelain)\"; git -C library log --oneline
        cat old.bin library/README.md > new.bin; git add -A; git commit -qm New";
    cluster.start(
        "p",
        &format!(
            "[flow]\ngate = 'test ! -e new.bin || grep -q \"A project\" new.bin'\n{}",
            command_task("a", work)
        ),
    );
    cluster.expect_at_rest("p", "review: a done");
    assert!(cluster.landed("p", "new.bin").unwrap().starts_with("version https://git-lfs"));
    assert_eq!(
        cluster.git(&["cat-file", "--filters", "reprise/p:new.bin"]).trim(),
        "old content\nA project"
    );
    assert!(cluster.git(&["log", "-1", "--format=%B", "reprise/p"]).contains("Hooked"));
    cluster.expect_clean();
}
