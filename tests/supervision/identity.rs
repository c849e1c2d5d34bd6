//! Who is who: strangers with a recorded pid, rival engines, and a keeper that dies.

use std::collections::BTreeSet;
use std::fs;

use reprise_host::Launch;
use reprise_testkit::claude::{bash, commit, say};
use reprise_testkit::{Sandbox, is_running};
use serde_json::{Value, json};

use crate::piece::{EAGER, act, agents, commands, file_of, identity, kill, launches, live_launch};

const STRANGER: &str = "trap 'mark signalled' INT TERM HUP USR1 CONT; hold stranger";

/// Makes the record name the stranger, as it would if the pid had been used again.
fn pass_pid_on(launch: &Launch, role: &str, stranger: &Launch, (field, value): &(&str, Value)) {
    let mut recorded = identity(stranger, "child");
    recorded[field] = value.clone();
    fs::write(file_of(launch, &format!("{role}.json")), recorded.to_string()).unwrap();
}

/// A pid that came round again, and one that has its start time too, after a reboot.
fn differences() -> [(&'static str, Value); 2] {
    [("started", json!(1)), ("boot", json!("an earlier boot"))]
}

#[test]
fn a_stranger_is_not_adopted_and_the_lost_task_goes_on_unless_it_was_stopped() {
    for difference in differences() {
        let sandbox = Sandbox::new().with_pasta();
        let lost = "echo row >> ledger; [ $REPRISE_ATTEMPT = 2 ] || hold ready";
        let stopped = "trap '' INT TERM; hold ready";
        let tasks = [("lost", lost), ("stopped", stopped), ("stranger", STRANGER)];
        sandbox.start("p", &commands("parallel = 3", &tasks));
        sandbox.wait_for_mark("ready", 2);
        sandbox.wait_for_mark("stranger", 1);
        let [lost, stopped, stranger] = tasks.map(|(id, _)| live_launch(&sandbox, id));
        act(&sandbox, "stop p stopped");
        sandbox.kill_engine("KILL");
        for launch in [&lost, &stopped] {
            for role in ["keeper", "child"] {
                kill(&sandbox, launch, role);
                pass_pid_on(launch, role, &stranger, &difference);
            }
        }

        let status =
            sandbox.expect_soon("p", "running: lost done, stopped stopped, stranger running");
        assert_eq!(status["tasks"][0]["retries"], 0);
        assert_eq!(status["tasks"][0]["attempts"][0]["failure"]["kind"], "lost");
        assert_eq!(sandbox.landed("p", "ledger").unwrap(), "row");
        sandbox.release("stranger");
        sandbox.expect_at_rest("p", "halted: lost done, stopped stopped, stranger done");
        assert_eq!(sandbox.marks("signalled"), [""; 0]);
        assert_eq!(sandbox.marks("ready").len(), 2);
    }
}

#[test]
fn not_even_force_quit_signals_a_stranger() {
    for difference in differences() {
        let sandbox = Sandbox::new().with_pasta();
        let tasks = [("a", "trap '' INT TERM; hold a"), ("stranger", STRANGER)];
        sandbox.start("p", &commands("", &tasks));
        sandbox.wait_for_mark("stranger", 1);
        let [a, stranger] = tasks.map(|(id, _)| live_launch(&sandbox, id));
        for role in ["keeper", "child"] {
            pass_pid_on(&a, role, &stranger, &difference);
        }
        act(&sandbox, "stop p a --force --yes");

        sandbox.release("a");
        sandbox.release("stranger");
        sandbox.expect_at_rest("p", "halted: a stopped, stranger done");
        assert_eq!(sandbox.marks("signalled"), [""; 0]);
    }
}

#[test]
fn clients_that_race_to_replace_a_dead_engine_get_one_and_it_adopts() {
    let sandbox = Sandbox::new().with_pasta();
    sandbox.start("p", &commands(EAGER, &[("a", "hold a; touch a.txt")]));
    sandbox.wait_for_mark("a", 1);
    for death in ["KILL", "TERM", "KILL"] {
        sandbox.kill_engine(death);
        let clients =
            [(); 5].map(|()| sandbox.reprise_in_background(&["engine", "start", "--json"]));
        let answers = clients.map(|client| client.finish().success().json()["pid"].as_u64());
        assert_eq!(BTreeSet::from(answers), [sandbox.engine_pid().map(u64::from)].into());
    }
    sandbox.release("a");
    assert_eq!(launches(&sandbox.expect_at_rest("p", "review: a done")["tasks"][0]), [1]);
    assert_eq!(sandbox.marks("a").len(), 1);
}

#[test]
fn no_step_is_doubled_when_its_keeper_is_killed() {
    let alone = r#"mkdir "$SHARED/alone" || mark doubled; hold $1; rmdir "$SHARED/alone""#;
    let sandbox = Sandbox::new().with_pasta().with_script("alone", alone);
    let flow = format!("{EAGER}\nsetup = '[ -z \"$REPRISE_TASK\" ] || alone setup'");
    let file = commands(&flow, &[("a", "touch a.txt; alone work")]) + "gate = 'alone gate'\n";
    sandbox.start("p", &file);
    for step in ["setup", "work", "gate"] {
        sandbox.wait_for_mark(step, 1);
        let is_the_step = |launch: &Launch| {
            launch.exit().is_none() && launch.label().is_some_and(|line| line.ends_with(step))
        };
        let launch = sandbox.wait_for("it alone is live", || {
            let mut live: Vec<_> = sandbox.launches().into_iter().filter(is_the_step).collect();
            live.pop().filter(|_| live.is_empty())
        });
        kill(&sandbox, &launch, "keeper");
        assert_eq!(sandbox.status("p")["at_rest"], false);
        assert!(is_running(launch.pid().unwrap()));
        sandbox.release(step);
    }
    assert_eq!(sandbox.expect_at_rest("p", "review: a done")["tasks"][0]["retries"], 0);
    assert_eq!(sandbox.marks("doubled"), [""; 0]);
    assert_eq!(sandbox.git(&["rev-list", "--count", "main..reprise/p"]), "1");
}

#[test]
#[cfg(target_os = "linux")]
fn a_sandbox_whose_keeper_dies_as_it_starts_runs_nothing() {
    let sandbox = Sandbox::new().with_pasta();
    let (pasta, slow) = (sandbox.bin().join("pasta"), sandbox.shared().join("slow"));
    // Pasta is given no variables.
    let script = format!(
        "export PATH='{}'; [ ! -e '{}' ] || hold network; exec '{}' \"$@\"",
        sandbox.bin().display(),
        slow.display(),
        fs::read_link(pasta).unwrap().display()
    );
    let sandbox = sandbox.with_script("pasta", &script);
    let tasks = [("a", r#"touch "$SHARED/slow""#), ("b", "mark ran; touch b.txt")];
    sandbox.start("p", &commands("parallel = 1", &tasks));
    sandbox.wait_for_mark("network", 1);
    let starting = sandbox.launches().into_iter().find(|launch| launch.exit().is_none()).unwrap();
    kill(&sandbox, &starting, "keeper");
    sandbox.release("network");

    sandbox.expect_at_rest("p", "review: a done, b done");
    assert_eq!(sandbox.marks("ran").len(), 1);
    assert!(sandbox.landed("p", "b.txt").is_some());
}

#[test]
fn an_agent_whose_keeper_is_killed_finishes_its_turn_and_lands() {
    let (sandbox, model) = Sandbox::new().with_claude();
    model.script("a", [vec![bash("hold a"), commit("a.txt"), say("Done.")], vec![say("Done.")]]);
    sandbox.start("p", &agents(EAGER, &["a"]));
    sandbox.wait_for_mark("a", 1);
    let launch = live_launch(&sandbox, "a");
    kill(&sandbox, &launch, "keeper");
    assert_eq!(live_launch(&sandbox, "a").pid(), launch.pid());

    sandbox.release("a");
    let status = sandbox.expect_at_rest("p", "review: a done");
    assert_eq!(launches(&status["tasks"][0]).len(), 1);
    assert_eq!(sandbox.landed("p", "a.txt").unwrap(), "work");
}
