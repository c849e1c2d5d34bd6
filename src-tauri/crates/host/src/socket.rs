//! The engine's socket: a Unix socket, or a named pipe on Windows. It serves one user.

use std::io;

use interprocess::local_socket::traits::{Stream as _, StreamCommon};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name, Stream, ToFsName};

use crate::{DataFolder, os};

impl DataFolder {
    /// For the holder of the engine's lock, to whom a socket that is there is a dead engine's.
    pub fn listener(&self) -> io::Result<ListenerOptions<'static>> {
        Ok(os::private_listener()?.name(self.socket_name()?).try_overwrite(true))
    }

    /// A request holds the user's keys, and on Windows anyone may take a pipe's name first.
    pub fn connect(&self) -> io::Result<Stream> {
        let stream = Stream::connect(self.socket_name()?)?;
        if !leads_to_this_user(&stream)? {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is another user's"));
        }
        Ok(stream)
    }

    fn socket_name(&self) -> io::Result<Name<'static>> {
        self.socket()?.to_fs_name::<GenericFilePath>()
    }
}

pub fn leads_to_this_user(stream: &impl StreamCommon) -> io::Result<bool> {
    os::is_this_user(&stream.peer_creds()?)
}

/// `None` on a system that does not tell.
pub fn peer_process(stream: &impl StreamCommon) -> Option<u32> {
    stream.peer_creds().ok()?.pid()?.to_string().parse().ok()
}
