//! Opens a task's worktree in an editor or a terminal, and saves a piece as a file.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use reprise_api::{Configure, ExportPiece, GetPiece, SettingsOf};
use reprise_core::{Code, Environment, PieceId, Refusal};
use reprise_host::environment::find_program;
use reprise_host::{shell_command, spawn_detached};
use tauri::AppHandle;

use crate::engine::{call, environment, off_the_main_thread};
use crate::paths::pick_destination;

/// A program that has not failed within this time is taken to have opened.
const STARTUP_GRACE: Duration = Duration::from_millis(1500);

const EDITORS: &[&str] = &["code", "cursor", "zed", "codium", "subl", "idea", "kate"];
/// On macOS an editor is often installed without its command.
const EDITOR_APPS: &[&str] = &["Visual Studio Code", "Cursor", "Zed", "Sublime Text"];

const TERMINALS: &[&str] = if cfg!(target_os = "macos") {
    &["open -a Terminal ."]
} else if cfg!(windows) {
    // The doubled slash keeps Git's `sh` from taking the switch for a path.
    &["wt -d .", "cmd //c start cmd"]
} else {
    &[
        "xdg-terminal-exec",
        "gnome-terminal",
        "ptyxis --new-window --working-directory \"$1\"",
        "konsole",
        "xfce4-terminal",
        "x-terminal-emulator",
        "kitty",
        "alacritty",
        "foot",
        "wezterm start --cwd .",
        "xterm",
    ]
};

#[derive(Clone, Copy)]
enum Tool {
    Editor,
    Terminal,
}

impl Tool {
    fn setting(self) -> &'static str {
        match self {
            Self::Editor => "editor",
            Self::Terminal => "terminal",
        }
    }

    fn find(self, environment: &Environment) -> Option<String> {
        let is_installed = |command: &&&str| {
            command.split(' ').next().and_then(|name| find_program(name, environment)).is_some()
        };
        let first = |known: &[&str]| known.iter().find(is_installed).map(|it| (*it).to_owned());
        match self {
            Self::Terminal => first(TERMINALS),
            Self::Editor => first(EDITORS).or_else(|| {
                let is_there =
                    |app: &&&str| Path::new(&format!("/Applications/{app}.app")).exists();
                EDITOR_APPS.iter().find(is_there).map(|app| format!("open -a '{app}'"))
            }),
        }
    }

    /// Runs the tool in `folder`. The folder is passed to the shell as an argument, not in the
    /// script, so that no name can run as code.
    fn open(
        self,
        chosen: Option<String>,
        folder: &str,
        environment: &Environment,
    ) -> Result<(), Refusal> {
        let refusal = |message: String| {
            let hint = format!("Name your {} in Settings, under Desktop.", self.setting());
            Refusal::new(Code::BadSetting, message).hint(hint)
        };
        let command = chosen.or_else(|| self.find(environment));
        let command =
            command.ok_or_else(|| refusal(format!("No {} was found.", self.setting())))?;
        let failed = |cause: &str| refusal(format!("`{command}` failed: {cause}."));
        let argument = if matches!(self, Self::Editor) { " \"$1\"" } else { "" };
        let script = format!("cd -- \"$1\" || exit\n{command}{argument}");
        let (shell, arguments) = shell_command(&script, environment);
        let arguments: Vec<_> =
            arguments.iter().map(String::as_str).chain(["sh", folder]).collect();
        let child = spawn_detached(&shell, &arguments, environment)
            .map_err(|error| failed(&error.to_string()))?;
        let (ended, ending) = mpsc::channel();
        thread::spawn(move || ended.send(child.wait_with_output()));
        match ending.recv_timeout(STARTUP_GRACE) {
            Ok(Ok(output)) if !output.status.success() => {
                let (printed, status) = (String::from_utf8_lossy(&output.stderr), output.status);
                let last = printed.trim().trim_end_matches('.').lines().last();
                Err(failed(last.unwrap_or(&status.to_string())))
            }
            _ => Ok(()),
        }
    }
}

/// Opens a task's worktree. The web view names only the task, never a folder or a program.
async fn open(app: AppHandle, tool: Tool, piece: PieceId, task: String) -> Result<(), Refusal> {
    let tasks = call(app.clone(), GetPiece { piece }).await?.tasks;
    let worktree = tasks.into_iter().find(|it| it.id == task).and_then(|it| it.worktree);
    let folder = worktree.filter(|folder| Path::new(folder).is_dir()).ok_or_else(|| {
        Refusal::new(Code::NotOffered, format!("Task `{task}` has no worktree now."))
            .hint("Restore into a Folder checks out the work that it left.")
    })?;
    let settings =
        call(app.clone(), Configure { of: SettingsOf::App, changes: Vec::new() }).await?;
    let chosen = settings.settings.into_iter().find(|setting| setting.key == tool.setting());
    let chosen = chosen.and_then(|setting| Some(setting.value?.to_string().trim().to_owned()));
    let chosen = chosen.filter(|command| !command.is_empty());
    off_the_main_thread(move || tool.open(chosen, &folder, environment(&app))).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_in_editor(app: AppHandle, piece: PieceId, task: String) -> Result<(), Refusal> {
    open(app, Tool::Editor, piece, task).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_in_terminal(app: AppHandle, piece: PieceId, task: String) -> Result<(), Refusal> {
    open(app, Tool::Terminal, piece, task).await
}

/// Asks where to save the piece file, and saves it. Returns the path, or none if the user
/// cancelled.
#[tauri::command]
#[specta::specta]
pub async fn save_piece_file(
    window: tauri::WebviewWindow,
    app: AppHandle,
    piece: PieceId,
    name: String,
) -> Result<Option<String>, Refusal> {
    let text = call(app, ExportPiece { piece }).await?;
    let picked = pick_destination(window, "Save the piece file".into(), name).await;
    let Some(path) = picked else { return Ok(None) };
    fs::write(&path, text).map_err(|error| {
        Refusal::new(Code::Storage, format!("`{path}` could not be written: {error}."))
            .hint("Choose another folder.")
    })?;
    Ok(Some(path))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn bare() -> Environment {
        Environment([("PATH".to_owned(), "/usr/bin:/bin".to_owned())].into())
    }

    #[test]
    fn a_folders_name_stays_text() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("-a 'b' \"c\" $(touch made) `touch made`; *");
        fs::create_dir(&folder).unwrap();
        let name = folder.to_str().unwrap();
        for (tool, command) in [
            (Tool::Editor, "> seen printf '%s|'"),
            (Tool::Terminal, "printf '%s|' \"$PWD\" > seen"),
        ] {
            tool.open(Some(command.into()), name, &bare()).unwrap();
            assert_eq!(fs::read_to_string(folder.join("seen")).unwrap(), format!("{name}|"));
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
            fs::remove_file(folder.join("seen")).unwrap();
        }
    }

    #[test]
    fn a_program_that_fails_is_named_with_the_setting_to_change() {
        let refusal = Tool::Editor.open(Some("no-such-editor".into()), "/", &bare()).unwrap_err();
        assert!(refusal.message.starts_with("`no-such-editor` failed: "), "{refusal}");
        assert!(format!("{refusal:?}").contains("Name your editor in Settings"));
    }
}
