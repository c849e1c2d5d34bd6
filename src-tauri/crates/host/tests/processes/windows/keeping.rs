//! Keepers, stops, leftovers and stalls.

use std::fs;
use std::time::Duration;

use reprise_core::ExitStatus::{Code, Signal, Unknown};
use reprise_core::StopReason::{Operator, Stalled, Timeout};
use reprise_host::{DataFolder, Launch, Liveness, SleepInhibitor, is_running};
use windows_sys::Win32::Foundation::STATUS_ACCESS_VIOLATION;

use crate::bench::{Bench, wait_until};

crate::trials! {
    fn output_and_status_pass_through_the_folder_once() {
        let bench = Bench::acting("say=hello exit=7");
        bench.expect(Code(7), None);
        bench.start();
        assert_eq!(bench.output(), "hello");
    }

    fn a_fault_counts_as_a_crash() {
        Bench::acting(&format!("exit={STATUS_ACCESS_VIOLATION}")).expect(Signal(11), None);
    }

    fn a_note_reaches_the_child() {
        let mut bench = Bench::of_actor("echo-line");
        bench.spec.open_until = Some("the end".to_owned());
        bench.start();
        bench.launch.send_note(1, "Wrap up.").unwrap();
        bench.expect(Code(0), None);
        assert_eq!(bench.output(), "Wrap up.");
    }

    fn a_stop_is_ctrl_break_with_or_without_the_keeper() {
        for has_keeper in [true, false] {
            let bench = Bench::acting("deaf pid=child hold");
            bench.pid_in("child");
            if !has_keeper {
                bench.kill_keeper();
            }
            bench.launch.stop(Operator).unwrap();
            // Where the keeper has died, the process that waits sends the signal.
            let launch = bench.launch.clone();
            std::thread::spawn(move || launch.wait());
            wait_until("it has heard", || bench.path("heard").exists());
            bench.release();
            bench.expect(if has_keeper { Code(0) } else { Unknown }, Some(Operator));
        }
    }

    fn an_agent_that_ignores_a_stop_ends_only_by_force() {
        let bench = Bench::acting("deaf pid=child hold");
        let child = bench.pid_in("child");
        bench.launch.stop(Operator).unwrap();
        wait_until("the keeper gives up", || bench.launch.ignores_stop());
        assert!(is_running(child));
        bench.launch.force_quit().unwrap();
        bench.expect(Code(1), Some(Operator));
    }

    fn a_gate_ends_at_its_timeout() {
        let mut bench = Bench::of_actor("hold");
        (bench.spec.timeout, bench.spec.may_kill) = (Some(Duration::from_millis(100)), true);
        bench.start();
        assert_eq!(bench.launch.wait().unwrap().stopped_for, Some(Timeout));
        assert!(!is_running(bench.launch.pid().unwrap()));
    }

    fn a_gate_can_be_stopped_after_its_keeper_has_died() {
        let mut bench = Bench::of_actor("hold");
        bench.spec.may_kill = true;
        bench.start();
        bench.kill_keeper();
        bench.launch.stop(Operator).unwrap();
        bench.expect(Unknown, Some(Operator));
        assert!(!is_running(bench.launch.pid().unwrap()));
    }

    fn what_a_child_leaves_behind_is_ended_with_or_without_the_keeper() {
        for has_keeper in [true, false] {
            let bench = Bench::acting("spawn=deaf,pid=stray,hold hold");
            let stray = bench.pid_in("stray");
            if !has_keeper {
                bench.kill_keeper();
            }
            bench.launch.force_quit().unwrap();
            bench.launch.wait().unwrap();
            assert!(!is_running(stray));
        }
    }

    fn a_census_finds_a_launchs_processes_without_its_keeper() {
        let mut bench = Bench::of_actor("spawn=pid=tool,hold hold");
        let data = DataFolder::at(&bench.path("data")).unwrap();
        bench.launch = Launch::at(data.launches().join("piece").join("1"));
        bench.start();
        let mut expected = [bench.pid_in("tool"), bench.launch.pid().unwrap()];
        let mut found = data.marked_processes().pop().unwrap().live_pids();
        expected.sort();
        found.sort();
        assert_eq!(found, expected);
    }

    fn a_pid_that_has_changed_hands_is_not_taken_for_the_child() {
        let bench = Bench::acting("say=hello");
        bench.expect(Code(0), None);
        let stranger = Bench::acting("pid=child hold");
        let pid = stranger.pid_in("child");
        let mut record: serde_json::Value =
            serde_json::from_str(&bench.read("launch/child.json")).unwrap();
        record["pid"] = pid.into();
        fs::write(bench.path("launch/child.json"), record.to_string()).unwrap();
        fs::remove_file(bench.path("launch/exit.json")).unwrap();
        wait_until("it shows", || bench.launch.liveness() == Liveness::Vanished { reused_pid: Some(pid) });
        bench.launch.force_quit().unwrap();
        stranger.release();
        stranger.expect(Code(0), None);
    }

    fn an_idle_child_is_stopped_and_thawed() {
        let bench = Bench::acting("deaf pid=child hold");
        bench.pid_in("child");
        assert!(!bench.launch.tree().unwrap().has_tool);
        bench.launch.stop_if_stalled(bench.launch.output_stamp()).unwrap();
        wait_until("the keeper has answered", || !bench.path("launch/stall.json").exists());
        bench.release();
        bench.expect(Code(0), Some(Stalled));
    }

    fn a_child_with_a_tool_is_spared_and_thawed() {
        let bench = Bench::acting("spawn=pid=tool,hold hold");
        bench.pid_in("tool");
        assert!(bench.launch.tree().unwrap().has_tool);
        bench.launch.stop_if_stalled(bench.launch.output_stamp()).unwrap();
        wait_until("the keeper has answered", || !bench.path("launch/stall.json").exists());
        bench.release();
        bench.expect(Code(0), None);
    }

    fn the_system_agrees_to_stay_awake() {
        assert!(SleepInhibitor::start(&Default::default()).is_ok());
    }

    fn the_accounts_variables_are_read_afresh() {
        let environment = reprise_host::account_environment().unwrap().unwrap();
        assert!(environment.0["PATH"].to_lowercase().contains("system32"));
        assert_eq!(environment.get("CARGO_MANIFEST_DIR"), None);
    }
}
