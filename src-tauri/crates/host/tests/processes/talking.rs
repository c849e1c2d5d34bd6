//! Notes for a child's stdin, and its reports.

use reprise_core::ExitStatus::Code;
use reprise_core::{AgentReport, StopReason};

use crate::bench::{Bench, wait_until};
use crate::shell::HOLD;

fn listening(command: &str, stdin: &str) -> Bench {
    let mut bench = Bench::new(command);
    (bench.spec.stdin, bench.spec.open_until) = (stdin.to_owned(), Some("the end".to_owned()));
    bench
}

fn decision(number: usize) -> AgentReport {
    AgentReport::Decision { text: format!("Choice {number}") }
}

crate::trials! {
    fn notes_arrive_whole_in_order_and_once_until_the_marker_closes_stdin() {
        let bench = listening(&format!("{HOLD}; cat"), "opening");
        let long = "x".repeat(300_000);
        bench.launch.send_note(9, "before the start").unwrap();
        bench.start();
        for (id, line) in [(3, &*long), (9, "again"), (4, "the end")] {
            bench.launch.send_note(id, line).unwrap();
        }
        bench.release();
        bench.expect(Code(0), None);
        bench.launch.send_note(5, "too late").unwrap();
        let expected = format!("opening\nbefore the start\n{long}\nthe end\n");
        assert!(bench.read("launch/stdout") == expected);
    }

    fn a_full_pipe_holds_up_neither_a_stop_nor_an_exit() {
        for is_stopped in [true, false] {
            let bench = listening(&format!("trap 'exit 0' INT; {HOLD}"), &"x".repeat(1 << 20));
            bench.start();
            bench.pid_in("keeper");
            if is_stopped {
                bench.launch.stop(StopReason::Operator).unwrap();
            } else {
                bench.release();
            }
            bench.expect(Code(0), is_stopped.then_some(StopReason::Operator));
        }
    }

    fn a_note_to_a_child_that_closed_its_stdin_does_no_harm() {
        let bench = listening(&format!("exec <&-; {HOLD}"), "");
        bench.start();
        bench.pid_in("keeper");
        bench.launch.send_note(1, "unheard").unwrap();
        bench.release();
        bench.expect(Code(0), None);
    }

    fn reports_are_bounded_by_kind_and_only_the_latest_stage_is_kept() {
        let bench = Bench::started(HOLD);
        let report = |report: AgentReport| bench.launch.report(&report);
        let stage = |text: &str| AgentReport::Stage { text: text.to_owned() };
        for number in (0..100).chain([7]) {
            report(decision(number)).unwrap();
        }
        assert!(report(decision(100)).unwrap_err().message.contains("at most 100"));
        assert!(report(stage(" \n")).unwrap_err().message.contains("empty"));
        assert!(report(stage(&"é".repeat(4001))).unwrap_err().message.contains("4000"));
        let question = AgentReport::Question { text: "Why?".to_owned() };
        for accepted in [stage("Reading"), question.clone(), stage("Writing")] {
            report(accepted).unwrap();
        }
        assert_eq!(bench.launch.reports()[99..], [decision(99), question, stage("Writing")]);
    }

    fn a_report_is_a_sign_of_life_and_needs_a_launch() {
        let bench = Bench::new(HOLD);
        assert!(bench.launch.report(&decision(1)).is_err());
        assert!(!bench.path("launch").exists());
        bench.start();
        let before = bench.launch.output_stamp();
        wait_until("a repeated report shows", || {
            bench.launch.report(&decision(1)).unwrap();
            bench.launch.output_stamp() != before
        });
    }
}
