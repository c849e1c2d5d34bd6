import { useId, useState } from "react";
import { Button } from "./Button";

type Props = {
  label: string;
  placeholder: string;
  submit: string;
  lead?: boolean;
  busy: boolean;
  pick: () => Promise<string | null>;
  onSubmit: (path: string) => void;
};

/** A path that is typed or picked. */
export function PathForm({ label, placeholder, submit, lead, busy, pick, onSubmit }: Props) {
  const id = useId();
  const [path, setPath] = useState("");
  const browse = async () => {
    const picked = await pick();
    if (picked === null) return;
    setPath(picked);
    onSubmit(picked);
  };
  return (
    <form
      className="field"
      onSubmit={(event) => {
        event.preventDefault();
        if (path.trim()) onSubmit(path.trim());
        else void browse();
      }}
    >
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <input
          id={id}
          className="mono"
          value={path}
          placeholder={placeholder}
          spellCheck={false}
          onChange={(event) => setPath(event.target.value)}
        />
        <Button onClick={browse}>Browse…</Button>
        <Button type="submit" look={lead ? "lead" : "plain"} disabled={busy}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
