import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useId } from "react";
import { desktop } from "../shell";
import { RefusalBanner } from "./Banner";
import { Button } from "./Button";

type Props = {
  label: string;
  placeholder?: string;
  path: string;
  onType: (path: string) => void;
  /** Opens the picker, and gives null if the user cancels. A browser has none for folders. */
  pick?: () => Promise<string | null>;
  /** Without this, a picked path goes to `onType`. */
  onPick?: (path: string) => void;
  children?: ReactNode;
};

/** A path that is typed or picked. */
export function PathField(props: Props) {
  const { label, placeholder, path, onType, pick, onPick = onType, children } = props;
  const id = useId();
  const browse = useMutation({
    mutationFn: async () => pick?.(),
    onSuccess: (picked) => picked && onPick(picked),
  });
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
        {pick && <Button onClick={() => browse.mutate()}>{desktop ? "Browse…" : "Upload…"}</Button>}
        {children}
      </div>
      <RefusalBanner error={browse.error} />
    </div>
  );
}
