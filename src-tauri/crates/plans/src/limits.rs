//! Checks a piece file's limits before it is parsed, since the parsed tree takes 50 times its size.

use reprise_core::spec::MAX_TASKS;
use toml_parser::Source;
use toml_parser::lexer::TokenKind::{Atom, LeftSquareBracket, Whitespace};

use crate::error::FileError;

/// This exceeds the tokens of a piece with the most tasks and every key set.
const MAX_TOKENS: usize = 3_000_000;

pub(crate) fn check(file: &str) -> Result<(), FileError> {
    let (mut tasks, mut brackets) = (0, 0);
    let tokens = Source::new(file).lex().filter(|token| token.kind() != Whitespace);
    for (count, token) in tokens.enumerate() {
        let span = token.span();
        let is_task = || file[span.start()..span.end()].eq_ignore_ascii_case("task");
        tasks += usize::from(brackets == 2 && token.kind() == Atom && is_task());
        brackets = if token.kind() == LeftSquareBracket { brackets + 1 } else { 0 };
        let what = if tasks > MAX_TASKS {
            format!("{MAX_TASKS} tasks")
        } else if count == MAX_TOKENS {
            format!("{MAX_TOKENS} keys, values and signs")
        } else {
            continue;
        };
        let cause = format!("The piece has more than {what}.");
        return Err(FileError::too_large(cause).at(file, span.start()));
    }
    Ok(())
}
