//! The look at a launch's processes, and the keeper's second look before it stops a stalled child.

use nix::sys::signal::Signal::{SIGINT, SIGSTOP, SIGTERM};
use reprise_core::ExitStatus::{Code, Unknown};
use reprise_core::StopReason::Stalled;

use crate::bench::{Bench, wait_until};
use crate::shell::{HOLD, send, signalled};

const TOOL: &str = r#"perl -MPOSIX -e 'setsid; system("echo $$ > tool"); sleep 600'"#;

/// The keeper must decline, and leave the child able to finish.
fn expect_spared(bench: &Bench) {
    wait_until("the keeper has answered", || !bench.path("launch/stall.json").exists());
    bench.release();
    bench.expect(Code(0), None);
}

crate::trials! {
    fn an_idle_child_with_a_helper_is_interrupted_and_thawed() {
        let bench = Bench::started("sleep 600 & echo $! > helper; exec sleep 600");
        bench.pid_in("helper");
        assert!(!bench.launch.tree().unwrap().has_tool);
        bench.launch.stop_if_stalled(bench.launch.output_stamp()).unwrap();
        let exit = bench.launch.wait().unwrap();
        assert_eq!(exit.stopped_for, Some(Stalled));
        // A shell that is about to `exec` may drop the interrupt.
        assert!([SIGINT, SIGTERM].map(signalled).contains(&exit.status));
    }

    fn a_tool_that_shows_at_the_second_look_spares_the_child() {
        let bench = Bench::started(&format!("({TOOL} &); {HOLD}"));
        bench.pid_in("tool");
        assert!(bench.launch.tree().unwrap().has_tool);
        bench.launch.stop_if_stalled(bench.launch.output_stamp()).unwrap();
        expect_spared(&bench);
    }

    fn output_that_shows_at_the_second_look_spares_the_child() {
        let bench = Bench::new(&format!("echo Awake >&2; {HOLD}"));
        let silence = bench.launch.output_stamp();
        bench.start();
        bench.pid_in("keeper");
        bench.launch.stop_if_stalled(silence).unwrap();
        expect_spared(&bench);
    }

    fn the_cpu_time_of_a_grandchild_counts() {
        let bench = Bench::started("sh -c 'while :; do :; done'; exit");
        wait_until("it shows", || bench.launch.tree().unwrap().cpu.as_millis() >= 100);
    }

    fn a_child_that_a_dying_keeper_left_frozen_is_thawed_and_not_stopped() {
        let bench = Bench::started(&format!("{HOLD}; touch last"));
        bench.kill_keeper();
        assert!(bench.launch.tree().is_none());
        bench.launch.stop_if_stalled(bench.launch.output_stamp()).unwrap();
        send(bench.launch.pid().unwrap(), SIGSTOP);
        bench.release();
        bench.expect(Unknown, None);
        assert!(bench.path("last").exists());
    }
}
