//! Shims, long input and deep folders.

use std::fs;

use reprise_core::ExitStatus::{Code, NotSpawned};
use reprise_host::{environment, shell_command};

use crate::bench::Bench;

/// Each would be changed, or obeyed, by a careless trip through `cmd.exe`.
const AWKWARD: &[&str] = &[r#"{"a": "b & c", "d": ["<e>", "^f | g"]}"#, "", r"C:\a b\", "(!x!)"];

const NPM_HEAD: &str = "@ECHO off\nGOTO start\n:find_dp0\nSET dp0=%~dp0\nEXIT /b\n:start\n\
                        SETLOCAL\nCALL :find_dp0\n";

const NPM_NATIVE: &str = r#""%dp0%\node_modules\agent.exe"   %*"#;

const NPM_SCRIPT: &str = r#"
IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\act" %*"#;

/// A launch of `agent`, which PATH finds as this batch file. `program` is the actor.
fn behind_shim(batch: &str, program: &str, args: &[&str]) -> Bench {
    let mut bench = Bench::of_actor("");
    let folder = bench.path("npm (x86)");
    fs::create_dir_all(folder.join("node_modules")).unwrap();
    fs::copy(&bench.spec.program, folder.join(program)).unwrap();
    fs::write(folder.join("agent.cmd"), format!("{batch}\n").replace('\n', "\r\n")).unwrap();
    // npm also writes this one, for `sh`.
    fs::write(folder.join("agent"), "#!/bin/sh\n").unwrap();
    environment::prepend_path(&mut bench.environment, &folder);
    bench.spec.program = environment::find_program("agent", &bench.environment).unwrap();
    bench.spec.args = args.iter().map(|&argument| argument.to_owned()).collect();
    bench.start();
    bench
}

crate::trials! {
    fn any_argument_passes_an_npm_shim_unchanged() {
        let long = "word ".repeat(4000);
        let given = [AWKWARD, &["%PATH%", "two\nlines", "naïve 日本語", &long]].concat();
        for (call, program, lead) in [
            (NPM_NATIVE, r"node_modules\agent.exe", &["act", "arguments"][..]),
            (NPM_SCRIPT, "node.exe", &["arguments"]),
        ] {
            let bench = behind_shim(&format!("{NPM_HEAD}{call}"), program, &[lead, &given].concat());
            bench.expect(Code(0), None);
            assert_eq!(bench.output(), serde_json::json!(given).to_string());
        }
    }

    fn a_batch_file_of_the_users_own_runs_whole() {
        let batch = format!("{NPM_HEAD}SET PROXY=mine\n{NPM_NATIVE}");
        let args = [&["act", "variable=PROXY", "arguments"], AWKWARD].concat();
        let bench = behind_shim(&batch, r"node_modules\agent.exe", &args);
        bench.expect(Code(0), None);
        assert_eq!(bench.output(), format!("mine\n{}", serde_json::json!(AWKWARD)));
    }

    fn what_a_batch_file_cannot_be_given_is_refused_with_the_fix() {
        for (argument, cause) in [("a\nb", "a line break"), (&"a".repeat(9000), "8,191")] {
            let status = behind_shim("@echo %*", "a.exe", &[argument]).launch.wait().unwrap().status;
            let NotSpawned(said) = status else { panic!("it started: {status:?}") };
            assert!(said.contains(cause) && said.contains("name its .exe"), "{said}");
        }
    }

    fn a_long_prompt_arrives_whole() {
        let mut bench = Bench::of_actor("count-input");
        bench.spec.stdin = "A line.\n".repeat(125_000);
        bench.start();
        bench.expect(Code(0), None);
        assert_eq!(bench.output(), "1000000");
    }

    fn a_launch_starts_in_a_deep_folder_and_its_git_takes_deep_paths() {
        let mut bench = Bench::of_actor("pid=here variable=GIT_CONFIG_KEY_1");
        bench.environment.set("GIT_CONFIG_COUNT", "1");
        bench.spec.cwd.extend(["a folder with a rather long name"; 10]);
        fs::create_dir_all(&bench.spec.cwd).unwrap();
        bench.start();
        bench.expect(Code(0), None);
        assert!(bench.spec.cwd.join("here").exists());
        assert_eq!(bench.output(), "core.longpaths");
    }

    fn the_shell_is_the_one_beside_git_and_is_on_a_launchs_path() {
        let mut bench = Bench::of_actor("variable=PATH");
        let git = bench.path("Git");
        for (folder, program) in [("cmd", "git.exe"), ("bin", "sh.exe")] {
            fs::create_dir_all(git.join(folder)).unwrap();
            fs::write(git.join(folder).join(program), "").unwrap();
        }
        environment::prepend_path(&mut bench.environment, &git.join("cmd"));
        assert_eq!(shell_command("true", &bench.environment).0, git.join(r"bin\sh.exe"));
        bench.start();
        bench.expect(Code(0), None);
        assert_eq!(std::env::split_paths(&bench.output()).last(), Some(git.join("bin")));
    }
}
