//! An engine that dies with no client open.

use reprise_testkit::{Run, Sandbox, is_running, signal};

use crate::piece::{act, commands, launches};

fn start_holding(sandbox: &Sandbox, flow: &str, next: &str) {
    let file = commands(flow, &[("a", "hold a; touch a"), ("b", next)]);
    sandbox.start("p", &(file + "needs = ['a']\n"));
    sandbox.wait_for_mark("a", 1);
}

#[test]
fn a_dead_engine_is_replaced_and_each_piece_keeps_its_secrets_off_the_disk() {
    let mut sandbox = Sandbox::new().with_pasta();
    act(&sandbox, "engine start");
    for name in ["p", "q"] {
        sandbox.set_var("A_TOKEN", format!("made-up-of-{name}"));
        let file = commands(
            "allow = ['$A_TOKEN']",
            &[("a", "hold a; touch a"), ("b", "mark $REPRISE_PIECE $A_TOKEN; touch b")],
        );
        sandbox.start(name, &(file + "needs = ['a']\n"));
    }
    sandbox.wait_for_mark("a", 2);

    for _ in 0..3 {
        sandbox.crash_engine();
    }
    sandbox.release("a");
    for name in ["p", "q"] {
        sandbox.wait_until("it lands with no client", || sandbox.landed(name, "b").is_some());
        assert_eq!(
            sandbox.marks(name),
            [format!("made-up-of-{name}")],
            "{}",
            sandbox.reprise(&["events", name])
        );
        assert_eq!(launches(&sandbox.task(name, "a")), [1]);
    }
    let found = Run::of(
        sandbox.command("grep").args(["-rl", "-D", "skip", "made-up-of"]).arg(sandbox.data()),
    );
    assert_eq!(found.stdout, "");
}

#[test]
fn a_timer_alone_is_reason_to_come_back() {
    let sandbox = Sandbox::new().with_pasta();
    let flow = "on_failure = 'auto-retry'\nbackoff = '3s'";
    sandbox.start("p", &commands(flow, &[("a", "touch a; [ $REPRISE_ATTEMPT = 2 ]")]));
    sandbox.wait_until("it has failed", || sandbox.task("p", "a")["retries"] == 1);
    sandbox.crash_engine();
    sandbox.wait_until("the retry lands", || sandbox.landed("p", "a").is_some());
}

#[test]
fn an_engine_that_was_stopped_or_had_no_work_stays_down() {
    let sandbox = Sandbox::new().with_pasta();
    let expect_down_after = |end: &dyn Fn()| {
        act(&sandbox, "engine start");
        let watchdog = sandbox.watchdog_pid().unwrap();
        end();
        sandbox.wait_until("the watchdog has ended", || !is_running(watchdog));
        assert_eq!(sandbox.engine_pid(), None);
    };
    expect_down_after(&|| _ = sandbox.crash_engine());
    start_holding(&sandbox, "", "true");
    expect_down_after(&|| _ = act(&sandbox, "engine stop"));
    expect_down_after(&|| sandbox.kill_engine("TERM"));
}

#[test]
fn a_dead_watchdog_is_replaced_too() {
    let sandbox = Sandbox::new().with_pasta();
    start_holding(&sandbox, "", "touch b");
    let first = sandbox.watchdog_pid().unwrap();
    signal(first, "KILL");
    sandbox.wait_until("there is another", || sandbox.watchdog_pid().is_some_and(|it| it != first));
    sandbox.crash_engine();
    sandbox.release("a");
    sandbox.wait_until("it lands with no client", || sandbox.landed("p", "b").is_some());
}

#[test]
fn an_engine_that_keeps_dying_is_told_of_and_still_comes_back() {
    let sandbox = Sandbox::new().with_pasta();
    sandbox.reprise(&["config", "--app", r#"notify_command=mark told "$(cat)""#]).success();
    start_holding(&sandbox, "", "touch b");
    for _ in 0..5 {
        sandbox.crash_engine();
    }
    assert!(sandbox.wait_for_mark("told", 1)[0].contains("engine keeps dying"));

    sandbox.release("a");
    sandbox.wait_until("it lands with no client", || sandbox.landed("p", "b").is_some());
    assert!(sandbox.reprise(&["doctor"]).stdout.contains("died 5 times in a row"));
}

#[test]
fn after_a_stop_a_secret_comes_from_the_login_shell_and_never_from_another_project() {
    let mut sandbox = Sandbox::new().with_pasta().with_var("A_TOKEN", "made-up-own");
    start_holding(&sandbox, "allow = ['$A_TOKEN']", "mark seen $A_TOKEN; touch b");
    act(&sandbox, "engine stop");

    let profile = format!("PATH='{}'\nexport A_TOKEN=made-up-own\n", sandbox.bin().display());
    sandbox.write(sandbox.home().join(".profile"), &profile);
    sandbox.set_var("A_TOKEN", "made-up-other");
    Run::of(sandbox.reprise_command(&["engine", "start"]).current_dir(sandbox.home())).success();
    sandbox.release("a");
    assert_eq!(sandbox.wait_for_mark("seen", 1), ["made-up-own"]);
}
