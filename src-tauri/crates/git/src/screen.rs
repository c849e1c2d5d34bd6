//! Looks through commits for what must not land. A file counts even if a later commit removes it,
//! since the history is pushed too.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use bstr::ByteSlice;
use reprise_core::screening::{
    LARGEST_FILE_BYTES, Suspect, dependency_folder, is_env_file, leaves_repository,
};
use reprise_core::secrets::{Secrets, tokens_in};
use reprise_core::{ChangedPath, Failure};

use crate::Repo;
use crate::command::Git;
use crate::error::GitError;
use crate::worktree::diff::{self, Change};

/// How much is held in memory at once.
const BATCH_BYTES: u64 = 16 << 20;
const LINK_MODE: &str = "120000";

impl Repo {
    /// Screens the commits that `head` has and no base has. What a base already tracks is not
    /// reported.
    pub fn screen(
        &self,
        bases: &[&str],
        head: &str,
        secrets: &Secrets,
    ) -> Result<Vec<Suspect>, Failure> {
        let mut screen = Screen {
            git: &self.git,
            bases,
            secrets,
            tracked: OnceCell::new(),
            found: BTreeMap::new(),
        };
        screen.commits(head)?;
        let suspect =
            |((path, object), finding)| Suspect { file: ChangedPath { path, object }, finding };
        Ok(screen.found.into_iter().map(suspect).collect())
    }
}

struct Screen<'a> {
    git: &'a Git,
    bases: &'a [&'a str],
    secrets: &'a Secrets,
    /// What the bases track. It is listed only once something looks suspect, since a large tree is
    /// slow.
    tracked: OnceCell<Tracked>,
    found: BTreeMap<(String, Option<String>), String>,
}

#[derive(Default)]
struct Tracked {
    paths: BTreeSet<String>,
    objects: HashSet<String>,
}

impl Screen<'_> {
    fn commits(&mut self, head: &str) -> Result<(), GitError> {
        let list = ["rev-list", "--no-commit-header", "--format=%H%n%B%x00", head, "--not"];
        let log = self.git.call(&[&list, self.bases, &["--"]].concat()).text()?;
        let mut ids = String::new();
        for (id, message) in
            log.split('\0').filter_map(|commit| commit.trim_start().split_once('\n'))
        {
            ids.extend([id, "\n"]);
            if let Some(finding) = self.secret_in(message) {
                // The message's hash identifies it, since an approval must survive a rebase.
                let text = self.git.call(&["hash-object", "--stdin"]).input(message).text()?;
                self.found.insert(("A commit's message".into(), Some(text)), finding);
            }
        }
        if ids.is_empty() {
            return Ok(());
        }
        let options =
            [["diff-tree", "--stdin", "--no-commit-id", "--root", "-m"], diff::RAW].concat();
        let mut changes = diff::parse(&self.git.call(&options).input(ids).run()?);
        changes.retain(|change| !change.new.is_absent() && !change.new.is_repository());
        changes.retain(|change| !self.is_dependency(change));
        self.files(&changes)
    }

    fn is_dependency(&mut self, change: &Change) -> bool {
        let path = change.path.to_str_lossy();
        let folder = dependency_folder(&path).filter(|folder| {
            let within = format!("{folder}/");
            let next = self.tracked().paths.range(within.clone()..).next();
            !next.is_some_and(|it| it.starts_with(&within))
        });
        let Some(folder) = folder else { return false };
        self.found.insert((folder.to_string(), None), "is a folder of dependencies".into());
        true
    }

    fn files(&mut self, changes: &[Change]) -> Result<(), GitError> {
        let ids = |changes: &[&Change]| {
            changes.iter().flat_map(|it| [&it.new.object, "\n"]).collect::<String>()
        };
        let all = Vec::from_iter(changes);
        let sizes =
            self.git.call(&["cat-file", "--batch-check=%(objectsize)"]).input(ids(&all)).text()?;
        let (mut batches, mut room) = (Vec::<Vec<_>>::new(), 0);
        for (change, size) in
            changes.iter().zip(sizes.lines().map(|size| size.parse().unwrap_or(0)))
        {
            if size > LARGEST_FILE_BYTES && self.is_new(change) {
                self.add(change, format!("is a new file of {} MB", size / 1_000_000));
            } else if size <= BATCH_BYTES {
                if size >= room {
                    batches.push(Vec::new());
                    room = BATCH_BYTES;
                }
                room -= size;
                batches.last_mut().into_iter().for_each(|batch| batch.push(change));
            }
        }
        for batch in batches {
            let output =
                self.git.call(&["cat-file", "--batch=%(objectsize)"]).input(ids(&batch)).run()?;
            let mut rest = &output[..];
            for change in batch {
                let Some((size, after)) = rest.split_once_str("\n") else { break };
                let (content, after) = after.split_at(size.to_str_lossy().parse().unwrap_or(0));
                self.content(change, &content.to_str_lossy());
                rest = after.get(1..).unwrap_or_default();
            }
        }
        Ok(())
    }

    fn content(&mut self, change: &Change, text: &str) {
        let path = change.path.to_str_lossy();
        let is_from_base = || self.tracked().objects.contains(&change.new.object);
        let finding = if change.new.mode == LINK_MODE {
            let leaves = leaves_repository(&path, text) && !is_from_base();
            leaves.then(|| format!("is a link that leaves the repository, to {text}"))
        } else {
            let is_env = || is_env_file(&path) && !self.tracked().paths.contains(&*path);
            self.secret_in(text).or_else(|| is_env().then(|| "is a file of local settings".into()))
        };
        finding.into_iter().for_each(|finding| self.add(change, finding));
    }

    fn secret_in(&self, text: &str) -> Option<String> {
        let known = self.secrets.found_in(text);
        let known = known.map(|(value, name)| (value, format!("holds the value of {name}")));
        let mut all =
            known.chain(tokens_in(text).map(|(token, what)| (token, format!("holds {what}"))));
        // The value is passed on stdin, so that it does not show in the list of processes.
        let grep = ["grep", "--quiet", "--fixed-strings", "--no-textconv", "-f", "-"];
        let search = [&grep, self.bases, &["--"]].concat();
        let is_in_base = |value: &str| self.git.call(&search).input(value).run().is_ok();
        all.find(|(value, _)| !is_in_base(value)).map(|(_, finding)| finding)
    }

    fn is_new(&self, change: &Change) -> bool {
        let Tracked { paths, objects } = self.tracked();
        !paths.contains(&*change.path.to_str_lossy()) && !objects.contains(&change.new.object)
    }

    fn add(&mut self, change: &Change, finding: String) {
        self.found
            .insert((change.path.to_str_lossy().into(), Some(change.new.object.clone())), finding);
    }

    /// Lists what the bases track. A base that cannot be listed counts as empty, so it exempts
    /// nothing.
    fn tracked(&self) -> &Tracked {
        self.tracked.get_or_init(|| {
            let mut tracked = Tracked::default();
            for base in self.bases {
                let list = self.git.call(&["ls-tree", "-rz", "--full-tree", base]);
                let listing = list.text().unwrap_or_default();
                for (about, path) in listing.split('\0').filter_map(|entry| entry.split_once('\t'))
                {
                    tracked.objects.extend(about.rsplit(' ').next().map(str::to_owned));
                    tracked.paths.insert(path.to_owned());
                }
            }
            tracked
        })
    }
}
