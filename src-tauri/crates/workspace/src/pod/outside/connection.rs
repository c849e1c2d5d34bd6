//! The engine's end of a session.

use std::io;
use std::path::{Path, PathBuf};

use reprise_cluster::{Cluster, Exec, Wakeup};
use reprise_host::{Launch, LaunchRequests};

use super::waiting::Setback;
use crate::pod::COMMAND;
use crate::pod::listing::{Lister, Root, Skipped};
use crate::pod::message::{Link, Message, PROTOCOL, VERSION, Welcome, decode, encode, unexpected};
use crate::pod::transfer::send_entry;

pub struct Connection<'a> {
    exec: Exec,
    buffer: Vec<u8>,
    wakeup: Wakeup,
    /// The launch whose stops and notes are passed on, with those that have been.
    launch: Option<(&'a Launch, LaunchRequests)>,
    on_heard: Box<dyn Fn() + 'a>,
    /// The version of Reprise in the Pod.
    version: String,
}

impl<'a> Connection<'a> {
    pub fn open(
        cluster: &Cluster,
        pod: &str,
        pod_folder: &Path,
        wakeup: Wakeup,
    ) -> Result<(Self, Welcome), Setback> {
        let exec =
            cluster.exec(pod, &["reprise", COMMAND, "session", &pod_folder.to_string_lossy()])?;
        let mut connection = Self {
            exec,
            buffer: Vec::new(),
            wakeup,
            launch: None,
            on_heard: Box::new(|| {}),
            version: String::new(),
        };
        match connection.receive()?.0 {
            Message::Hello { protocol: PROTOCOL, version } => connection.version = version,
            Message::Hello { version, .. } => return Err(other_version(&version).into()),
            other => return Err(unexpected(&other).into()),
        }
        match connection.receive()?.0 {
            Message::Welcome(welcome) => Ok((connection, welcome)),
            other => Err(unexpected(&other).into()),
        }
    }

    /// A new launch needs the same version, which knows the same settings. One that runs already is
    /// followed for as long as the protocol allows.
    pub fn check_version(&self) -> io::Result<()> {
        if self.version == VERSION { Ok(()) } else { Err(other_version(&self.version)) }
    }

    /// From now on the launch's stops and notes reach the Pod. A stop before its start interrupts
    /// the connection instead.
    pub fn serve(&mut self, launch: &'a Launch, on_heard: impl Fn() + 'a) -> io::Result<()> {
        (self.launch, self.on_heard) =
            (Some((launch, LaunchRequests::default())), Box::new(on_heard));
        self.pass_on_requests()
    }

    /// Lets the Pod end. The session exits once it has heard, so its exit is waited for.
    pub fn say_collected(mut self) {
        self.launch = None;
        if self.send(&Message::Collected).is_ok() {
            while self.receive().is_ok() {}
        }
    }

    fn pass_on_requests(&mut self) -> io::Result<()> {
        let Some((launch, passed_on)) = &mut self.launch else { return Ok(()) };
        if !launch.is_remote() {
            return if launch.is_started() {
                Err(io::ErrorKind::Interrupted.into())
            } else {
                Ok(())
            };
        }
        let (requests, launch) = (launch.requests(), launch.folder().to_owned());
        if std::mem::replace(passed_on, requests.clone()) == requests {
            return Ok(());
        }
        self.send(&Message::Requests { launch, requests })
    }
}

impl Link for Connection<'_> {
    fn send_with(&mut self, message: &Message, bytes: &[u8]) -> io::Result<()> {
        self.exec.write(&encode(message, bytes)?)
    }

    fn receive(&mut self) -> io::Result<(Message, Vec<u8>)> {
        loop {
            match decode(&mut self.buffer)? {
                Some((Message::Heartbeat, _)) => {}
                Some((Message::Fault(cause), _)) => {
                    return Err(io::Error::new(
                        io::ErrorKind::InvalidData,
                        format!("In the Pod: {cause}"),
                    ));
                }
                Some(frame) => return Ok(frame),
                None if self.exec.read(&mut self.buffer, &mut self.wakeup)? => (self.on_heard)(),
                None => self.pass_on_requests()?,
            }
        }
    }
}

fn other_version(version: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("The image has another Reprise ({version}) than this machine ({VERSION})"),
    )
}

/// Makes the Pod's copies of these folders match them.
pub fn push(link: &mut impl Link, roots: &[(PathBuf, Root)]) -> io::Result<()> {
    let list = |(folder, root): &(PathBuf, Root)| {
        (root.clone(), Lister::default().list(folder, &Skipped::of(root, Vec::new())))
    };
    let listings = Vec::from_iter(roots.iter().map(list));
    let names =
        Vec::from_iter(listings.iter().map(|(_, listing)| Vec::from_iter(listing.keys().cloned())));
    link.send(&Message::Listings(listings))?;
    let wanted = match link.receive()?.0 {
        Message::Wanted(wanted) => wanted,
        other => return Err(unexpected(&other)),
    };
    for (at, (((folder, _), names), wanted)) in roots.iter().zip(names).zip(wanted).enumerate() {
        for name in wanted.into_iter().filter_map(|position| names.get(position)) {
            send_entry(link, at, folder, name)?;
        }
    }
    link.send(&Message::End).and_then(|()| link.await_done())
}
