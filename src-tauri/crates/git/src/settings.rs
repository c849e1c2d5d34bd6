//! What every git command is given, so that no setting or variable of the user's leads it astray.

pub const SETTINGS: &[&str] = &[
    // What is read.
    "color.ui=false",
    "diff.orderFile=/dev/null",
    "i18n.logOutputEncoding=UTF-8",
    // Every edit is seen.
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.ignoreStat=false",
    "core.trustctime=true",
    "sparse.expectFilesOutsideOfPatterns=false",
    // What is written.
    "commit.cleanup=whitespace",
    "core.logAllRefUpdates=true",
    "core.longpaths=true",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "i18n.commitEncoding=UTF-8",
    // By default git syncs neither, so after a power cut the database could know of a lost landing.
    "core.fsync=objects,reference",
    "core.fsyncMethod=batch",
    // A conflict is a conflict. A rebase takes the first `pull.twohead`, and needs `--strategy`.
    "merge.default=text",
    "merge.verifySignatures=false",
    "pull.twohead=ort",
    "rerere.enabled=false",
    // Nothing else is set going.
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
    // Reftable has one lock for all refs.
    "reftable.lockTimeout=1000",
];

pub const VARIABLES: &[(&str, &str)] = &[
    ("GCM_INTERACTIVE", "never"),
    ("GIT_ASKPASS", ""),
    ("GIT_EDITOR", ":"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_SEQUENCE_EDITOR", ":"),
    ("GIT_TERMINAL_PROMPT", "0"),
    // Messages are matched in English. Unlike `LC_ALL`, this leaves a hook its character set.
    ("LANGUAGE", "en"),
    ("SSH_ASKPASS_REQUIRE", "never"),
];

pub const WITHHELD: &[&str] = &[
    // These would aim git at the user's checkout, or a passphrase prompt at their terminal.
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
    "GPG_TTY",
    // These would change what a path, a diff or the reflog means.
    "GIT_DIFF_OPTS",
    "GIT_EXTERNAL_DIFF",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_REFLOG_ACTION",
];
