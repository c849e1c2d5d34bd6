import { useState } from "react";
import { desktop } from "../shell";
import { Button } from "./Button";
import { PathField } from "./PathField";

type Props = {
  label: string;
  placeholder: string;
  submit: string;
  lead?: boolean;
  busy: boolean;
  pick?: () => Promise<string | null>;
  onSubmit: (path: string) => void;
};

/**
 * A form for one path. A picked path is submitted at once, and submitting an empty one opens the
 * desktop's picker.
 */
export function PathForm({ submit, lead, busy, onSubmit, ...field }: Props) {
  const [path, setPath] = useState("");
  const take = (picked: string | null) => {
    if (picked === null) return;
    setPath(picked);
    onSubmit(picked);
  };
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (path.trim()) onSubmit(path.trim());
        else if (desktop) void field.pick?.().then(take);
      }}
    >
      <PathField {...field} path={path} onType={setPath} onPick={take}>
        <Button type="submit" variant={lead ? "lead" : "plain"} disabled={busy}>
          {submit}
        </Button>
      </PathField>
    </form>
  );
}
