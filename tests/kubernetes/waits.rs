//! Trouble with the cluster, which is waited out and never fails a task.

use std::time::Duration;

use reprise_testkit::claude::{commit, say};
use serde_json::{Value, json};

use crate::namespace::{HOLD, Namespace, agent_task, command_task, hold};

pub fn a_cluster_that_is_cut_off_for_a_minute_is_waited_for() {
    let cluster = Namespace::new();
    cluster.model.script("a", [vec![hold(), commit("a.txt"), say("Done.")]]);
    cluster.start(
        "p",
        &(agent_task("a", "a") + &command_task("b", "cp a.txt b.txt") + "needs = ['a']"),
    );
    let pod = cluster.held_pod("a");
    cluster.api.set_cut(true);
    cluster.release(&pod);
    // The length of the outage is what is tested.
    std::thread::sleep(Duration::from_secs(60));
    let wait = cluster.wait_for("the wait is shown", || {
        Some(cluster.status("p")["runner_wait"].take()).filter(Value::is_object)
    });
    assert_eq!(
        (&wait["title"], &wait["needs_you"]),
        (&json!("The cluster cannot be reached"), &json!(false))
    );
    cluster.api.set_cut(false);
    cluster.expect_at_rest("p", "review: a done, b done");
    let counts = ["runner_held", "runner_released", "task_recovering", "task_failed"]
        .map(|kind| cluster.events("p", kind).len());
    assert_eq!(counts, [1, 1, 0, 0]);
    assert_eq!((cluster.model.requests("a").len(), cluster.seen(|it| it.pods.len())), (3, 2));
    cluster.expect_clean();
}

/// Starts four tasks, three at a time, with a faulty setting, and then puts that right.
fn expect_hold(
    cluster: &Namespace,
    key: &str,
    [faulty, sound]: [&str; 2],
    title: &str,
    cause: &str,
) {
    cluster.reprise(&["config", "--app", "notify_command=mark notice $(cat)"]).success();
    let tasks = String::from_iter(
        ["a", "b", "c", "d"].map(|id| command_task(id, &format!("echo > {id}.txt"))),
    );
    cluster.start("p", &format!("[flow]\nparallel = 3\n{key} = '{faulty}'\n{tasks}"));
    cluster.wait_until("the runner is held", || {
        cluster.status("p")["runner_wait"]["needs_you"] == true
    });
    let notice = cluster.wait_for_mark("notice", 1).remove(0);
    assert!(notice.contains(title) && notice.contains(cause), "{notice}");
    cluster.reprise(&["config", "p", "parallel=4"]).success();
    let status = cluster.expect_now("p", "running: a pending, b pending, c pending, d pending");
    assert_eq!(status["tasks"][3]["stage"], "Waits for Kubernetes");
    assert_eq!(status["tasks"][3]["attempts"], json!([]));
    let morning = cluster.reprise(&["needs-you"]).stdout;
    assert!(morning.contains(title) && morning.contains(&format!("{key}=VALUE")), "{morning}");

    cluster.reprise(&["config", "p", &format!("{key}={sound}")]).success();
    cluster.expect_at_rest("p", "review: a done, b done, c done, d done");
    assert_eq!(cluster.marks("notice").iter().filter(|it| it.contains(title)).count(), 1);
    assert_eq!(
        ["runner_held", "task_recovering", "task_failed"]
            .map(|kind| cluster.events("p", kind).len()),
        [1, 0, 0]
    );
    cluster.expect_clean();
}

pub fn a_missing_image_holds_the_runner_with_one_notice() {
    let cluster = Namespace::new();
    expect_hold(
        &cluster,
        "kubernetes_image",
        ["localhost/missing:1", &cluster.image],
        "The image is missing",
        "localhost/missing:1",
    );
}

pub fn a_pod_that_cannot_be_scheduled_holds_the_runner_with_one_notice() {
    let cluster = Namespace::new();
    let huge =
        cluster.template("huge", |it| it["resources"] = json!({"requests": {"cpu": "5000"}}));
    let sound = cluster.template("sound", |_| {});
    expect_hold(
        &cluster,
        "kubernetes_template",
        [&huge, &sound],
        "A Pod cannot be scheduled",
        "Insufficient cpu",
    );
}

pub fn each_fault_of_the_settings_is_named() {
    let cluster = Namespace::new();
    let task = command_task("a", "echo > a.txt");
    for (flow, cause) in [
        ("kubernetes_context = 'tset'", "There is no context `tset`"),
        ("kubernetes_image = ''", "`kubernetes_image` is not set"),
        ("kubernetes_template = 'none.yaml'", "none.yaml: No such file"),
    ] {
        let refusal =
            cluster.run("refused", &format!("[flow]\n{flow}\n{task}")).refused("bad_setting");
        assert!(refusal["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
    assert_eq!(cluster.git(&["branch", "--list", "reprise/*"]), "");

    cluster.start("p", &format!("[flow]\nkubernetes_secret = 'none'\n{task}"));
    let expect_wait = |title: &str, cause: &str| {
        cluster.wait_until(title, || {
            let wait = cluster.status("p")["runner_wait"].take();
            wait["title"] == title && wait["reason"].as_str().unwrap().contains(cause)
        });
    };
    let use_template = |file: String| {
        cluster
            .reprise(&[
                "config",
                "p",
                "kubernetes_secret=agent",
                &format!("kubernetes_template={file}"),
            ])
            .success()
    };
    expect_wait("The Secret is missing", "\"none\" not found");
    use_template(cluster.template("misspelt", |it| it["resorces"] = json!({})));
    expect_wait("The Pod template is faulty", "resorces");
    use_template(
        cluster.template("no-reprise", |it| {
            it["env"] = json!([{"name": "PATH", "value": "/nowhere"}])
        }),
    );
    expect_wait("The image cannot run tasks", "executable file not found");
    cluster.reprise(&["stop", "p", "a"]).success();
    cluster.expect_at_rest("p", "halted: a stopped");
    cluster.expect_clean();
}

pub fn doctor_checks_the_rights_the_image_and_the_secret_and_finds_a_stray() {
    let cluster = Namespace::new();
    let expect = |args: &[&str], words: &[&str]| {
        let report = cluster.reprise(&[&["doctor", "--json"], args].concat()).stdout;
        words
            .iter()
            .for_each(|words| assert!(report.contains(words), "`{words}` is not in {report}"));
    };
    expect(
        &[],
        &[
            "in the context test",
            "Enough, in the namespace",
            "claude, git",
            "agent has ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL",
        ],
    );
    cluster.expect_clean();

    cluster
        .reprise(&["config", "--app", "agent=acp@none", "acp@none.command=no-such-agent"])
        .success();
    let home = format!("reprise/home={}", reprise_host::short_name(&cluster.data()));
    for name in ["stray", "foreign"] {
        cluster.kubectl(&["create", "job", name, "--image", "localhost/missing:1"]).success();
    }
    cluster.kubectl(&["label", "job", "stray", &home]).success();
    expect(&[], &["lacks no-such-agent", "job_stray", "The Job stray in"]);
    cluster.reprise(&["config", "--app", "kubernetes_secret=none"]).success();
    expect(&["--fix"], &["The Secret is missing"]);
    cluster.wait_until("only the foreign Job is left", || {
        cluster.kubectl(&["get", "jobs", "-o", "name"]).stdout.trim() == "job.batch/foreign"
    });

    cluster
        .kubectl(&[
            "patch",
            "role",
            "reprise-engine",
            "--type=json",
            "-p",
            r#"[{"op": "remove", "path": "/rules/2"}]"#,
        ])
        .success();
    expect(&[], &["you may not create pods/exec, get pods/exec"]);
}

pub fn a_task_can_be_given_up_while_the_cluster_is_cut_off() {
    let cluster = Namespace::new();
    cluster.start(
        "p",
        &command_task("a", &format!("[ $REPRISE_ATTEMPT = 2 ] || {{ {HOLD}; }}; echo > a.txt")),
    );
    cluster.held_pod("a");
    cluster.api.set_cut(true);
    let stop = cluster.reprise_in_background(&["stop", "p", "a"]);
    cluster.wait_until("Force Quit is offered", || {
        cluster.task("p", "a")["actions"][0] == "force-quit"
    });
    cluster.reprise(&["force-quit", "p", "a"]).success();
    cluster.expect_at_rest("p", "halted: a stopped");
    drop(stop);
    cluster.api.set_cut(false);
    cluster.reprise(&["retry", "p", "a"]).success();
    cluster.expect_at_rest("p", "review: a done");
    cluster.expect_clean();
}
