//! The data folder, its lock, and finding programs.

use std::fs;
use std::io::{Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use interprocess::local_socket::traits::Listener;
use reprise_core::{Code, Environment};
use reprise_host::{DataFolder, EngineLock, environment, peer_is_this_user};

fn scratch() -> (tempfile::TempDir, DataFolder) {
    let parent = tempfile::tempdir().unwrap();
    let folder = DataFolder::at(&parent.path().join("data")).unwrap();
    (parent, folder)
}

#[test]
fn a_file_in_the_folders_place_is_refused_with_the_fix() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let refusal = DataFolder::at(file.path()).unwrap_err();
    assert_eq!(refusal.code, Code::Storage);
    assert!(refusal.hint.unwrap().contains("REPRISE_HOME"));
}

#[test]
fn one_engine_holds_the_lock_and_the_next_knows_how_it_ended() {
    let (_parent, folder) = scratch();
    let first = EngineLock::acquire(&folder).unwrap().unwrap();
    assert!(!first.predecessor_died());
    assert!(EngineLock::acquire(&folder).unwrap().is_none());
    assert_eq!(EngineLock::holder(&folder), Some(std::process::id()));
    assert!(!EngineLock::wait_until_free(&folder, Duration::from_millis(20)));

    drop(first);
    assert_eq!(EngineLock::holder(&folder), None);
    let second = EngineLock::acquire(&folder).unwrap().unwrap();
    assert!(second.predecessor_died());

    second.release();
    assert!(EngineLock::wait_until_free(&folder, Duration::ZERO));
    assert!(!EngineLock::acquire(&folder).unwrap().unwrap().predecessor_died());
}

#[test]
fn a_probe_never_makes_a_starting_engine_give_up() {
    let (_parent, folder) = scratch();
    let is_over = AtomicBool::new(false);
    let admitted = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(Ordering::Relaxed) {
                EngineLock::is_held(&folder);
            }
        });
        let admitted = (0..50).filter(|_| matches!(EngineLock::acquire(&folder), Ok(Some(_))));
        let admitted = admitted.count();
        is_over.store(true, Ordering::Relaxed);
        admitted
    });
    assert_eq!(admitted, 50);
}

#[test]
fn the_published_binary_is_found_first_and_follows_an_upgrade() {
    let (parent, folder) = scratch();
    let old = parent.path().join("old");
    fs::write(&old, "old").unwrap();
    let published = folder.publish_binary(&old).unwrap();
    assert_eq!(fs::read(&published).unwrap(), b"old");

    let new = std::env::current_exe().unwrap();
    folder.publish_binary(&new).unwrap();
    // An agent's `reprise` may start an engine, which then publishes the link itself.
    folder.publish_binary(&published).unwrap();
    assert_eq!(fs::metadata(&published).unwrap().len(), fs::metadata(new).unwrap().len());

    let mut variables = Environment::default();
    assert_eq!(environment::find_program("reprise", &variables), None);
    for entry in [published.parent().unwrap(), parent.path(), published.parent().unwrap()] {
        environment::prepend_path(&mut variables, entry);
    }
    let path: Vec<_> = std::env::split_paths(variables.get("PATH").unwrap()).collect();
    assert_eq!(path, [published.parent().unwrap(), parent.path()]);
    for name in ["reprise", published.to_str().unwrap()] {
        assert_eq!(environment::find_program(name, &variables).as_ref(), Some(&published));
    }
    assert_eq!(environment::find_program("old", &variables), None);
}

#[test]
fn a_client_reaches_the_listener_of_its_own_folder_and_each_knows_the_user() {
    let ((_parent, folder), (_other_parent, other)) = (scratch(), scratch());
    let listener = folder.listener().unwrap().create_sync().unwrap();
    assert!(other.connect().is_err());
    let (mut client, mut server) = (folder.connect().unwrap(), listener.accept().unwrap());
    assert!(peer_is_this_user(&server).unwrap());
    let mut heard = [0; 5];
    client.write_all(b"hello").and_then(|()| server.read_exact(&mut heard)).unwrap();
    assert_eq!(&heard, b"hello");
}

#[cfg(unix)]
#[test]
fn the_folder_and_its_socket_are_private_however_long_the_path() {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::UnixListener;

    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let parent = tempfile::tempdir().unwrap();
    let mut sockets = Vec::new();
    for name in ["short".to_owned(), "long".repeat(40), "wide".repeat(40)] {
        let folder = DataFolder::at(&parent.path().join(&name)).unwrap();
        let socket = folder.socket().unwrap();
        assert_eq!((mode(folder.root()), mode(socket.parent().unwrap())), (0o700, 0o700));
        let same = DataFolder::at(&folder.root().join("..").join(&name)).unwrap();
        assert_eq!(same.socket().unwrap(), socket);
        UnixListener::bind(&socket).unwrap();
        sockets.push(socket);
    }
    sockets.iter().for_each(|socket| fs::remove_file(socket).unwrap());
}
