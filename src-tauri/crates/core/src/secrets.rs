//! What counts as a secret, and how one is kept out of text.

use std::borrow::Cow;
use std::collections::BTreeMap;

const CONCEALED: &str = "[secret]";
const MASK_START: &str = "[secret*";
/// Concealing a shorter value would garble ordinary text.
const SHORTEST_CONCEALED: usize = 8;
/// A shorter value turns up in a file by chance.
const SHORTEST_SCREENED: usize = 12;

/// A variable is secret if a word of its name is one of these, or ends with an entry of the next
/// list.
const WORDS: &str = "AUTH COOKIE CREDS DSN KEY KEYS PASS PAT PWD WEBHOOK";
const WORD_ENDINGS: &str =
    "APIKEY CREDENTIAL CREDENTIALS EXTRAHEADER PASSPHRASE PASSWD PASSWORD SECRET SECRETS TOKEN";
const PUBLIC_WORDS: [&str; 2] = ["PUBLIC", "PUBLISHABLE"];

/// Each well-known token's prefix, the fewest characters that follow it, and its description.
const TOKENS: [(&str, usize, &str); 16] = [
    ("AIza", 35, "a Google API key"),
    ("AKIA", 16, "an AWS access key"),
    ("gho_", 36, "a GitHub token"),
    ("ghp_", 36, "a GitHub token"),
    ("ghs_", 36, "a GitHub token"),
    ("ghu_", 36, "a GitHub token"),
    ("github_pat_", 60, "a GitHub token"),
    ("glpat-", 20, "a GitLab token"),
    ("hf_", 34, "a Hugging Face token"),
    ("npm_", 36, "an npm token"),
    ("pypi-AgE", 50, "a PyPI token"),
    ("sk-ant-", 40, "an Anthropic key"),
    ("sk-proj-", 40, "an OpenAI key"),
    ("sk_live_", 24, "a Stripe key"),
    ("xoxb-", 30, "a Slack token"),
    ("xoxp-", 30, "a Slack token"),
];
/// A placeholder repeats a few characters, and a real token does not.
const FEWEST_DISTINCT_CHARS: usize = 10;
const KEY_HEADER_END: &str = "PRIVATE KEY-----";
const KEY_LINE_CHARS: usize = 60;
/// An encrypted key has a few headers before its body.
const KEY_HEADER_LINES: usize = 5;

pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_uppercase();
    let words = || name.split(|c: char| !c.is_ascii_alphabetic());
    let is_secret_word = |word: &str| {
        WORDS.split(' ').any(|it| it == word)
            || WORD_ENDINGS.split(' ').any(|it| word.ends_with(it))
    };
    !matches!(&*name, "PWD")
        && !name.starts_with("GIT_CONFIG_")
        && words().any(is_secret_word)
        && !words().any(|word| PUBLIC_WORDS.contains(&word))
}

/// A variable that only switches something on, or says where it is, holds no secret.
pub fn is_secret(name: &str, value: &str) -> bool {
    let is_switch =
        matches!(&*value.to_lowercase(), "" | "0" | "1" | "true" | "false" | "no" | "yes");
    let is_address = value.contains("://") && !name.contains("WEBHOOK") && !name.contains("DSN");
    (is_secret_name(name) && !is_switch && !is_address && !is_path(value))
        || url_credentials(value).is_some()
        || tokens_in(value).next().is_some()
}

/// A key in base64 may start with a slash too, but hardly with a folder's name.
pub fn is_path(value: &str) -> bool {
    let first =
        value.trim_start_matches(['~', '.']).strip_prefix('/').and_then(|it| it.split('/').next());
    first.is_some_and(|name| {
        name == "Users" || !name.contains(|c: char| c.is_uppercase() || c == '+')
    })
}

/// The `user:password@` of the first URL that has one. A token may stand in for both.
fn url_credentials(text: &str) -> Option<&str> {
    text.split("://").skip(1).find_map(|rest| {
        let authority = rest.split(['/', ' ', '"', '\'', '\n']).next()?;
        let credentials = &authority[..=authority.rfind('@')?];
        (credentials.contains(':') || credentials.len() > 20).then_some(credentials)
    })
}

/// Each token of a well-known form and each private key, with what it is.
pub fn tokens_in(text: &str) -> impl Iterator<Item = (&str, &'static str)> {
    let is_token_char = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    let tokens =
        text.split(move |c| !is_token_char(c)).filter(|word| word.len() >= 20).filter_map(|word| {
            let (start, length, what) =
                TOKENS.iter().find(|(start, ..)| word.starts_with(start))?;
            let body = &word[start.len()..];
            let is_random = std::collections::BTreeSet::from_iter(body.bytes()).len()
                >= FEWEST_DISTINCT_CHARS
                && body.contains(char::is_uppercase)
                && (!start.ends_with('_') || *start == "github_pat_" || !body.contains('_'))
                && !body.contains("EXAMPLE");
            (body.len() >= *length && is_random).then_some((word, *what))
        });
    let keys = text.split(KEY_HEADER_END).skip(1).filter_map(|rest| {
        let lines = rest.split('\n').flat_map(|line| line.split("\\n")).take(KEY_HEADER_LINES);
        let is_base64 =
            |line: &&str| line.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
        let body =
            lines.map(str::trim).find(|line| line.len() >= KEY_LINE_CHARS && is_base64(line));
        Some((body?, "a private key"))
    });
    tokens.chain(keys)
}

/// The `NAME=VALUE` lines of a file such as `.env`, and the `NAME: VALUE` lines of YAML and JSON.
pub fn assignments(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.trim_start_matches('\u{feff}').lines().filter_map(|line| {
        let line = line.trim().trim_start_matches("export ");
        let splits = [line.split_once('='), line.split_once(": ")];
        let (name, value) = splits.into_iter().flatten().min_by_key(|(name, _)| name.len())?;
        let value = match value.trim().chars().next()? {
            quote @ ('"' | '\'') => value.trim()[1..].split(quote).next()?,
            _ => value.split(" #").next()?.trim(),
        };
        Some((name.trim().trim_matches('"'), value))
    })
}

/// A file of settings without its tokens and passwords. `None` if it has none.
pub fn redacted(settings: &str) -> Option<String> {
    let mut kept = String::new();
    for line in settings.split_inclusive('\n') {
        let name = line.split(['=', ':']).rev().nth(1).filter(|_| !line.contains("://"));
        let name = line.split_once('=').map(|(name, _)| name).or(name).unwrap_or_default();
        let last_word = name.rsplit([':', '/', '.']).next().unwrap_or_default().trim();
        match url_credentials(line) {
            Some(credentials) => kept += &line.replace(credentials, ""),
            None if is_secret_name(last_word) || tokens_in(line).next().is_some() => {}
            None => kept += line,
        }
    }
    (kept != settings).then_some(kept)
}

/// Known secrets, each with the name of the variable that holds it.
#[derive(Clone, Default)]
pub struct Secrets(BTreeMap<String, String>);

impl Secrets {
    pub const fn new() -> Self {
        Self(BTreeMap::new())
    }

    pub fn learn<'a>(&mut self, variables: impl IntoIterator<Item = (&'a str, &'a str)>) {
        for (name, value) in variables {
            if value.len() >= SHORTEST_CONCEALED && is_secret(name, value) {
                self.0.insert(value.to_owned(), name.to_owned());
            }
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// Each secret as it is, and with the escapes of JSON. A secret comes before any other that it
    /// begins with.
    fn spellings(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.0.keys().rev().flat_map(|secret| {
            let has_escapes = secret.contains(|c: char| c.is_control() || "\"\\".contains(c));
            let quoted = has_escapes.then(|| serde_json::Value::from(&**secret).to_string());
            [Cow::from(secret)]
                .into_iter()
                .chain(quoted.map(|it| it[1..it.len() - 1].to_owned().into()))
        })
    }

    /// It also shortens what [`mask`](Self::mask) has left.
    pub fn conceal(&self, text: &mut String) {
        for spelling in self.spellings() {
            if text.contains(&*spelling) {
                *text = text.replace(&*spelling, CONCEALED);
            }
        }
        if text.contains(MASK_START) {
            let mut parts = text.split(MASK_START);
            let first = parts.next().unwrap_or_default().to_owned();
            *text = parts.fold(first, |text, part| {
                match part.trim_start_matches('*').strip_prefix(']') {
                    Some(rest) => text + CONCEALED + rest,
                    None => text + MASK_START + part,
                }
            });
        }
    }

    /// Overwrites each secret with `[secret***]` of the same length, for a file that is read by offsets.
    /// Returns whether there was any.
    pub fn mask(&self, bytes: &mut [u8]) -> bool {
        let mut has_found = false;
        for spelling in self.spellings() {
            for start in Vec::from_iter(memchr::memmem::find_iter(bytes, &*spelling)) {
                let mask = format!("{:*<1$}]", CONCEALED.trim_end_matches(']'), spelling.len() - 1);
                bytes[start..start + mask.len()].copy_from_slice(mask.as_bytes());
                has_found = true;
            }
        }
        has_found
    }

    pub fn conceal_json(&self, value: &mut serde_json::Value) {
        use serde_json::Value;
        match value {
            Value::String(text) => self.conceal(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.conceal_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.conceal_json(field)),
            _ => {}
        }
    }

    /// The secrets that the text holds, each with its variable's name.
    pub fn found_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let all = self.0.iter().map(|(value, name)| (&**value, &**name));
        all.filter(move |(value, _)| value.len() >= SHORTEST_SCREENED && text.contains(value))
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Secrets({} values)", self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RANDOM: &str = "q7Lm2Xv9Rt4Bn8Kc1Zs6Wd3Hy5Jf0Gp7Ua2Ve9Ti4No8Mb1Qx6Cw3Dk5Eh0Fl7Sr";

    #[test]
    fn a_variable_is_a_secret_by_its_name_or_by_its_value() {
        let secret = "MY_API_TOKEN=abc PGPASSWORD=pg AWS_SECRET_ACCESS_KEY=/Ab+c npm_config__authToken=x \
                      DATABASE_URL=postgres://me:pw@db/x SLACK_WEBHOOK=https://hooks.example/x";
        let plain = "GIT_AUTHOR_NAME=Me SSH_AUTH_SOCK=/tmp/agent KEYTIMEOUT=20 USE_AUTH=true PWD=x \
                     MAX_OUTPUT_TOKENS=9000 NEXT_PUBLIC_KEY=abc AUTH_URL=https://example.com/auth \
                     GIT_CONFIG_KEY_0=user.name REMOTE=ssh://git@example.com/x";
        for (variables, expected) in [(secret, true), (plain, false)] {
            for (name, value) in variables.split_whitespace().filter_map(|it| it.split_once('=')) {
                assert_eq!(is_secret(name, value), expected, "{name}");
            }
        }
    }

    #[test]
    fn a_real_token_or_key_is_found_and_a_placeholder_is_not() {
        let key =
            |line_break| format!("-----BEGIN RSA {KEY_HEADER_END}{line_break}{RANDOM}{line_break}");
        for text in [format!("t = 'ghp_{RANDOM}'"), key("\n"), key("\r\n"), key("\\n")] {
            assert_eq!(tokens_in(&text).count(), 1, "{text}");
        }
        let placeholders = [
            format!("ghp_{}", "x".repeat(36)),
            "AKIAIOSFODNN7EXAMPLE".to_owned(),
            "npm_config_Some_Rather_Long_Name_Of_A_Setting_2".to_owned(),
            format!("if line.ends_with(\"{KEY_HEADER_END}\") {{}}"),
        ];
        placeholders.iter().for_each(|text| assert_eq!(tokens_in(text).count(), 0, "{text}"));
    }

    #[test]
    fn settings_keep_all_but_their_secrets() {
        let npm = "registry=https://r.example/\n//r.example/:_authToken=abc\n";
        assert_eq!(redacted(npm).unwrap(), "registry=https://r.example/\n");
        let git = "\turl = https://me:pw@example.com/x\n\textraheader = Authorization: basic abc\n";
        assert_eq!(redacted(git).unwrap(), "\turl = https://example.com/x\n");
        assert_eq!(redacted("npmAuthToken: abc\n").unwrap(), "");
        assert_eq!(redacted("[credential]\n\thelper = store\n\tsigningkey = A1\n"), None);
    }

    #[test]
    fn an_env_file_is_read_as_people_write_it() {
        let text = "\u{feff}export A_TOKEN=\"made up \\ value\" # note\r\nB_TOKEN = made-up-value # note\n\
                    \"apiKey\": \"made-up-json==\",\n  password: made-up-yaml";
        let mut secrets = Secrets::new();
        secrets.learn(assignments(text));
        let mut said =
            r#"made-up-json== made-up-yaml made-up-value, "made up \\ value""#.to_owned();
        secrets.conceal(&mut said);
        assert_eq!(said, r#"[secret] [secret] [secret], "[secret]""#);
    }
}
