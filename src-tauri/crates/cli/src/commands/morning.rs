//! `needs-you`.

use reprise_api::{GetNeedsYou, GetWhileAway, Reading};
use serde_json::json;

use crate::args::MorningArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::show;

pub fn run(context: &Context, args: MorningArgs) -> CommandResult {
    let reading = if context.json { Reading::Peek } else { Reading::Look };
    let away = context.engine.call(GetWhileAway { reading })?;
    let needs = context.engine.call(GetNeedsYou {})?;
    let json =
        json!({ "count": needs.count, "holds": needs.holds, "pieces": needs.pieces, "away": away });
    let printed = context.print(&json, || show::morning::morning(&away, &needs))?;
    if args.dismiss {
        context.engine.call(GetWhileAway { reading: Reading::Dismiss })?;
    }
    Ok(printed)
}
