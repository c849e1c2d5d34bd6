//! Finds the real program behind the `.cmd` file that npm puts on PATH.
//!
//! A batch file runs in `cmd.exe`, which takes no line break and only 8,191 characters, and
//! answers Ctrl-Break with a question.

use std::fs;
use std::path::{Path, PathBuf};

use reprise_core::Environment;

use crate::environment::find_program;

/// Every line that npm writes before the call. A file with any other line is not npm's, and runs as
/// it is.
const PREAMBLE: &[&str] = &[
    "",
    ")",
    ") else (",
    ":find_dp0",
    ":start",
    "@echo off",
    "call :find_dp0",
    "exit /b",
    "goto start",
    r#"if exist "%dp0%\node.exe" ("#,
    r#"set "_prog=%dp0%\node.exe""#,
    r#"set "_prog=node""#,
    "set dp0=%~dp0",
    "set pathext=%pathext:;.js;=;%",
    "setlocal",
];

pub fn is_batch_file(program: &Path) -> bool {
    let extension = program.extension().unwrap_or_default();
    ["cmd", "bat"].iter().any(|batch| extension.eq_ignore_ascii_case(batch))
}

/// The program that `shim` only passes its arguments to, and the script that comes before them.
pub fn target(shim: &Path, environment: &Environment) -> Option<(PathBuf, Option<PathBuf>)> {
    let (folder, text) = (shim.parent()?, fs::read_to_string(shim).ok()?);
    let (preamble, call) = text.trim_end().rsplit_once('\n')?;
    if !preamble.lines().all(|line| PREAMBLE.contains(&line.trim().to_lowercase().as_str())) {
        return None;
    }
    let (runner, file) = call.strip_suffix("%*")?.rsplit_once(r#""%dp0%\"#)?;
    let file = folder.join(file.trim_end().strip_suffix('"')?);
    if runner.is_empty() {
        return Some((file, None));
    }
    runner.trim_end().strip_suffix(r#""%_prog%""#)?;
    let beside = Some(folder.join("node.exe")).filter(|node| node.is_file());
    Some((beside.or_else(|| find_program("node", environment))?, Some(file)))
}
