//! What a child is given, and what is recorded of it.

use std::fs;
use std::path::Path;

use nix::sys::signal::{SigSet, Signal};
use reprise_core::ExitStatus::{Code, NoFolder, NotSpawned};
use reprise_host::{Launch, is_running};

use crate::bench::{Bench, wait_until};
use crate::shell::{HOLD, signalled};

crate::trials! {
    fn input_output_and_status_pass_through_the_folder() {
        let mut bench = Bench::new("cat; echo oops >&2; exit 7");
        bench.spec.stdin = "a prompt larger than a pipe\n".repeat(20_000);
        assert!(!bench.launch.is_started());
        bench.start();
        bench.expect(Code(7), None);
        assert!(fs::read_to_string(bench.launch.stdout_path()).unwrap() == bench.spec.stdin);
        assert_eq!(fs::read_to_string(bench.launch.stderr_path()).unwrap(), "oops\n");
        assert_eq!(bench.launch.label().as_ref(), Some(&bench.spec.label));
    }

    fn merged_output_keeps_its_order() {
        let mut bench = Bench::new("echo 1; echo 2 >&2; echo 3");
        bench.spec.merge_output = true;
        bench.start();
        bench.expect(Code(0), None);
        assert_eq!(bench.read("launch/stdout"), "1\n2\n3\n");
    }

    fn the_pid_is_known_as_soon_as_start_returns() {
        let bench = Bench::started(&format!("echo $$ > child; {HOLD}"));
        assert_eq!(bench.launch.pid(), Some(bench.pid_in("child")));
        assert_eq!(bench.launch.exit(), None);
    }

    fn the_environment_reaches_the_child_whole_and_never_the_disk() {
        let mut bench = Bench::new(r#"[ ${#KEY} = 13 ] && [ -z "$HOME" ]"#);
        bench.environment.set("KEY", "made-up-token");
        bench.start();
        bench.expect(Code(0), None);
        for file in fs::read_dir(bench.path("launch")).unwrap() {
            assert!(!fs::read_to_string(file.unwrap().path()).unwrap().contains("made-up-token"));
        }
    }

    fn racing_and_repeated_starts_spawn_once() {
        let bench = Bench::new("echo ran >> runs");
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    bench.start();
                    assert!(bench.launch.pid().is_some());
                });
            }
        });
        bench.expect(Code(0), None);
        bench.start();
        assert_eq!(bench.read("runs"), "ran\n");
    }

    fn a_start_whose_keeper_never_ran_says_why_and_can_be_repeated() {
        let bench = Bench::new("exit 3");
        let start = |keeper| bench.launch.start(&bench.spec, &bench.environment, Path::new(keeper));
        assert!(start("/no/keeper").unwrap_err().to_string().contains("/no/keeper"));
        assert!(start("cat").unwrap_err().to_string().contains("directory"));
        assert!(bench.launch.wait().is_err());
        bench.start();
        bench.expect(Code(3), None);
    }

    fn a_missing_program_or_folder_is_named() {
        let (mut no_program, mut no_folder) = (Bench::new("true"), Bench::new("true"));
        no_program.spec.program = "/no/program".into();
        no_folder.spec.cwd = "/no/folder".into();
        for (bench, named) in [(no_program, "/no/program"), (no_folder, "/no/folder")] {
            bench.start();
            let status = bench.launch.exit().unwrap().status;
            assert!(matches!(&status, NotSpawned(why) | NoFolder(why) if why.contains(named)), "{status:?}");
            assert_eq!(bench.launch.pid(), None);
        }
    }

    fn a_keeper_leaves_a_folder_of_another_version_alone() {
        let bench = Bench::new("true");
        fs::create_dir(bench.path("launch")).unwrap();
        let plan = r#"{"version":2,"requested_at":{"secs_since_epoch":0,"nanos_since_epoch":0},"spec":[]}"#;
        fs::write(bench.path("launch/launch.json"), plan).unwrap();
        let mut keeper = std::process::Command::new(std::env::current_exe().unwrap());
        let output = keeper.arg("keeper").arg(bench.path("launch")).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("format 2"));
        assert!(!bench.launch.is_started());
    }

    fn a_signal_to_the_childs_group_spares_the_keeper() {
        Bench::started("kill -9 0").expect(signalled(Signal::SIGKILL), None);
    }

    fn signals_that_the_starter_blocks_or_ignores_reach_the_child() {
        SigSet::all().thread_block().unwrap();
        let blocked = Bench::started("kill -HUP $$");
        SigSet::all().thread_unblock().unwrap();
        blocked.expect(signalled(Signal::SIGHUP), None);
        // Every Rust program ignores SIGPIPE.
        Bench::started("kill -PIPE $$").expect(signalled(Signal::SIGPIPE), None);
    }

    fn any_number_of_strangers_can_wait() {
        let bench = Bench::started(&format!("{HOLD}; exit 4"));
        std::thread::scope(|scope| {
            for _ in 0..3 {
                let stranger = Launch::at(bench.path("launch"));
                scope.spawn(move || assert_eq!(stranger.wait().unwrap().status, Code(4)));
            }
            bench.release();
        });
    }

    fn the_keeper_is_not_the_starters_child_and_ends_with_its_launch() {
        let bench = Bench::started(HOLD);
        let keeper = bench.pid_in("keeper");
        let pid = nix::unistd::Pid::from_raw(keeper.cast_signed());
        let reaped = nix::sys::wait::waitpid(pid, Some(nix::sys::wait::WaitPidFlag::WNOHANG));
        assert_eq!(reaped, Err(nix::errno::Errno::ECHILD));
        assert_eq!(nix::unistd::getsid(Some(pid)), Ok(pid));
        bench.release();
        wait_until("the keeper is gone", || !is_running(keeper));
    }
}
