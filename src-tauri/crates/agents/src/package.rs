//! An agent CLI that is installed from npm, and what to tell a person who lacks it.

pub(crate) struct Package {
    pub label: &'static str,
    pub program: &'static str,
    pub npm: &'static str,
    /// The app setting that holds its path.
    pub setting: &'static str,
}

impl Package {
    /// What is wrong when `sought` was not found, and how to put it right.
    pub fn missing(&self, wanted: &str) -> [String; 2] {
        let Self { label, program, npm, setting } = self;
        let name_it = format!("`reprise config --app {setting}=PATH`");
        if wanted == *program {
            [
                format!("{label} is not installed, or `{program}` is not on PATH."),
                format!("Install it with `npm install -g {npm}`, or name it with {name_it}."),
            ]
        } else {
            [
                format!("{label} was not found at `{wanted}`."),
                format!(
                    "Correct that with {name_it}, or leave it empty to find `{program}` on PATH."
                ),
            ]
        }
    }

    pub fn mend(&self) -> String {
        let Self { label, program, npm, setting } = self;
        format!(
            "Install or update {label} with `npm install -g {npm}`, or name it with \
             `reprise config --app {setting}=PATH`. If `{program} --version` works and it refuses \
             a setting, such as `permissions`, change that."
        )
    }
}
