import { useRef } from "react";
import { Button } from "./Button";
import { useCopy } from "./useCopy";

/** A shell command with a Copy button. If the clipboard refuses, the text is selected instead. */
export function Command({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const copy = useCopy();
  const select = () => code.current && getSelection()?.selectAllChildren(code.current);
  return (
    <div className="row top command">
      <code ref={code} className="grow prose">
        {text}
      </code>
      <Button
        variant="link"
        aria-live="polite"
        onClick={() => copy.mutate(text, { onError: select })}
        onBlur={copy.reset}
      >
        {copy.isSuccess ? "Copied" : copy.isError ? "Selected" : "Copy"}
      </Button>
    </div>
  );
}
