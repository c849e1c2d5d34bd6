import { useState } from "react";
import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import type { TaskLine } from "../shell";
import "./checkpoint.css";

const MAX_UNASKED = 5;

type Props = { lines: (TaskLine & { acknowledged?: boolean })[]; open: (line: TaskLine) => void };

/** A list of notes about tasks, each with a link to its transcript. */
export function TaskLines({ lines, open }: Props) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? lines : lines.slice(0, MAX_UNASKED);
  return (
    <ul className="task-lines">
      {shown.map((line, index) => (
        <li key={index}>
          <div className="row">
            <Button variant="link" title="Open its transcript" onClick={() => open(line)}>
              <span className="clip">{line.title}</span>
            </Button>
            {line.acknowledged && <small className="dim whole">Acknowledged</small>}
          </div>
          <p className="prose clamp" title={line.text}>
            <TextWithCode text={line.text} />
          </p>
        </li>
      ))}
      {shown.length < lines.length && (
        <li>
          <Button variant="link" onClick={() => setWhole(true)}>
            Show {lines.length - shown.length} more
          </Button>
        </li>
      )}
    </ul>
  );
}
