import { useState } from "react";
import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import type { TaskLine } from "../shell";
import "./checkpoint.css";

const MOST_UNASKED = 5;

type Props = { lines: (TaskLine & { acknowledged?: boolean })[]; open: (line: TaskLine) => void };

/** Each leads to the transcript that tells more. */
export function TaskLines({ lines, open }: Props) {
  const [isWhole, setWhole] = useState(false);
  const shown = isWhole ? lines : lines.slice(0, MOST_UNASKED);
  return (
    <ul className="task-lines">
      {shown.map((line, index) => (
        <li key={index}>
          <div className="row">
            <Button look="link" title="Open its transcript" onClick={() => open(line)}>
              <span className="clip">{line.title}</span>
            </Button>
            {line.acknowledged && <small className="dim whole">Acknowledged</small>}
          </div>
          <p className="prose clamp" title={line.text}>
            <Sentence text={line.text} />
          </p>
        </li>
      ))}
      {shown.length < lines.length && (
        <li>
          <Button look="link" onClick={() => setWhole(true)}>
            Show {lines.length - shown.length} more
          </Button>
        </li>
      )}
    </ul>
  );
}
