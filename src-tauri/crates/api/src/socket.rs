//! Where the engine of a data folder listens: a Unix socket, or a named pipe on Windows.

use interprocess::local_socket::{GenericFilePath, Name, ToFsName};
use reprise_host::DataFolder;

pub fn name(folder: &DataFolder) -> std::io::Result<Name<'static>> {
    folder.socket()?.to_fs_name::<GenericFilePath>()
}
