import { type ReactNode, useId } from "react";
import { Button } from "../components/Button";
import { shell } from "../shell";

type Props = {
  label: string;
  placeholder: string;
  /** Where the picker opens. */
  folder: string;
  path: string;
  onType: (path: string) => void;
  onPick: (path: string) => void;
  children?: ReactNode;
};

/** A path that is typed or picked. Its owner holds it, since a dropped file sets it too. */
export function FileField({ label, placeholder, folder, path, onType, onPick, children }: Props) {
  const id = useId();
  const browse = async () => {
    const picked = await shell.pickFile(label, folder);
    if (picked !== null) onPick(picked);
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <input
          id={id}
          className="mono"
          value={path}
          placeholder={placeholder}
          spellCheck={false}
          onChange={(event) => onType(event.target.value)}
        />
        <Button onClick={browse}>Browse…</Button>
        {children}
      </div>
    </div>
  );
}
