//! `serve`, and its options for pairing and revoking browsers.

use std::fs;

use reprise_api::{BrowsersView, GetBrowsers, PairBrowser, RevokeBrowser};
use serde_json::json;

use crate::args::ServeArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::server::Listener;
use crate::{UiFiles, server, show};

pub fn run(context: Context, args: ServeArgs, ui_files: UiFiles) -> CommandResult {
    let list = |view: BrowsersView| context.print(&view, || show::browsers::sessions(&view));
    match &args.revoke {
        Some(id) => {
            let id = Some(id.clone()).filter(|id| id != "all");
            list(context.engine.call_once(RevokeBrowser { id })?)
        }
        None if args.sessions => list(context.engine.call(GetBrowsers)?),
        None if args.pair => print_link(&context),
        None => {
            let listener = Listener::open(&args, &context.engine.folder)?;
            print_link(&context)?;
            Err(server::run(listener, context.engine, ui_files).into())
        }
    }
}

fn print_link(context: &Context) -> CommandResult {
    // Under `nohup` the output is a file in the home or the checkout, both of which tasks can read.
    let file = fs::canonicalize("/dev/stdout").ok().filter(|path| path.is_file());
    let printed_to = file.map(|path| path.to_string_lossy().into_owned());
    let pairing = context.engine.call(PairBrowser { printed_to })?;
    context.print(&json!({ "link": pairing.link, "expires_at": pairing.expires_at }), || {
        show::browsers::pairing(&pairing)
    })
}
