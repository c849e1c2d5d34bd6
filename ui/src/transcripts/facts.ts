import type { Conversation } from "../shell";
import { bytes, joinFacts } from "../text/format";

const WHEN = new Intl.DateTimeFormat("en", {
  dateStyle: "medium",
  timeStyle: "short",
  hourCycle: "h23",
});

export const fileName = (path: string) => path.split(/[/\\]/).at(-1) ?? path;

export const factsOf = (conversation: Conversation) =>
  joinFacts(
    conversation.agent_label,
    WHEN.format(Date.parse(conversation.modified_at)),
    bytes(conversation.bytes),
  );
