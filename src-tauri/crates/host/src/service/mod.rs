//! Starts the engine at login: a systemd user unit, a launchd agent, or a Windows task.
//!
//! Each runs `reprise service run FOLDER`, which starts an engine and ends. The engine's own watchdog
//! replaces it if it dies, since only that has the pieces' environments.

mod definitions;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use reprise_core::{Code, Environment, Refusal};

use self::definitions::{LAUNCHD_LABEL, SYSTEMD_UNIT, WINDOWS_TASK};
use crate::environment::find_program;
use crate::{DataFolder, files, run_with_input};

const TOOL_TIMEOUT: Duration = Duration::from_secs(15);

/// The service of one data folder, for the user whose environment it is given.
pub struct Service<'a> {
    folder: &'a DataFolder,
    environment: &'a Environment,
    /// The file that defines it. Windows keeps a copy of its own.
    pub file: PathBuf,
}

impl<'a> Service<'a> {
    pub fn of(folder: &'a DataFolder, environment: &'a Environment) -> Result<Self, Refusal> {
        let absolute =
            |name| environment.get(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let file = if cfg!(windows) {
            Some(folder.root().join("login-task.xml"))
        } else if cfg!(target_os = "macos") {
            absolute("HOME")
                .map(|home| home.join(format!("Library/LaunchAgents/{LAUNCHD_LABEL}.plist")))
        } else {
            let config =
                absolute("XDG_CONFIG_HOME").or_else(|| Some(absolute("HOME")?.join(".config")));
            config.map(|config| config.join("systemd/user").join(SYSTEMD_UNIT))
        };
        let file = file.ok_or_else(|| {
            Refusal::new(Code::BadUsage, "There is no home folder to keep the service in.")
                .hint("Set HOME, and try again.")
        })?;
        Ok(Self { folder, environment, file })
    }

    pub fn is_installed(&self) -> bool {
        self.is_defined() && self.enabling_link().is_none_or(|link| link.exists())
    }

    pub fn install(&self) -> Result<(), Refusal> {
        if self.file.exists() && !self.is_defined() {
            let message =
                format!("{} exists already, and is not for this data folder.", self.file.display());
            return Err(Refusal::new(Code::NameTaken, message).hint(
                "Run `reprise service remove` with that folder's REPRISE_HOME, or delete the file.",
            ));
        }
        let write = || {
            fs::create_dir_all(files::folder_of(&self.file))?;
            files::replace(&self.file, &self.definition()?)?;
            // This is all that `systemctl enable` does, and it works with no systemd running.
            if let Some(link) = self.enabling_link() {
                fs::create_dir_all(files::folder_of(&link))?;
                crate::os::link_program(&self.file, &link)?;
            }
            self.register(&[
                "/Create",
                "/F",
                "/TN",
                WINDOWS_TASK,
                "/XML",
                &self.file.to_string_lossy(),
            ])
            .inspect_err(|_| drop(fs::remove_file(&self.file)))
        };
        write().map_err(self.refusal("installed"))
    }

    /// A running engine goes on.
    pub fn remove(&self) -> Result<(), Refusal> {
        if !self.is_defined() {
            return Ok(());
        }
        let delete = || {
            self.enabling_link().inspect(|link| _ = fs::remove_file(link));
            fs::remove_file(&self.file)?;
            self.register(&["/Delete", "/F", "/TN", WINDOWS_TASK])
        };
        delete().map_err(self.refusal("removed"))
    }

    /// Whether systemd keeps the user's processes after logout. `None` where there is no systemd to ask.
    pub fn lingers(&self) -> Option<bool> {
        #[cfg(target_os = "linux")]
        let answer = self.run(
            "loginctl",
            &["show-user", &nix::unistd::geteuid().to_string(), "--property=Linger", "--value"],
        );
        #[cfg(not(target_os = "linux"))]
        let answer = io::Result::<String>::Err(io::ErrorKind::NotFound.into());
        match answer {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            // `loginctl` fails for a user who is neither logged in nor lingering.
            answer => Some(answer.is_ok_and(|answer| answer.trim() == "yes")),
        }
    }

    /// Whether the file is the one for this data folder. The user may have added to it.
    fn is_defined(&self) -> bool {
        let marker = definitions::marker(self.folder.root());
        fs::read(&self.file).is_ok_and(|file| {
            cfg!(windows) || memchr::memmem::find(&file, marker.as_bytes()).is_some()
        })
    }

    fn definition(&self) -> io::Result<Vec<u8>> {
        let (program, folder) = (self.folder.binary(), self.folder.root());
        Ok(if cfg!(windows) {
            let variable = |name| self.environment.get(name).unwrap_or_default();
            definitions::windows_task(
                &program,
                folder,
                &format!("{}\\{}", variable("USERDOMAIN"), variable("USERNAME")),
            )
        } else if cfg!(target_os = "macos") {
            definitions::launchd_agent(&program, folder).into_bytes()
        } else {
            definitions::systemd_unit(&program, folder)?.into_bytes()
        })
    }

    fn enabling_link(&self) -> Option<PathBuf> {
        cfg!(target_os = "linux")
            .then(|| self.file.with_file_name("default.target.wants").join(SYSTEMD_UNIT))
    }

    /// Tells the system of a change. Only Windows must be told, since the others read their files at login.
    fn register(&self, for_schtasks: &[&str]) -> io::Result<()> {
        if cfg!(windows) {
            return self.run("schtasks", for_schtasks).map(drop);
        }
        let _ = self.run("systemctl", &["--user", "daemon-reload"]);
        Ok(())
    }

    fn run(&self, name: &str, args: &[&str]) -> io::Result<String> {
        let missing =
            || io::Error::new(io::ErrorKind::NotFound, format!("`{name}` is not on PATH"));
        let program = find_program(name, self.environment).ok_or_else(missing)?;
        match run_with_input(Path::new(&program), args, self.environment, b"", TOOL_TIMEOUT)? {
            (status, output) if status.success() => Ok(output),
            (_, output) => Err(io::Error::other(format!("`{name}` says: {}", output.trim()))),
        }
    }

    fn refusal(&self, verb: &str) -> impl Fn(io::Error) -> Refusal {
        move |error| {
            let message =
                format!("The service in {} cannot be {verb}: {error}.", self.file.display());
            Refusal::new(Code::Storage, message).hint("Put that right, and try again.")
        }
    }
}
