//! Whether two tasks' `touches` could match the same path. Doubtful cases count as overlaps.

const MOST_ALTERNATIVES: usize = 64;

pub(super) fn overlap(ours: &[String], theirs: &[String]) -> bool {
    if ours.is_empty() || theirs.is_empty() {
        return false;
    }
    let (ours, theirs) = (patterns(ours), patterns(theirs));
    ours.iter().any(|a| {
        theirs
            .iter()
            .any(|b| meet(a, b, |a, b| meet(a, b, |x, y| x.is_none() || y.is_none() || x == y)))
    })
}

/// `Any` stands for any run of items: `**` among a path's names, `*` among a name's characters.
#[derive(Clone)]
enum Token<T> {
    Any,
    One(T),
}

/// A character, or `None` for `?` and classes.
type Name = Vec<Token<Option<char>>>;

/// Whether some sequence matches both patterns.
fn meet<T>(a: &[Token<T>], b: &[Token<T>], agree: impl Fn(&T, &T) -> bool) -> bool {
    // `rest[i][j]`: whether `a[i..]` and `b[j..]` meet.
    let mut rest = vec![vec![false; b.len() + 2]; a.len() + 2];
    for i in (0..=a.len()).rev() {
        for j in (0..=b.len()).rev() {
            rest[i][j] = match (a.get(i), b.get(j)) {
                (None, None) => true,
                (Some(Token::Any), _) | (_, Some(Token::Any)) => rest[i + 1][j] || rest[i][j + 1],
                (Some(Token::One(x)), Some(Token::One(y))) => rest[i + 1][j + 1] && agree(x, y),
                _ => false,
            };
        }
    }
    rest[0][0]
}

fn patterns(globs: &[String]) -> Vec<Vec<Token<Name>>> {
    globs.iter().flat_map(|glob| alternatives(glob)).map(|glob| path(&glob)).collect()
}

fn alternatives(glob: &str) -> Vec<String> {
    let (mut open, mut plain) = (vec![glob.to_owned()], Vec::new());
    while let Some(glob) = open.pop() {
        let group =
            glob.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
        match group {
            Some(((head, options), tail)) => {
                open.extend(options.split(',').map(|option| format!("{head}{option}{tail}")))
            }
            None => plain.push(glob),
        }
        if open.len() + plain.len() > MOST_ALTERNATIVES {
            return vec!["**".to_owned()];
        }
    }
    plain
}

fn path(glob: &str) -> Vec<Token<Name>> {
    let parts: Vec<_> = glob.split('/').filter(|part| !["", "."].contains(part)).collect();
    let mut tokens: Vec<_> = parts
        .iter()
        .map(|part| if *part == "**" { Token::Any } else { Token::One(name(part)) })
        .collect();
    // People write a folder and mean all that is in it.
    let is_plain = |last: &&str| !last.trim_start_matches('.').contains(['.', '*', '?', '[']);
    if glob.ends_with('/') || parts.last().is_none_or(is_plain) {
        tokens.push(Token::Any);
    }
    tokens
}

fn name(part: &str) -> Name {
    let mut chars = part.chars();
    let mut tokens = Vec::new();
    while let Some(c) = chars.next() {
        tokens.push(match c {
            '*' => Token::Any,
            '?' => Token::One(None),
            '[' => {
                chars.find(|c| *c == ']');
                Token::One(None)
            }
            '\\' => Token::One(chars.next()),
            _ => Token::One(Some(c)),
        });
    }
    tokens
}

#[cfg(test)]
mod tests {
    #[test]
    fn globs_overlap_when_one_path_could_match_both() {
        for (a, b, expected) in [
            ("src/**", "src/export/csv.rs", true),
            ("src/**", "docs/**", false),
            ("src", "src/a.rs", true),
            ("./src/", "src/a.rs", true),
            (".github", ".github/workflows/ci.yml", true),
            ("src/a.rs", "src/b.rs", false),
            ("src/a", "src/ab", false),
            ("src/*.rs", "src/a*", true),
            ("src/*.rs", "src/*.md", false),
            ("src/*.rs", "src/deep/a.rs", false),
            ("**/*.rs", "src/deep/*", true),
            ("**/*.rs", "**/*.md", false),
            ("**/*.rs", "README.md", false),
            ("{ui,docs}/**", "docs/a.md", true),
            ("{ui,docs}/**", "src/a.md", false),
            ("a[0-9].rs", "a?.rs", true),
        ] {
            let (a, b) = ([a.to_owned()], [b.to_owned()]);
            assert_eq!(super::overlap(&a, &b), expected, "{a:?} {b:?}");
            assert_eq!(super::overlap(&b, &a), expected, "{b:?} {a:?}");
        }
    }
}
