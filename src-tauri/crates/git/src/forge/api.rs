//! One request through `gh api` or `glab api`, and the cause if it fails.
//!
//! Text goes as JSON on stdin, or percent-encoded, so neither a shell nor a flag parser reads it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::time::{Duration, SystemTime};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reprise_core::text::headline;
use reprise_core::{Forge, ForgeError, ForgeErrorKind, Time};
use serde_json::Value;

use super::ForgeResult;
use crate::command::Git;
use crate::error::{Cause, GitError};

const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_PAGES: usize = 200;
const LARGEST_REPLY_BYTES: u64 = 32 << 20;
const LOG_TAIL_BYTES: u64 = 512 << 10;
const MESSAGE_CHARS: usize = 300;
/// GitHub asks for this wait after a rate limit that names no end.
const UNNAMED_WAIT: Duration = Duration::from_secs(60);
/// A newer `gh` prints no log with colours unless it gets this option, and an older one refuses the option.
const ALLOW_ESCAPES: &str = "--allow-escape-sequences";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
const GH_NEEDS_LOGIN: i32 = 4;

pub struct Api {
    git: Git,
    forge: Forge,
    host: String,
}

struct Reply {
    status: u16,
    /// The names are in lower case.
    headers: HashMap<String, String>,
    body: BufReader<File>,
}

impl Api {
    pub fn new(git: &Git, forge: Forge, host: &str) -> Self {
        Self { git: Git { timeout: TIMEOUT, ..git.clone() }, forge, host: host.to_owned() }
    }

    pub fn get(&self, path: &str) -> ForgeResult<Value> {
        self.json(&mut self.request("GET", path, None)?)
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> ForgeResult<Value> {
        self.json(&mut self.request(method, path, Some(body))?)
    }

    /// Reads a list to its last page. `key` is the field that holds it, if the reply is not the list itself.
    pub fn list(&self, path: &str, key: Option<&str>) -> ForgeResult<Vec<Value>> {
        self.list_up_to(path, key, usize::MAX)
    }

    /// Stops early once it has more than `most`.
    pub fn list_up_to(
        &self,
        path: &str,
        key: Option<&str>,
        most: usize,
    ) -> ForgeResult<Vec<Value>> {
        let (mut all, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        for page in 1..=MOST_PAGES {
            let mut reply =
                self.request("GET", &format!("{path}{joint}per_page=100&page={page}"), None)?;
            let mut value = self.json(&mut reply)?;
            let list = match key {
                Some(key) => value.get_mut(key).map(Value::take),
                None => Some(value),
            };
            let Some(Value::Array(items)) = list else { return Err(self.unreadable()) };
            all.extend(items);
            if all.len() > most
                || !reply.headers.get("link").is_some_and(|link| link.contains("rel=\"next\""))
            {
                return Ok(all);
            }
        }
        Err(self.unreadable())
    }

    /// The end of a reply that may be too large to hold.
    pub fn tail(&self, path: &str) -> ForgeResult<String> {
        let Reply { mut body, .. } = self.request("GET", path, None)?;
        let mut bytes = Vec::new();
        let mut read = || {
            let start = body
                .get_ref()
                .metadata()?
                .len()
                .saturating_sub(LOG_TAIL_BYTES)
                .max(body.stream_position()?);
            body.seek(SeekFrom::Start(start))?;
            body.read_to_end(&mut bytes)
        };
        read().map_err(|_| self.unreadable())?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// A proxy or a captive portal may answer in the forge's place.
    pub fn unreadable(&self) -> ForgeError {
        ForgeError {
            kind: ForgeErrorKind::Unreachable,
            text: format!("The reply of {} cannot be read.", self.host),
        }
    }

    fn json(&self, reply: &mut Reply) -> ForgeResult<Value> {
        serde_json::from_reader(reply.body.by_ref().take(LARGEST_REPLY_BYTES))
            .map_err(|_| self.unreadable())
    }

    fn request(&self, method: &str, path: &str, body: Option<&Value>) -> ForgeResult<Reply> {
        let run = |more: &[&str]| -> io::Result<_> {
            let output = tempfile::tempfile()?;
            let (host, method) =
                (format!("--hostname={}", self.host), format!("--method={method}"));
            let mut call =
                self.git.call(&[&["api", "--include", &host, &method, path], more].concat());
            if let Some(body) = body {
                call = call
                    .arg("--header=Content-Type:application/json")
                    .arg("--input=-")
                    .input(body.to_string());
            }
            let quiet = [
                ("GH_PROMPT_DISABLED", "1"),
                ("GH_FORCE_TTY", ""),
                ("GH_DEBUG", ""),
                ("NO_COLOR", "1"),
                ("CLICOLOR_FORCE", "0"),
            ];
            let call = quiet.into_iter().fold(call, |call, (name, value)| call.env(name, value));
            let error =
                call.with_program(self.forge.program()).output_to(output.try_clone()?).run().err();
            Ok((error, Reply::read(output)?))
        };
        let outcome = match run(&[]) {
            Ok((Some(error), _)) if body.is_none() && error.stderr_has(ALLOW_ESCAPES) => {
                run(&[ALLOW_ESCAPES])
            }
            outcome => outcome,
        };
        match outcome {
            Ok((None, Some(reply))) => Ok(reply),
            Ok((error, Some(reply))) => Err(self.refusal(reply, error)),
            Ok((Some(error), None)) => Err(self.no_reply(error)),
            Ok((None, None)) | Err(_) => Err(self.unreadable()),
        }
    }

    fn refusal(&self, mut reply: Reply, error: Option<GitError>) -> ForgeError {
        let (body, host) = (self.json(&mut reply).unwrap_or_default(), &self.host);
        let message = headline(&message_of(&body), MESSAGE_CHARS);
        let is_spent = reply.number("x-ratelimit-remaining") == Some(0)
            || message.to_lowercase().contains("rate limit");
        let (kind, text) = match reply.status {
            401 => return self.login(),
            // GraphQL refuses with status 200.
            status if status == 429 || (matches!(status, 200 | 403) && is_spent) => (
                ForgeErrorKind::RateLimit { until: reply.end_of_rate_limit() },
                format!("The rate limit of {host} is spent."),
            ),
            200 if body["errors"].is_null() => {
                return error.map_or(self.unreadable(), |error| self.no_reply(error));
            }
            status @ (408 | 500..) => (
                ForgeErrorKind::Unreachable,
                format!("{host} is down: it answers with status {status}."),
            ),
            404 | 410 => {
                let program = self.forge.program();
                (
                    ForgeErrorKind::NotFound,
                    format!(
                        "{host} does not have it, or the account of `{program}` may not see it."
                    ),
                )
            }
            status => {
                (ForgeErrorKind::Refused, format!("{host} refuses with status {status}: {message}"))
            }
        };
        ForgeError { kind, text }
    }

    fn no_reply(&self, error: GitError) -> ForgeError {
        let (program, is_gh) = (self.forge.program(), self.forge == Forge::GitHub);
        match error.cause {
            Cause::NotInstalled => ForgeError {
                kind: ForgeErrorKind::Refused,
                text: format!("`{program}` is not on the PATH. Install it."),
            },
            Cause::Failed { code: Some(GH_NEEDS_LOGIN), .. } if is_gh => self.login(),
            // `glab` renews an OAuth login before it sends the request.
            _ if error.stderr_has("invalid_grant") || error.stderr_has("auth login") => {
                self.login()
            }
            _ => ForgeError {
                kind: ForgeErrorKind::Unreachable,
                text: GitError { command: program.to_owned(), ..error }.to_string(),
            },
        }
    }

    fn login(&self) -> ForgeError {
        let (program, host) = (self.forge.program(), &self.host);
        let text = format!(
            "The login of `{program}` is missing or has expired. Run `{program} auth login --hostname {host}`."
        );
        ForgeError { kind: ForgeErrorKind::Login, text }
    }
}

impl Reply {
    /// Returns `None` if the program printed no status line.
    fn read(mut file: File) -> io::Result<Option<Self>> {
        file.rewind()?;
        let mut body = BufReader::new(file);
        let lines = body.by_ref().split(b'\n').map_while(Result::ok);
        let mut head = lines
            .map(|line| String::from_utf8_lossy(&line).trim().to_owned())
            .take_while(|line| !line.is_empty());
        let status = head
            .next()
            .and_then(|line| line.strip_prefix("HTTP/")?.split(' ').nth(1)?.parse().ok());
        let header = |line: String| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
        };
        let headers = head.filter_map(header).collect();
        Ok(status.map(|status| Self { status, headers, body }))
    }

    fn number(&self, header: &str) -> Option<u32> {
        self.headers.get(header)?.parse().ok()
    }

    fn end_of_rate_limit(&self) -> Time {
        let now = Time::from(SystemTime::now());
        let after =
            self.number("retry-after").map(|seconds| now.plus(Duration::from_secs(seconds.into())));
        // Every reply of GitHub's names a reset, which counts only if no request is left.
        let of_github = self
            .number("x-ratelimit-reset")
            .filter(|_| self.number("x-ratelimit-remaining") == Some(0));
        let reset = of_github
            .or(self.number("ratelimit-reset"))
            .map(|seconds| Time::from_unix_ms(i64::from(seconds) * 1000));
        after.or(reset).unwrap_or(now.plus(UNNAMED_WAIT))
    }
}

/// Both forges put the cause in `message`, as text or a list, and GitHub its details in `errors`.
fn message_of(body: &Value) -> String {
    let details = body["errors"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|error| error.get("message").unwrap_or(error));
    let parts = [&body["message"], &body["error"]]
        .into_iter()
        .chain(details)
        .filter(|part| !part.is_null());
    Vec::from_iter(parts.map(|part| part.as_str().map_or(part.to_string(), str::to_owned)))
        .join(". ")
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// A field that is missing or null is empty.
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn optional_text(value: &Value) -> Option<String> {
    Some(text(value)).filter(|text| !text.is_empty())
}

pub fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
