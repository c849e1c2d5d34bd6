//! Stops, timeouts, leftovers, and a keeper that dies.

use std::fs;
use std::time::Duration;

use nix::sys::signal::Signal::{SIGINT, SIGKILL, SIGSTOP, SIGTERM};
use reprise_core::ExitStatus::{Code, NotSpawned, Unknown};
use reprise_core::StopReason::{Lingering, Operator, Timeout};
use reprise_host::is_running;

use crate::bench::{Bench, wait_until};
use crate::shell::{HOLD, send, signalled};

/// Shell code that leaves an orphan in a session of its own, and waits for its pid in `stray`.
fn stray(prelude: &str) -> String {
    let perl = format!(r#"POSIX::setsid(); {prelude} system("echo $$ > stray"); sleep 600"#);
    format!("(perl -MPOSIX -e '{perl}' &); until [ -s stray ]; do sleep 0.05; done")
}

fn holding(prelude: &str, may_kill: bool) -> Bench {
    let mut bench = Bench::new(&format!("{prelude}\n{HOLD}"));
    bench.spec.may_kill = may_kill;
    bench.start();
    bench.pid_in("keeper");
    bench
}

crate::trials! {
    fn a_stop_before_the_start_spawns_nothing() {
        let bench = Bench::new("touch ran");
        bench.launch.stop(Operator).unwrap();
        bench.start();
        let exit = bench.launch.wait().unwrap();
        assert!(matches!(exit.status, NotSpawned(_)));
        assert_eq!(exit.stopped_for, Some(Operator));
        assert!(!bench.path("ran").exists());
    }

    fn a_stop_that_races_the_start_always_holds() {
        for _ in 0..10 {
            let bench = Bench::new("exec sleep 600");
            std::thread::scope(|scope| {
                scope.spawn(|| bench.start());
                wait_until("the start is under way", || bench.launch.label().is_some());
                bench.launch.stop(Operator).unwrap();
            });
            assert_eq!(bench.launch.wait().unwrap().stopped_for, Some(Operator));
        }
    }

    fn a_stop_after_the_end_changes_nothing() {
        let bench = Bench::started("true");
        bench.expect(Code(0), None);
        bench.launch.stop(Operator).unwrap();
        bench.expect(Code(0), None);
    }

    fn a_stop_interrupts_a_shells_command_and_the_first_reason_stands() {
        let inner = format!("trap \"exit 9\" INT; {HOLD}");
        let bench = Bench::started(&format!("trap : INT; sh -c '{inner}'; exit $?"));
        bench.pid_in("keeper");
        bench.launch.stop(Lingering).unwrap();
        bench.launch.stop(Operator).unwrap();
        bench.expect(Code(9), Some(Lingering));
    }

    fn a_frozen_child_is_thawed_to_hear_the_stop() {
        let bench = Bench::started("echo $$ > child; exec sleep 600");
        send(bench.pid_in("child"), SIGSTOP);
        bench.launch.stop(Operator).unwrap();
        assert_eq!(bench.launch.wait().unwrap().stopped_for, Some(Operator));
    }

    fn an_ignored_interrupt_is_followed_by_sigterm() {
        let bench = holding("trap '' INT", false);
        bench.launch.stop(Operator).unwrap();
        bench.expect(signalled(SIGTERM), Some(Operator));
    }

    fn a_gate_that_ignores_both_is_killed_and_an_agent_is_not() {
        let agent = holding("trap 'touch asked' INT; trap '' TERM", false);
        agent.launch.stop(Operator).unwrap();
        wait_until("the agent is asked first", || agent.path("asked").exists());
        let gate = holding("trap '' INT TERM", true);
        gate.launch.stop(Operator).unwrap();
        gate.expect(signalled(SIGKILL), Some(Operator));
        wait_until("it is on record", || agent.launch.ignores_stop());
        agent.release();
        agent.expect(Code(0), Some(Operator));
    }

    fn force_quit_kills_even_an_agent() {
        let bench = holding("trap '' INT TERM", false);
        bench.launch.force_quit().unwrap();
        bench.expect(signalled(SIGKILL), Some(Operator));
    }

    fn the_timeout_holds_with_no_one_waiting() {
        let mut bench = Bench::new("");
        (bench.spec.program, bench.spec.args) = ("sleep".into(), vec!["600".into()]);
        bench.spec.timeout = Some(Duration::from_millis(100));
        bench.start();
        wait_until("the exit is recorded", || bench.launch.exit().is_some());
        bench.expect(signalled(SIGINT), Some(Timeout));
    }

    fn leftovers_that_hold_the_output_are_ended_in_any_session() {
        let bench = Bench::started(&format!("sleep 600 & echo $! > near; {}", stray("")));
        bench.expect(Code(0), None);
        assert!(!is_running(bench.pid_in("near")));
        assert!(!is_running(bench.pid_in("stray")));
    }

    fn a_leftover_that_ignores_sigterm_is_killed() {
        let bench = Bench::started(&stray(r#"$SIG{TERM} = "IGNORE";"#));
        bench.expect(Code(0), None);
        assert!(!is_running(bench.pid_in("stray")));
    }

    fn a_child_whose_keeper_died_is_watched_to_its_end_and_never_doubled() {
        let bench = Bench::started(&format!("echo ran >> runs; {}; {HOLD}; touch last", stray("")));
        bench.kill_keeper();
        bench.start();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                bench.expect(Unknown, None);
                assert!(bench.path("last").exists());
            });
            bench.release();
        });
        assert_eq!(bench.read("runs"), "ran\n");
        assert!(!is_running(bench.pid_in("stray")));
    }

    fn a_child_whose_keeper_died_still_hears_a_stop() {
        let bench = holding("", false);
        bench.kill_keeper();
        bench.launch.stop(Operator).unwrap();
        bench.expect(Unknown, Some(Operator));
        assert!(!is_running(bench.launch.pid().unwrap()));
    }

    fn a_child_that_kills_its_keeper_at_once_still_times_out() {
        let mut bench = Bench::new("kill -9 $PPID; exec sleep 600");
        bench.spec.timeout = Some(Duration::from_secs(2));
        bench.start();
        assert_eq!(bench.launch.wait().unwrap().stopped_for, Some(Timeout));
        assert!(!is_running(bench.launch.pid().unwrap()));
    }

    fn a_stranger_with_the_recorded_pid_is_neither_awaited_nor_signalled() {
        let stranger = holding("", false);
        let identity: serde_json::Value =
            serde_json::from_str(&stranger.read("launch/child.json")).unwrap();
        for (field, other) in [("started", serde_json::json!(1)), ("boot", "earlier".into())] {
            let mut recorded = identity.clone();
            recorded[field] = other;
            let bench = Bench::new("");
            fs::create_dir(bench.path("launch")).unwrap();
            for file in ["launch/keeper.json", "launch/child.json"] {
                fs::write(bench.path(file), recorded.to_string()).unwrap();
            }
            bench.launch.force_quit().unwrap();
            bench.expect(Unknown, Some(Operator));
        }
        stranger.release();
        stranger.expect(Code(0), None);
    }
}
