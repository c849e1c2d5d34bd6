//! Sends one notice: to a command's stdin, or to an address in the form that its service expects.

use std::time::Duration;

use reprise_core::Environment;
use reprise_core::attention::{NoticeChannel, NoticeItem};
use reprise_core::flow::host_and_path;
use reprise_core::text::{headline, shortened};
use reprise_host::DataFolder;
use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};

use crate::browsers::link_to_card;
use crate::clock::wall_clock;
use crate::concealing;

const POST_TIMEOUT: Duration = Duration::from_secs(10);
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_ITEMS: usize = 100;
const MOST_LINES: usize = 8;
const LINE_CHARS: usize = 160;
/// Discord takes 2,000 characters, and ntfy turns over 4,096 bytes into an attachment.
const TEXT_CHARS: usize = 1000;

/// The error is a clause that says what went wrong. It never holds the address.
pub fn deliver(
    channel: NoticeChannel,
    target: &str,
    items: &[NoticeItem],
    environment: &Environment,
    folder: &DataFolder,
) -> Result<(), String> {
    let server = folder.browsers().address();
    let linked = |item: &NoticeItem| NoticeItem {
        link: server.as_ref().map(|it| link_to_card(it, &item.key)),
        ..item.clone()
    };
    let items = Vec::from_iter(items.iter().map(linked));
    let notice = Notice::of(&items);
    let sent = match channel {
        NoticeChannel::Url => post(target, &notice),
        NoticeChannel::Command => run(target, &notice.json(), environment),
    };
    sent.map_err(|mut error| {
        concealing::known().conceal(&mut error);
        tracing::warn!(channel = channel.key(), error, "a notice was not delivered");
        error
    })
}

struct Notice<'a> {
    title: String,
    text: String,
    items: &'a [NoticeItem],
}

impl<'a> Notice<'a> {
    fn of(items: &'a [NoticeItem]) -> Self {
        let subject = |item: &NoticeItem| {
            let piece = item.piece.as_ref().map(|piece| format!("{piece}: ")).unwrap_or_default();
            headline(&format!("{piece}{}", item.title), LINE_CHARS)
        };
        let (title, text) = match items {
            [only] => (subject(only), only.reason.clone()),
            _ => {
                let line = |item| {
                    shortened(
                        &format!("{}. {}", subject(item), headline(&item.reason, LINE_CHARS)),
                        LINE_CHARS,
                    )
                };
                let more = items
                    .len()
                    .checked_sub(MOST_LINES)
                    .filter(|more| *more > 0)
                    .map(|more| format!("And {more} more."));
                let lines = Vec::from_iter(items.iter().take(MOST_LINES).map(line).chain(more));
                (format!("{}, and {} more", subject(&items[0]), items.len() - 1), lines.join("\n"))
            }
        };
        Self { title, text: shortened(&text, TEXT_CHARS), items }
    }

    /// The fields at the top are those of the most urgent item.
    fn json(&self) -> Value {
        let (first, items) = (&self.items[0], &self.items[..self.items.len().min(MOST_ITEMS)]);
        json!({
            "kind": first.kind, "title": self.title, "text": self.text, "at": wall_clock(),
            "repo": first.repo, "piece": first.piece, "task": first.task, "link": first.link, "items": items,
        })
    }
}

#[derive(Debug, PartialEq)]
enum Form {
    Ntfy,
    Slack,
    Discord,
    Json,
}

impl Form {
    /// The path counts too, since a proxy or a server of one's own may have any name.
    fn of(url: &str) -> Self {
        let url = url.to_lowercase();
        let (host, path) = host_and_path(&url).unwrap_or_default();
        match host {
            _ if path.ends_with("/slack")
                || host.starts_with("hooks.slack.")
                || (path.starts_with("/services/t") && path.contains("/b")) =>
            {
                Self::Slack
            }
            _ if path.starts_with("/api/") && path.contains("/webhooks/") => Self::Discord,
            _ if host.contains("ntfy") || path.starts_with("/ntfy/") => Self::Ntfy,
            _ => Self::Json,
        }
    }
}

fn post(url: &str, notice @ Notice { title, text, .. }: &Notice) -> Result<(), String> {
    // A redirect is not followed, since the notice would go to an address that the user never named.
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(POST_TIMEOUT))
        .max_redirects(0)
        .http_status_as_error(false)
        .user_agent(concat!("reprise/", env!("CARGO_PKG_VERSION")))
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
    let (request, link) = (config.build().new_agent().post(url), notice.items[0].link.as_ref());
    let last_line = link.map(|link| format!("\n{link}")).unwrap_or_default();
    let body = match Form::of(url) {
        Form::Ntfy => None,
        // An agent's text must not be able to mention a whole channel.
        Form::Slack => Some(
            json!({ "text": format!("*{title}*\n{text}{last_line}").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;") }),
        ),
        Form::Discord => Some(
            json!({ "content": format!("**{title}**\n{text}{last_line}"), "allowed_mentions": { "parse": [] } }),
        ),
        Form::Json => Some(notice.json()),
    };
    let response = match body {
        Some(body) => request.content_type("application/json").send(body.to_string()),
        None => link
            .into_iter()
            .fold(request, |request, link| request.header("Click", link))
            .header("Title", header_text(title))
            .content_type("text/plain; charset=utf-8")
            .send(text),
    };
    match response.map(|response| response.status()) {
        Ok(status) if status.is_success() => Ok(()),
        Ok(status) if status.is_redirection() => {
            Err(format!("the server redirects with {status}, which is not followed"))
        }
        Ok(status) => Err(format!("the server answered {status}")),
        Err(ureq::Error::Timeout(_)) => {
            Err(format!("the server did not answer within {} s", POST_TIMEOUT.as_secs()))
        }
        Err(ureq::Error::Io(error)) => Err(format!("the server could not be reached: {error}")),
        Err(error) => Err(format!("it could not be posted: {error}")),
    }
}

/// A header holds only ASCII, so any other text is encoded as RFC 2047 says, which ntfy reads.
fn header_text(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("=?") {
        return text.to_owned();
    }
    format!("=?UTF-8?Q?{}?=", String::from_iter(text.bytes().map(|byte| format!("={byte:02X}"))))
}

fn run(command: &str, notice: &Value, environment: &Environment) -> Result<(), String> {
    let (shell, args) = reprise_host::shell_command(command, environment);
    let (args, input) = (Vec::from_iter(args.iter().map(String::as_str)), format!("{notice}\n"));
    match reprise_host::run_with_input(
        &shell,
        &args,
        environment,
        input.as_bytes(),
        COMMAND_TIMEOUT,
    ) {
        Ok((status, _)) if status.success() => Ok(()),
        Ok((status, output)) => Err(match output.lines().rfind(|line| !line.trim().is_empty()) {
            Some(line) => format!(
                "the command ended with {status}, and said: {}",
                shortened(line, LINE_CHARS)
            ),
            None => format!("the command ended with {status}"),
        }),
        Err(error) => Err(format!("the command failed: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_says_which_form_it_takes() {
        for (url, form) in [
            ("https://ntfy.sh/my-topic", Form::Ntfy),
            ("https://me:pw@NTFY.example.org/a", Form::Ntfy),
            ("https://hooks.slack.com/services/T0/B0/x", Form::Slack),
            ("https://discord.com/api/webhooks/1/x", Form::Discord),
            ("https://discord.com/api/v10/webhooks/1/x/slack", Form::Slack),
            ("https://example.org/hook?from=ntfy", Form::Json),
        ] {
            assert_eq!(Form::of(url), form, "{url}");
        }
    }
}
