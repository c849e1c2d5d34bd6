//! Turning a launch's program, arguments and folder into what Windows can start.

use std::ffi::OsString;
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use reprise_core::Environment;
use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

use super::{folders, shim};
use crate::environment::{self, find_program};

/// The longest path of a process's current folder, even where long paths are turned on.
const LONGEST_FOLDER: usize = 258;
const LONGEST_BATCH_LINE: usize = 8191;

/// The path of Git's own `sh`. If there is none, it is the bare name, so that the launch's error
/// names it.
pub fn shell(environment: &Environment) -> PathBuf {
    let git = find_program("git", environment).unwrap_or_default();
    let mut candidates = git.ancestors().skip(1).take(3).map(|folder| folder.join(r"bin\sh.exe"));
    candidates.find(|sh| sh.is_file()).unwrap_or_else(|| "sh.exe".into())
}

/// Builds a launch's command. Only a keeper or a launch may call it, since it takes this process's environment
/// for the launch's.
pub fn launch_command(program: &Path, args: &[String], folder: &Path) -> io::Result<Command> {
    let environment = environment::current();
    let target = shim::is_batch_file(program).then(|| shim::target(program, &environment));
    let (program, script) = target.flatten().unwrap_or((program.to_owned(), None));
    let mut command = Command::new(&program);
    command.args(script).current_dir(short_enough(folder)?);
    if shim::is_batch_file(&program) {
        check_for_cmd(&program, args)?;
    }
    if program.file_name().is_some_and(|name| name.eq_ignore_ascii_case("sh.exe")) {
        for argument in args {
            // Git's `sh` parses arguments in its own way: it expands what is not quoted, and halves
            // backslashes.
            command.raw_arg(format!("\"{}\"", argument.replace('\\', r"\\").replace('"', "\\\"")));
        }
    } else {
        command.args(args);
    }
    add_shell_and_long_paths(&mut command, &environment);
    Ok(command)
}

/// Refuses arguments that no quoting gets through `cmd.exe`. The standard library quotes all
/// others.
fn check_for_cmd(program: &Path, args: &[String]) -> io::Result<()> {
    let quoted_length = |argument: &String| {
        argument.len() + argument.matches('"').count() + 7 * argument.matches('%').count() + 3
    };
    let length = program.as_os_str().len() + args.iter().map(quoted_length).sum::<usize>();
    let trouble = if args.iter().any(|argument| argument.contains(['\r', '\n'])) {
        "a line break"
    } else if length > LONGEST_BATCH_LINE {
        "more than 8,191 characters"
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!(
        "a batch file cannot be given {trouble}; install the CLI with npm, or name its .exe"
    )))
}

/// Gives the launch what it has on the other systems: `sh`, and a git that takes deep paths.
fn add_shell_and_long_paths(command: &mut Command, environment: &Environment) {
    let (shell, path) = (shell(environment), environment.get("PATH").unwrap_or_default());
    if let Some(folder) = shell.parent().filter(|_| shell.is_absolute())
        && let Ok(path) = env::join_paths(env::split_paths(path).chain([folder.to_owned()]))
    {
        command.env("PATH", path);
    }
    let next: u32 = environment.get("GIT_CONFIG_COUNT").and_then(|n| n.parse().ok()).unwrap_or(0);
    command.env(format!("GIT_CONFIG_KEY_{next}"), "core.longpaths");
    command.env(format!("GIT_CONFIG_VALUE_{next}"), "true");
    command.env("GIT_CONFIG_COUNT", (next + 1).to_string());
}

/// The folder's path, in its 8.3 short form if it is too long otherwise.
fn short_enough(folder: &Path) -> io::Result<PathBuf> {
    if folder.as_os_str().encode_wide().count() <= LONGEST_FOLDER {
        return Ok(folder.to_owned());
    }
    let verbatim = folders::verbatim(folder)?;
    let mut short = [0; LONGEST_FOLDER + r"\\?\".len() + 1];
    // SAFETY: the path ends in a zero, and the length is the buffer's.
    let length =
        unsafe { GetShortPathNameW(verbatim.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    if length == 0 || length as usize >= short.len() {
        return Err(io::Error::other(format!(
            "Windows starts no program in a folder whose path has more than {LONGEST_FOLDER} \
             characters; set REPRISE_HOME to a shorter one"
        )));
    }
    let short = OsString::from_wide(&short[..length as usize]);
    Ok(dunce::simplified(Path::new(&short)).to_owned())
}
