use std::collections::HashSet;

use reprise_git::slug;

use crate::fixture::Project;

#[test]
fn ordinary_names_stay_as_they_are() {
    for name in ["csv-export", "v1.2", "My_Piece", "экспорт", "导出", "हिन्दी", "ส่งออก", "7"]
    {
        assert_eq!(slug(name), name);
    }
}

#[test]
fn any_other_text_gives_its_own_safe_branch_and_folder() {
    let (long, long_wide) = ("a".repeat(500), "导".repeat(500));
    let texts = [
        "",
        " ",
        ".",
        "..",
        "@",
        "-rf",
        ".git",
        "a b",
        "a/b",
        "a\\b",
        "a..b",
        "a.",
        "a.lock",
        "a@{1}",
        "a~1",
        "a:b",
        "a*?[",
        "$(touch x)",
        "it's",
        "a\nb",
        "a\0b",
        "a\u{202e}b",
        "NUL",
        "com1.txt",
        "+base",
        &long,
        &long[1..],
        &long_wide,
    ];
    let project = Project::unopened();
    let slugs: HashSet<_> = texts.iter().map(|text| slug(text)).collect();
    assert_eq!(slugs.len(), texts.len());
    for name in &slugs {
        assert!(
            name.len() <= 100 && !name.starts_with(['-', '.']) && !name.contains('/'),
            "{name}"
        );
        assert_eq!(&slug(name), name);
        project.sh(&format!("git branch reprise/{name}; mkdir {name}"));
    }
}

#[test]
fn a_slug_stays_readable_and_is_the_same_in_every_release() {
    assert_eq!(slug("a b"), "a-b-10a3f9f2");
}
