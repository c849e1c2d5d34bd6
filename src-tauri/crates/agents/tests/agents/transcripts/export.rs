//! A transcript as a Markdown file.

use pulldown_cmark::{Event, Options, Parser, Tag};
use reprise_agents::transcript::{Part, export};
use reprise_core::transcript::Filter;
use serde_json::json;

use super::saved::{FIXTURES, file, fixture};
use crate::files::{Output, answer, call, say};

fn exported(parts: &[Part], title: &str) -> String {
    let mut markdown = Vec::new();
    export(parts, title, Filter::All, &mut markdown).unwrap();
    String::from_utf8(markdown).unwrap()
}

#[test]
fn saved_conversations_and_streams_read_as_their_story() {
    insta::assert_snapshot!(FIXTURES.map(|name| exported(&file(&fixture(name)), name)).join("\n"));
}

#[test]
fn code_and_web_links_stay_as_written() {
    let text = "Use `Vec<u8>` and [this](https://example.com/).\n```\na[0] < b\n```";
    let markdown = exported(&[Output::of_events([say(text)]).part(true)], "t");
    assert!(markdown.contains(&text.replace('\n', "\n> ")), "{markdown}");
}

#[test]
fn no_mix_of_markup_leaves_html_an_image_a_script_link_or_an_escape() {
    let pieces: Vec<_> = "<b>§<div>§<img src=x>§<!--§<script>§![a](https://example.com/a.png)§!§\
        [a](javascript:x)§<javascript:x>§[a]: javascript:x§[a]§[b](https://example.com/)§[§](§)§`§\
        ```§~~~§\n§\n§\n\n§\r§\t§    §> §- §\\§|§\n|-|\n§\x1b[31m§\x1b]0;t\x07§\u{9b}§\u{202e}"
        .split('§')
        .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || -> String { (0..12).map(|_| *random.choice(&pieces).unwrap()).collect() };
    for _ in 0..300 {
        let tool = call("a", &text(), json!({"query": text()}));
        let output = Output::of_events([say(&text()), tool, answer("a", &text()), say(&text())]);
        let markdown = exported(&[output.part(true)], &text());
        assert!(!markdown.contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{markdown:?}");
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            let is_live = match &event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with("https://"),
                _ => false,
            };
            assert!(!is_live, "{event:?} in:\n{markdown}");
        }
    }
}
