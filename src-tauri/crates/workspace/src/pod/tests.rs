//! Copies folders between a mirror and an engine's end, which talk through channels.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{fs, io, thread};

use reprise_core::Environment;
use tempfile::TempDir;

use super::inside::Mirror;
use super::listing::{Kind, Lister, Listing, Root, Skipped};
use super::message::{CHUNK_BYTES, Link, Message, decode, encode};
use super::outside::push;
use super::transfer::Changes;

struct End {
    sender: Sender<Vec<u8>>,
    receiver: Receiver<Vec<u8>>,
    puts: usize,
}

impl Link for End {
    fn send_with(&mut self, message: &Message, bytes: &[u8]) -> io::Result<()> {
        self.puts += usize::from(matches!(message, Message::Put { .. }));
        self.sender.send(encode(message, bytes)?).map_err(io::Error::other)
    }

    fn receive(&mut self) -> io::Result<(Message, Vec<u8>)> {
        Ok(decode(&mut self.receiver.recv().map_err(io::Error::other)?)?.unwrap())
    }
}

fn ends() -> (End, End) {
    let ((to_pod, at_pod), (to_engine, at_engine)) = (mpsc::channel(), mpsc::channel());
    (
        End { sender: to_pod, receiver: at_engine, puts: 0 },
        End { sender: to_engine, receiver: at_pod, puts: 0 },
    )
}

struct Pair {
    scratch: TempDir,
    here: PathBuf,
    there: PathBuf,
}

impl Pair {
    fn new() -> Self {
        let scratch = TempDir::new().unwrap();
        let [here, there] = ["here", "there"].map(|name| scratch.path().join(name));
        [&here, &there].iter().for_each(|it| fs::create_dir(it).unwrap());
        Self { scratch, here, there }
    }

    fn root(&self) -> Root {
        Root {
            path: self.there.clone(),
            skips: vec![".git".into()],
            is_worktree: true,
            only_grows: false,
        }
    }

    fn roots(&self) -> [(PathBuf, Root); 1] {
        [(self.here.clone(), self.root())]
    }

    fn environment(&self) -> Environment {
        let path = std::env::var("PATH").unwrap();
        Environment(
            [("PATH".into(), path), ("HOME".into(), self.scratch.path().display().to_string())]
                .into(),
        )
    }

    /// Each call is a new session.
    fn mirror(&self) -> Mirror {
        Mirror::open(self.scratch.path().join("known.json"), self.environment())
    }

    /// Returns how many entries were sent.
    fn push(&self) -> usize {
        let (mut engine, mut pod) = ends();
        thread::scope(|scope| {
            scope.spawn(move || {
                let Message::Listings(listings) = pod.receive().unwrap().0 else { panic!() };
                self.mirror().take(&mut pod, listings).unwrap();
                pod.send(&Message::Done).unwrap();
            });
            push(&mut engine, &self.roots()).unwrap();
        });
        engine.puts
    }

    fn pull(&self, is_confirmed: bool) -> usize {
        let (mut engine, mut pod) = ends();
        thread::scope(|scope| {
            scope.spawn(move || {
                assert!(matches!(engine.receive().unwrap().0, Message::Copy));
                Changes::receive(&mut engine, self.scratch.path())
                    .unwrap()
                    .apply(&self.roots(), false)
                    .unwrap();
                if is_confirmed {
                    engine.send(&Message::Done).unwrap();
                }
            });
            assert_eq!(self.mirror().give(&mut pod, &[self.root()]).is_ok(), is_confirmed);
        });
        pod.puts
    }

    fn listing(&self, folder: &Path) -> Listing {
        Lister::default().list(folder, &Skipped::of(&self.root(), Vec::new()))
    }
}

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

/// Makes, replaces or removes a few entries of every kind, under few names so that they collide.
fn shuffle(folder: &Path, random: &mut fastrand::Rng) {
    let odd = if cfg!(target_os = "linux") { &b"\xff\\x\n"[..] } else { b"\\x\n" };
    let names = [b"a", &b"a b"[..], "é".as_bytes(), odd].map(OsStr::from_bytes);
    for _ in 0..4 {
        let mut path = folder.join(names[random.usize(..4)]);
        while path.symlink_metadata().is_ok_and(|it| it.is_dir()) && random.u8(..4) > 0 {
            path.push(names[random.usize(..4)]);
        }
        reprise_git::delete_all(&path).unwrap();
        match random.u8(..6) {
            0 => symlink(names[random.usize(..4)], &path).unwrap(),
            1 | 2 => fs::create_dir(&path).unwrap(),
            3 => {}
            kind => {
                fs::write(&path, random.u8(..3).to_string()).unwrap();
                fs::set_permissions(
                    &path,
                    fs::Permissions::from_mode(if kind == 4 { 0o755 } else { 0o644 }),
                )
                .unwrap();
            }
        }
    }
}

#[test]
fn both_ends_agree_after_any_changes_and_lost_confirmations() {
    for seed in 0..10 {
        let (pair, mut random) = (Pair::new(), fastrand::Rng::with_seed(seed));
        for _ in 0..3 {
            shuffle(&pair.here, &mut random);
            pair.push();
            assert_eq!(pair.listing(&pair.there), pair.listing(&pair.here), "seed {seed}");
            for _ in 0..4 {
                shuffle(&pair.there, &mut random);
                pair.pull(random.bool());
                assert_eq!(pair.listing(&pair.here), pair.listing(&pair.there), "seed {seed}");
            }
        }
    }
}

#[test]
fn only_what_differs_is_sent_and_a_large_file_arrives_whole() {
    let (pair, large) = (Pair::new(), "0123456789".repeat(CHUNK_BYTES / 4));
    write(&pair.here, "large", &large);
    write(&pair.here, "small", "one");
    assert_eq!([pair.push(), pair.push(), pair.pull(true)], [2, 0, 0]);
    assert!(fs::read_to_string(pair.there.join("large")).unwrap() == large);
    write(&pair.there, "small", "two");
    write(&pair.here, "a person's", "edit");
    assert_eq!([pair.pull(true), pair.pull(true)], [1, 0]);
    assert_eq!(Vec::from_iter(pair.listing(&pair.here).into_keys()).len(), 3);
}

#[test]
fn dependencies_stay_in_the_pod_and_ignored_source_comes_back() {
    let pair = Pair::new();
    let git = std::process::Command::new("git")
        .env_clear()
        .envs(pair.environment().0)
        .args(["init", "-q"])
        .arg(&pair.there)
        .status();
    assert!(git.unwrap().success());
    write(&pair.here, ".gitignore", "node_modules\nlib\n.env\n");
    write(&pair.here, "node_modules/included.js", "");
    pair.push();
    ["node_modules/left-pad/index.js", "lib/parser.py", ".env"]
        .iter()
        .for_each(|it| write(&pair.there, it, ""));
    pair.pull(true);
    let expected =
        [".env", ".gitignore", "lib", "lib/parser.py", "node_modules", "node_modules/included.js"];
    assert_eq!(Vec::from_iter(pair.listing(&pair.here).into_keys()), expected);
    pair.push();
    assert!(pair.there.join("node_modules/left-pad/index.js").exists());
}

#[test]
fn no_name_from_a_pod_leads_out_of_the_worktree() {
    let (pair, (mut engine, mut pod)) = (Pair::new(), ends());
    let outside = pair.scratch.path().join("outside");
    write(&outside, "kept", "mine");
    write(&pair.here, ".git", "gitdir: mine");
    symlink(&outside, pair.here.join("link")).unwrap();
    symlink(outside.join("kept"), pair.here.join(".reprise-copy")).unwrap();
    let absolute = outside.join("kept").display().to_string();
    for name in [
        "../outside/kept",
        &absolute,
        "link/kept",
        ".git",
        ".GIT",
        "./.git",
        ".git/config",
        "",
        ".",
        "plain",
    ] {
        pod.send(&Message::Remove { root: 0, name: name.into() }).unwrap();
        pod.send_with(
            &Message::Put { root: 0, name: name.into(), kind: Kind::File, mode: 0o4777 },
            b"theirs",
        )
        .unwrap();
    }
    pod.send(&Message::End).unwrap();
    Changes::receive(&mut engine, pair.scratch.path())
        .unwrap()
        .apply(&pair.roots(), false)
        .unwrap();
    assert_eq!(fs::read_to_string(outside.join("kept")).unwrap(), "mine");
    assert_eq!(fs::read_to_string(pair.here.join(".git")).unwrap(), "gitdir: mine");
    assert_eq!(
        Vec::from_iter(pair.listing(&pair.here).into_keys()),
        ["link", "link/kept", "plain"]
    );
    assert_eq!(pair.here.join("plain").metadata().unwrap().permissions().mode() & 0o7000, 0);
}
