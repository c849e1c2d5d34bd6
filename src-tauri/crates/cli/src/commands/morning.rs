//! `needs-you`.

use reprise_api::{GetNeedsYou, GetWhileAway, ReportAccess};
use serde_json::json;

use crate::args::MorningArgs;
use crate::context::Context;
use crate::exit::CommandResult;
use crate::show;

pub fn run(context: &Context, args: MorningArgs) -> CommandResult {
    let reading = if context.json { ReportAccess::Peek } else { ReportAccess::Look };
    let away = context.engine.call(GetWhileAway { reading })?;
    let needs = context.engine.call(GetNeedsYou {})?;
    let json =
        json!({ "count": needs.count, "holds": needs.holds, "pieces": needs.pieces, "away": away });
    let printed = context.print(&json, || show::morning::morning(&away, &needs))?;
    if args.dismiss {
        context.engine.call(GetWhileAway { reading: ReportAccess::Dismiss })?;
    }
    Ok(printed)
}
