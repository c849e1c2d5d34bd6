//! The settings and variables of every git command. They override the user's, so that git behaves
//! predictably.

pub const SETTINGS: &[&str] = &[
    // These keep the output parseable.
    "color.ui=false",
    "diff.orderFile=/dev/null",
    "i18n.logOutputEncoding=UTF-8",
    // These make git see every edit.
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.ignoreStat=false",
    "core.trustctime=true",
    "sparse.expectFilesOutsideOfPatterns=false",
    // These fix what git writes.
    "commit.cleanup=whitespace",
    "core.logAllRefUpdates=true",
    "core.longpaths=true",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "i18n.commitEncoding=UTF-8",
    // By default git syncs neither, so a power cut could lose a landing that the database has.
    "core.fsync=objects,reference",
    "core.fsyncMethod=batch",
    // These keep conflicts from being resolved silently. A rebase takes the first `pull.twohead`,
    // so it also needs `--strategy`.
    "merge.default=text",
    "merge.verifySignatures=false",
    "pull.twohead=ort",
    "rerere.enabled=false",
    // These keep git from starting other work.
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

pub const REMOVED_VARIABLES: &[&str] = &[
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
