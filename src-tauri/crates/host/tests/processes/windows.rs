//! The keeper on Windows, with `cmd` as the child.

use reprise_core::{Exit, ExitStatus, StopReason};
use reprise_host::{Launch, LaunchSpec, environment};

fn start(folder: &std::path::Path, command: &str) -> Launch {
    let spec = LaunchSpec {
        program: "cmd".into(),
        args: vec!["/c".to_owned(), command.to_owned()],
        cwd: folder.to_owned(),
        stdin: String::new(),
        open_until: None,
        merge_output: false,
        timeout: None,
        may_kill: true,
        label: command.to_owned(),
    };
    let launch = Launch::at(folder.join("launch"));
    launch.start(&spec, &environment::current(), &std::env::current_exe().unwrap()).unwrap();
    launch
}

crate::trials! {
    fn output_and_status_pass_through_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let launch = start(folder.path(), "echo hello& exit 7");
        assert_eq!(launch.wait().unwrap(), Exit { status: ExitStatus::Code(7), stopped_for: None });
        assert_eq!(std::fs::read_to_string(launch.stdout_path()).unwrap().trim(), "hello");
    }

    fn a_stop_ends_the_child() {
        let folder = tempfile::tempdir().unwrap();
        let launch = start(folder.path(), "for /l %i in (1,1,1000000000) do @rem");
        launch.stop(StopReason::Operator).unwrap();
        assert_eq!(launch.wait().unwrap().stopped_for, Some(StopReason::Operator));
        assert!(!reprise_host::is_running(launch.pid().unwrap()));
    }
}
