//! Programs through which a task's shell command and its test keep in step.
//!
//! | In a command | Does |
//! |---|---|
//! | `mark NAME [TEXT]` | Records one line under that name |
//! | `hold NAME` | Marks, then blocks until the test releases that name |
//! | `released NAME` | Succeeds only if the test has released that name |

use std::fs;
use std::path::PathBuf;

use crate::Sandbox;
use crate::sandbox::text;

impl Sandbox {
    pub(crate) fn with_marks(self) -> Self {
        let marks = text(&self.root().join("marks"));
        // `hold` also ends with its sandbox, in case the test was killed.
        let hold = format!(
            r#"mark "$1"; until [ -e '{marks}'/"$1.released" ]; do [ -d '{marks}' ] || exit 1; sleep 0.05; done"#
        );
        self.with_script("mark", &format!(r#"name=$1; shift; echo "$*" >> '{marks}'/"$name""#))
            .with_script("released", &format!(r#"[ -e '{marks}'/"$1.released" ]"#))
            .with_script("hold", &hold)
    }

    /// Lets every `hold NAME` go on, now and later.
    pub fn release(&self, name: &str) {
        fs::write(self.mark_file(&format!("{name}.released")), "").unwrap();
    }

    /// The text of each `mark NAME` and `hold NAME` so far, in order.
    pub fn marks(&self, name: &str) -> Vec<String> {
        let content = fs::read_to_string(self.mark_file(name)).unwrap_or_default();
        content.lines().map(str::to_owned).collect()
    }

    /// Waits until the name has been marked at least `count` times.
    #[track_caller]
    pub fn wait_for_mark(&self, name: &str, count: usize) -> Vec<String> {
        self.wait_for(&format!("`{name}` is marked {count} time(s)"), || {
            Some(self.marks(name)).filter(|marks| marks.len() >= count)
        })
    }

    fn mark_file(&self, name: &str) -> PathBuf {
        self.root().join("marks").join(name)
    }
}
