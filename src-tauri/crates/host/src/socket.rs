//! The engine's socket: a Unix socket, or a named pipe on Windows. It serves one user.

use std::io;

use interprocess::local_socket::traits::{Stream as _, StreamCommon};
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name, Stream, ToFsName};

use crate::{DataFolder, os};

impl DataFolder {
    /// Options for listening on the socket. Only the holder of the engine's lock may use them,
    /// since they replace an existing socket as a dead engine's.
    pub fn listener(&self) -> io::Result<ListenerOptions<'static>> {
        Ok(os::private_listener()?.name(self.socket_name()?).try_overwrite(true))
    }

    /// Connects, and checks that the engine is this user's. A request holds the user's keys, and on
    /// Windows anyone may take a pipe's name first.
    pub fn connect(&self) -> io::Result<Stream> {
        let stream = Stream::connect(self.socket_name()?)?;
        if !peer_is_this_user(&stream)? {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is another user's"));
        }
        Ok(stream)
    }

    fn socket_name(&self) -> io::Result<Name<'static>> {
        self.socket()?.to_fs_name::<GenericFilePath>()
    }
}

pub fn peer_is_this_user(stream: &impl StreamCommon) -> io::Result<bool> {
    os::is_this_user(&stream.peer_creds()?)
}

/// The pid at the other end. Returns `None` on a system that does not report it.
pub fn peer_process(stream: &impl StreamCommon) -> Option<u32> {
    stream.peer_creds().ok()?.pid()?.to_string().parse().ok()
}
