//! Keeps the Pod's folders and the engine's alike. The Pod remembers what the engine has, so the
//! engine keeps nothing between two copies.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use reprise_core::Environment;
use reprise_git::ExportedWorktree;
use reprise_host::{read_record, write_record};

use crate::pod::listing::{Entry, Kind, Lister, Listing, Root, Skipped};
use crate::pod::message::{Link, Message};
use crate::pod::transfer::{Changes, send_entry};

/// This stands for an entry of which the engine may have either version. It equals no real one.
const IN_DOUBT: Entry = (Kind::Folder, 1);

pub struct Mirror {
    /// What the engine has of each root, by its path here.
    known: BTreeMap<PathBuf, Listing>,
    known_file: PathBuf,
    environment: Environment,
    lister: Lister,
}

impl Mirror {
    pub fn open(known_file: PathBuf, environment: Environment) -> Self {
        Self {
            known: read_record(&known_file).unwrap_or_default(),
            known_file,
            environment,
            lister: Lister::default(),
        }
    }

    /// Makes each root match the engine's listing of it.
    pub fn take(&mut self, link: &mut impl Link, listings: Vec<(Root, Listing)>) -> io::Result<()> {
        let (mut wanted, mut extra) = (Vec::new(), Vec::new());
        for (at, (root, given)) in listings.iter().enumerate() {
            fs::create_dir_all(&root.path)?;
            let (own, skipped) = self.list(root);
            let is_wanted = |(name, entry): &(&String, &Entry)| {
                own.get(*name) != Some(entry) && !skipped.covers(name)
            };
            wanted.push(
                given.iter().enumerate().filter(|it| is_wanted(&it.1)).map(|it| it.0).collect(),
            );
            extra.extend(
                own.into_keys().filter(|name| !given.contains_key(name)).map(|name| (at, name)),
            );
        }
        link.send(&Message::Wanted(wanted))?;
        let mut changes =
            Changes::receive(link, self.known_file.parent().unwrap_or(&self.known_file))?;
        extra.into_iter().for_each(|(at, name)| changes.remove(at, name));
        changes.apply(
            &Vec::from_iter(listings.iter().map(|(root, _)| (root.path.clone(), root.clone()))),
            false,
        )?;
        self.known.extend(listings.into_iter().map(|(root, given)| (root.path, given)));
        write_record(&self.known_file, &self.known)
    }

    /// Sends what has changed since the last copy, and waits until the engine has stored it. A root is
    /// listed only when the one before has been read, so each is at least as new as those before it.
    pub fn give(&mut self, link: &mut impl Link, roots: &[Root]) -> io::Result<()> {
        link.send(&Message::Copy)?;
        let mut sent = Vec::new();
        for (at, root) in roots.iter().enumerate() {
            let (own, skipped) = self.list(root);
            let known = self.known.entry(root.path.clone()).or_default();
            for name in
                known.keys().filter(|name| !own.contains_key(*name) && !skipped.covers(name))
            {
                link.send(&Message::Remove { root: at, name: name.clone() })?;
                sent.push((root, name.clone(), None));
            }
            for (name, _) in own.into_iter().filter(|(name, entry)| known.get(name) != Some(entry))
            {
                let entry = send_entry(link, at, &root.path, &name)?;
                sent.extend(entry.map(|entry| (root, name, Some(entry))));
            }
        }
        self.record(
            sent.iter().map(|(root, name, _)| (*root, name.clone(), Some(IN_DOUBT))).collect(),
        );
        link.send(&Message::End)?;
        link.await_done()?;
        self.record(sent);
        Ok(())
    }

    fn list(&mut self, root: &Root) -> (Listing, Skipped) {
        let output = root
            .is_worktree
            .then(|| ExportedWorktree::at(&root.path, self.environment.clone()).tool_output());
        let skipped = Skipped::of(root, output.unwrap_or_default());
        (self.lister.list(&root.path, &skipped), skipped)
    }

    fn record(&mut self, entries: Vec<(&Root, String, Option<Entry>)>) {
        if entries.is_empty() {
            return;
        }
        for (root, name, entry) in entries {
            let known = self.known.entry(root.path.clone()).or_default();
            match entry {
                Some(entry) => known.insert(name, entry),
                None => known.remove(&name),
            };
        }
        // A task that has filled its Pod's disk must still be copied. The next session then sends more.
        let _ = write_record(&self.known_file, &self.known);
    }
}
