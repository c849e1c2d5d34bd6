// Dialogs that end a piece's wait for an agent, or make it wait its turn.

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Select } from "../components/Dropdown";
import { FormDialog } from "../components/FormDialog";
import { overviewQuery } from "../engine/queries";
import { type AgentAndModel, AgentFields } from "./AgentFields";
import type { PieceDialogProps } from "./props";

export function ContinueWithDialog({ piece, actions, onClose }: PieceDialogProps) {
  const [value, setValue] = useState<AgentAndModel>({
    agent: piece.holds[0]?.provider ?? null,
    model: "",
  });
  const [first] = useState(value.agent);
  const model = value.model.trim() || null;
  return (
    <FormDialog
      title="Continue with Another Agent or Model"
      text={`All tasks of “${piece.name}” that wait go to it, on top of their work so far. Once the wait is over, new tasks go back to their first choice.`}
      submit={{
        label: "Continue",
        disabled: value.agent === first && !model,
        run: () => actions.continueWith(value.agent, model).then(onClose),
      }}
      onClose={onClose}
    >
      <AgentFields value={value} onChange={setValue} />
    </FormDialog>
  );
}

export function StartLaterDialog({ piece, actions, onClose }: PieceDialogProps) {
  const [at, setAt] = useState("");
  const [after, setAfter] = useState("");
  const project = useQuery(overviewQuery).data?.projects.find(({ id }) => id === piece.project);
  const others =
    project?.pieces.filter(({ id, state }) => id !== piece.id && state !== "done") ?? [];
  const turn = { at: at.trim() || null, after: after || null };
  return (
    <FormDialog
      title="Start Later"
      text="The piece waits its turn, and starts by itself, also with the window closed."
      submit={{
        label: "Queue",
        disabled: !turn.at && !turn.after,
        run: () => actions.queue(turn).then(onClose),
      }}
      onClose={onClose}
    >
      <label className="field">
        <span>Not before</span>
        <input
          placeholder="A time such as 22:30, or a delay such as 2h"
          value={at}
          onChange={(event) => setAt(event.target.value)}
        />
      </label>
      <div className="field">
        <label htmlFor="after-piece">After the piece</label>
        <Select id="after-piece" value={after} onChange={(event) => setAfter(event.target.value)}>
          <option value="">None</option>
          {others.map(({ id, name }) => (
            <option key={id} value={name}>
              {name}
            </option>
          ))}
        </Select>
        <small className="dim">
          It starts once that one has every task done, and builds on its work.
        </small>
      </div>
    </FormDialog>
  );
}
