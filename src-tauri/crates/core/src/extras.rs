//! Commits that are not a piece's own, and that a merge or a pull request would carry along.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::diff::MergeMethod;
use crate::text::headline;
use crate::{Code, Refusal, counted};

const MOST_NAMED: usize = 5;
const SUBJECT_CHARS: usize = 72;

/// What the piece's branch took from its base, and the target does not have.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Extras {
    pub count: u32,
    /// The newest first, and at most 100.
    pub commits: Vec<ExtraCommit>,
    /// The files that a merge would change because of them. It is empty if the branch has
    /// reverted their changes, or the target has those already.
    pub files: Vec<String>,
    /// The base has lost all of them, so a plain Update from Base drops them.
    pub lost: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct ExtraCommit {
    pub id: String,
    pub subject: String,
}

impl Extras {
    /// Whether merging this way would bring the extras along. A squash brings only their files.
    pub fn are_carried_by(&self, method: MergeMethod) -> bool {
        method != MergeMethod::Squash || !self.files.is_empty()
    }

    /// A few lines that name them and say what they would do to `target`.
    pub fn describe(&self, target: &str) -> String {
        let commits = counted(self.count as usize, "commit");
        let origin = if self.lost { "that its base has since lost" } else { "from its base" };
        let mut lines = vec![format!("The branch holds {commits} {origin}, which {target} lacks:")];
        let named = self.commits.iter().take(MOST_NAMED);
        lines.extend(
            named.map(|it| format!("  {:.8} {}", it.id, headline(&it.subject, SUBJECT_CHARS))),
        );
        lines.extend(rest(self.count as usize).map(|more| format!("  {more}")));
        let files = self.files.iter().take(MOST_NAMED).cloned().chain(rest(self.files.len()));
        lines.push(match &files.collect::<Vec<_>>()[..] {
            [] => "No file changes with that, but all except a squash would add it to the history."
                .to_owned(),
            files => format!("That would change {}.", files.join(", ")),
        });
        lines.join("\n")
    }

    /// Refuses to carry them to `target` until a person has agreed.
    pub fn unconfirmed(&self, target: &str) -> Refusal {
        let hint = match (self.files.is_empty(), self.lost) {
            (true, _) => "A squash (`reprise merge --squash`) leaves that history out.".to_owned(),
            (false, true) => "Update from Base (`reprise sync`) drops those changes.".to_owned(),
            (false, false) => format!("`reprise sync --into {target}` drops those changes."),
        };
        Refusal::new(Code::NeedsConfirmation, self.describe(target)).hint(hint)
    }
}

fn rest(count: usize) -> Option<String> {
    (count > MOST_NAMED).then(|| format!("and {} more", count - MOST_NAMED))
}

impl MergeMethod {
    /// The default is a merge commit, unless that would add commits that the target's history has
    /// left out: those of an earlier squash, or extras that change no file.
    pub fn default_for(was_squashed: bool, extras: Option<&Extras>) -> Self {
        let leaves_extras_out = extras.is_some_and(|it| !it.are_carried_by(Self::Squash));
        if was_squashed || leaves_extras_out { Self::Squash } else { Self::Merge }
    }
}
