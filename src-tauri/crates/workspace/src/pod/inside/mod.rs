//! The programs in a Pod: its first process, and the sessions.

mod mirror;
mod relay;
mod starting;
mod stdio;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use reprise_git::{ExportFacts, ExportedWorktree};
use reprise_host::{PodFolder, environment, read_record, write_record};

pub(super) use self::mirror::Mirror;
use self::starting::Variables;
use self::stdio::Stdio;
use super::message::{Link, Message, PROTOCOL, VERSION, Welcome, unexpected};

/// The files in the Pod's own folder.
const COMMITS: &str = "commits.json";
const KNOWN: &str = "known.json";
const AT_START: &str = "at-start.json";
const SET_UP: &str = "set-up";

struct Session {
    folder: PodFolder,
    link: Stdio,
    variables: Variables,
    mirror: Mirror,
}

/// The main function of `reprise pod init FOLDER` and `reprise pod session FOLDER`.
pub fn run_in_pod(verb: &OsStr, folder: &Path) -> ExitCode {
    let folder = PodFolder(folder.to_owned());
    match if verb == "init" { folder.run_init() } else { run_session(folder) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    }
}

fn run_session(folder: PodFolder) -> io::Result<()> {
    let mut link = Stdio::open()?;
    link.send(&Message::Hello { protocol: PROTOCOL, version: VERSION.to_owned() })?;
    let serve = || {
        folder.become_session()?;
        let variables = Variables::of_container()?;
        let mirror = Mirror::open(folder.file(KNOWN), variables.plain.clone());
        Session { folder, link: link.clone(), variables, mirror }.serve()
    };
    serve().inspect_err(|error| drop(link.send(&Message::Fault(error.to_string()))))
}

impl Session {
    fn serve(mut self) -> io::Result<()> {
        self.end_earlier_setup()?;
        self.link.send(&Message::Welcome(Welcome {
            holds_work: self.folder.holds_work(),
            is_set_up: self.folder.file(SET_UP).exists(),
            commits: read_record(&self.folder.file(COMMITS)).unwrap_or_default(),
            secrets: self.variables.secrets.clone(),
        }))?;
        loop {
            let reply = match self.link.receive()? {
                (Message::Listings(listings), _) => {
                    self.mirror.take(&mut self.link, listings).map(|()| Message::Done)
                }
                (Message::Export { worktree, facts }, start) => {
                    self.take_export(&worktree, &facts, &start).map(|()| Message::Done)
                }
                (Message::SetUp(start), _) => self.set_up(*start).map(Message::SetUpEnded),
                (Message::Start(start), _) => self.start(*start).map(|()| Message::Done),
                (Message::Follow(follow), _) => self.follow(*follow).map(Message::Ended),
                (Message::Find(mut programs), _) => {
                    programs.retain(|name| {
                        environment::find_program(name, &self.variables.plain).is_none()
                    });
                    Ok(Message::Missing(programs))
                }
                (Message::Collected, _) => return self.folder.set_holds_work(false),
                (other, _) => Err(unexpected(&other)),
            };
            self.link.send(&reply?)?;
        }
    }

    fn worktree(&self, path: &Path) -> ExportedWorktree {
        ExportedWorktree::at(path, self.variables.plain.clone())
    }

    fn take_export(
        &mut self,
        worktree: &Path,
        facts: &ExportFacts,
        start: &[u8],
    ) -> io::Result<()> {
        let mut pack = tempfile::tempfile_in(&self.folder.0)?;
        pack.write_all(start)?;
        while let (Message::Data, bytes) = self.link.receive()? {
            pack.write_all(&bytes)?;
        }
        self.worktree(worktree)
            .receive(facts, pack)
            .map_err(|failure| io::Error::other(failure.reason()))?;
        write_record(&self.folder.file(COMMITS), &facts.commits)
    }
}
